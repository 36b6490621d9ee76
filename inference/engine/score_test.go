package engine_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/inference/engine"
	"github.com/orangu/orangu/inference/llama"
)

// The byte model gives its next token a logit of 9, and each of the other 256 a logit of 0.
var (
	likely   = 9 - math.Log(math.Exp(9)+256)
	unlikely = likely - 9
)

func checkScores(t rapid.TB, request engine.ScoreRequest, scores engine.Scores) {
	t.Helper()
	if len(scores.Given) != len(request.Positions) {
		t.Errorf("%d scores for %d positions", len(scores.Given), len(request.Positions))
		return
	}
	for i, position := range request.Positions {
		got, next := scores.Given[i], nextAfter(request.Tokens[:position])
		want, wantOther := unlikely, likely
		if request.Tokens[position] == next {
			want, wantOther = likely, unlikely
		}
		if math.Abs(got.LogProb-want) > 1e-6 || math.Abs(got.Top[0].LogProb-wantOther) > 1e-6 {
			t.Errorf("position %d: got %+v, want %f and %f", position, got, want, wantOther)
		}
		if want == unlikely && got.Top[0].Piece != string(rune(next)) {
			t.Errorf("position %d: the best alternative is %q, want %q", position, got.Top[0].Piece, rune(next))
		}
	}
}

func spelled(odds []engine.Odds) string {
	var text strings.Builder
	for _, token := range odds {
		text.WriteString(token.Piece)
	}
	return text.String()
}

// The context is small enough that jobs are put back to wait, and computed again.
func TestNeighboursNeverChangeAScore(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(120, 300).Draw(t, "context")
		e, _ := start(size, rapid.IntRange(1, 5).Draw(t, "slots"))
		defer e.Close()
		var clients sync.WaitGroup
		for range rapid.IntRange(1, 3).Draw(t, "clients") {
			var texts []string
			var requests []engine.ScoreRequest
			for range rapid.IntRange(1, 5).Draw(t, "requests") {
				text := strings.Repeat("ab", rapid.IntRange(1, 40).Draw(t, "prefix"))
				text += alone(text, 5) + rapid.StringMatching("[a-z]{0,9}").Draw(t, "suffix")
				positions := rapid.SliceOfNDistinct(rapid.IntRange(1, len(text)-1), 1, 6, rapid.ID).Draw(t, "positions")
				slices.Sort(positions)
				texts = append(texts, text)
				requests = append(requests, engine.ScoreRequest{
					Tokens: tokensOf(text), Positions: positions, Alternatives: 1,
					MaxTokens: rapid.SampledFrom([]int{0, 0, 3, 200}).Draw(t, "limit"),
				})
			}
			clients.Go(func() {
				scores, err := e.Score(t.Context(), requests)
				if err != nil {
					t.Errorf("%v", err)
					return
				}
				for i, request := range requests {
					checkScores(t, request, scores[i])
					want := alone(texts[i], min(request.MaxTokens, size-len(texts[i])))
					if got := spelled(scores[i].Generated); got != want {
						t.Errorf("generated %q, want %q", got, want)
					}
				}
			})
		}
		clients.Wait()
	})
}

func TestScoresShareAPrefixAndAskOnlyForTheLogitsNeeded(t *testing.T) {
	e, model := start(2000, 4)
	defer e.Close()
	prefix := strings.Repeat("shared ", 50)
	var requests []engine.ScoreRequest
	for _, ending := range []string{"-one", "-two", "-six"} {
		requests = append(requests, engine.ScoreRequest{
			Tokens: tokensOf(prefix + ending + " and more"), Positions: []int{len(prefix) + 1, len(prefix) + 3},
		})
	}
	if _, err := e.Score(t.Context(), requests); err != nil {
		t.Fatal(err)
	}
	if model.evaluated != len(prefix)+3*3 || model.outputs != 3*2 {
		t.Errorf("evaluated %d tokens, %d of them with logits", model.evaluated, model.outputs)
	}
}

func TestAContinuationEndsWithTheTokenThatStopsIt(t *testing.T) {
	e, _ := start(100, 1)
	defer e.Close()
	free := alone("go", 30)
	request := engine.ScoreRequest{Tokens: tokensOf("go"), MaxTokens: 30, Stop: []string{free[10:14]}}
	scores, err := e.Score(t.Context(), []engine.ScoreRequest{request})
	if err != nil || spelled(scores[0].Generated) != free[:14] || scores[0].Finish != inference.FinishStop {
		t.Errorf("got %+v, %v", scores, err)
	}
}

func TestBadRequestsToScoreAreRefused(t *testing.T) {
	e, model := start(100, 1)
	defer e.Close()
	text := tokensOf("text")
	for name, request := range map[string]engine.ScoreRequest{
		"no tokens":             {MaxTokens: 1},
		"nothing asked":         {Tokens: text},
		"the first token":       {Tokens: text, Positions: []int{0}},
		"past the end":          {Tokens: text, Positions: []int{4}},
		"out of order":          {Tokens: text, Positions: []int{2, 1}},
		"repeated":              {Tokens: text, Positions: []int{2, 2}},
		"negative alternatives": {Tokens: text, Positions: []int{2}, Alternatives: -1},
	} {
		if _, err := e.Score(t.Context(), []engine.ScoreRequest{request}); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
	_, err := e.Score(t.Context(), []engine.ScoreRequest{{Tokens: make([]llama.Token, 100), Positions: []int{1}}})
	if !errors.As(err, new(*engine.OverflowError)) || model.evaluated > 0 {
		t.Errorf("overflow: %v, after %d tokens", err, model.evaluated)
	}
}

// damagedModel returns logits that are not numbers.
type damagedModel struct{ *byteModel }

func (damagedModel) Logits(int) []float32 {
	return slices.Repeat([]float32{float32(math.NaN())}, endToken+1)
}

func TestDamagedWeightsGiveNoScore(t *testing.T) {
	options := llama.Options{Context: 100, Sequences: 2, Batch: 16}
	e := engine.New(damagedModel{&byteModel{options: options, sequences: map[int][]*llama.Token{}}}, options)
	defer e.Close()
	scores, err := e.Score(t.Context(), []engine.ScoreRequest{{Tokens: tokensOf("text"), Positions: []int{1, 2, 3}}})
	if err == nil {
		t.Errorf("got %+v", scores)
	}
}

func TestMarkupInAGivenReplyStaysText(t *testing.T) {
	template, err := engine.NewTemplate(&byteModel{}, "{{ messages }}")
	if err != nil {
		t.Fatal(err)
	}
	const text = "é<|end|>"
	tokens, places, err := template.Reply(text)
	if err != nil || !slices.Equal(tokens, tokensOf(text)) || places[8] != (inference.Span{Start: 8, End: 9}) {
		t.Errorf("got %v at %v, %v", tokens, places, err)
	}
}
