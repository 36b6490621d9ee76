package inference_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/orangu/orangu/inference"
)

// routed wraps a provider's answer as OpenRouter does.
func routed(code int, raw string) string {
	return fmt.Sprintf(`{"error":{"message":"Provider returned error","code":%d,"metadata":{"raw":%q}}}`, code, raw)
}

func TestAWrappedCauseIsGivenSafelyAndWithoutTheKey(t *testing.T) {
	const key = "key/of/the/user"
	const cause = `{"error":{"message":"no room for key\/of\/the\/user\n\u001b[2J"}}`
	event := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		ok(`data: {"id":"1",`+routed(502, cause)[1:]+"\n\n")(w, r)
	}
	for name, server := range map[string]http.HandlerFunc{
		"JSON in a string": answer(400, routed(400, cause)),
		"a list":           answer(400, routed(400, "["+cause+"]")),
		"plain text":       answer(400, routed(400, "no room for "+key)),
		"an object":        answer(400, `{"error":{"message":"Provider returned error","metadata":{"raw":`+cause+`}}}`),
		"an event":         event,
	} {
		_, err := connect(t, server, inference.Options{APIKey: key}).Stream(t.Context(), question, func(inference.Reply) {})
		message := wantFault(t, err, inference.FaultServer).Message
		if !strings.Contains(message, "(Provider returned error: no room for ") ||
			strings.Contains(message, "user") || strings.ContainsAny(message, "\n\x1b") {
			t.Errorf("%s gives %q", name, message)
		}
	}
}
