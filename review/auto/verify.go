package auto

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/safe"
)

const verifyQuestion = `A reviewer reported this on line %d: %s
Check that against the code. This time reply with {"reason":"one sentence","confirmed":true|false}, where confirmed is true if the problem is real.`

var verifySchema = inference.Schema{Name: "verify", JSON: json.RawMessage(`{"type":"object","properties":{` +
	`"reason":{"type":"string","maxLength":240},"confirmed":{"type":"boolean"}},"required":["reason","confirmed"],"additionalProperties":false}`)}

// verify shows the model the same code again with each claim that blocks. Only
// a whole reply that says false withdraws one.
func (e *exchange) verify(ctx context.Context, claims []claim) {
	for i := range claims {
		if c := &claims[i]; e.verifies && e.Threshold.Reached(c.Claim) {
			limit := e.MaxTokens
			reply, miss := e.wholeReply(ctx, fmt.Sprintf(verifyQuestion, c.Line, safe.Clip(safe.Flat(c.Message), 400)), &limit, &verifySchema)
			// One that never reached the model is asked again in the next run.
			c.Verified = miss == nil || !miss.final
			verdict, err := decode[struct {
				Reason    string
				Confirmed *bool
			}](reply.Content)
			if miss == nil && err == nil && verdict.Confirmed != nil && !*verdict.Confirmed {
				c.Withdrawn = safe.Clip(cmp.Or(verdict.Reason, "not confirmed"), 500)
			}
		}
	}
}
