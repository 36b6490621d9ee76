//go:build llama

package main

import (
	"math"
	"strings"
	"testing"

	"github.com/orangu/orangu/inference"
)

func TestRealScoresAgreeWithGeneration(t *testing.T) {
	s := serve(t, "--model", modelFile(t, tinyChat))
	client, err := inference.NewClient(inference.Options{Endpoint: s.url})
	if err != nil {
		t.Fatal(err)
	}
	profile, err := client.Discover(t.Context())
	if err != nil || profile.Scoring.Form != "Q8_0" {
		t.Fatalf("got %+v, %v", profile, err)
	}
	score := func(continuations ...inference.Continuation) inference.ScoreReply {
		t.Helper()
		reply, err := client.Score(t.Context(), inference.ScoreRequest{Continuations: continuations})
		if err != nil {
			t.Fatal(err)
		}
		return reply
	}
	messages := []inference.Message{{Role: inference.User, Content: "List the letters of the alphabet in order."}}
	const start = "a, b, c, d, e, f,"
	scoring := func(ending string) inference.Continuation {
		spans := []inference.Span{{Start: len(start), End: len(start + ending)}}
		return inference.Continuation{Messages: messages, Text: start + ending, Spans: spans, Alternatives: 3}
	}

	generated := score(inference.Continuation{Messages: messages, Text: start, MaxTokens: 4}).Results[0]
	if generated.Generated != " g, h," {
		t.Fatalf("generated %+v", generated)
	}
	reply := score(scoring(generated.Generated), scoring(" x"), scoring(" é😀<|im_end|>"+strings.Repeat("z", 1500)))
	var logProb float64
	for _, token := range reply.Results[0].Tokens {
		logProb += token.LogProb
	}
	// A batch sums in another order than single steps do.
	if math.Abs(logProb-generated.LogProb) > 0.1 {
		t.Errorf("the same text scored %f, and was generated at %f", logProb, generated.LogProb)
	}
	wrong := reply.Results[1].Tokens[0]
	if best := wrong.Alternatives[0]; best.Text != " g" || best.LogProb < wrong.LogProb+2 {
		t.Errorf("a wrong letter scored %+v", wrong)
	}
	if reply.CachedTokens < 3*len(strings.Fields(start)) {
		t.Errorf("only %d tokens were reused", reply.CachedTokens)
	}
}
