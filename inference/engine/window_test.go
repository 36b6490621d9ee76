//go:build llama

package engine_test

import (
	"math"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/orangu/orangu/inference/engine"
	"github.com/orangu/orangu/inference/llama"
	"github.com/orangu/orangu/internal/testkit/tinymodel"
)

func startReal(t *testing.T, path string, options llama.Options) *engine.Engine {
	t.Helper()
	model, err := llama.Load(path, options)
	if err != nil {
		t.Fatal(err)
	}
	e := engine.New(model, options)
	t.Cleanup(e.Close)
	return e
}

// llama.cpp reuses the cells that have left a sequence's window, so a prefix that looks computed may have lost its start.
func TestASlidingWindowScoresTheSameWithASharedPrefixUnderLoad(t *testing.T) {
	path := tinymodel.Model{Architecture: tinymodel.Gemma2}.Write(t)
	random := rand.New(rand.NewPCG(3, 4))
	letters := func(count int) (text string) {
		for range count {
			text += string(rune('a' + random.IntN(26)))
		}
		return text
	}
	stems := []string{letters(5 * tinymodel.Window), letters(5 * tinymodel.Window)}
	requests := make([]engine.ScoreRequest, 120)
	for i := range requests {
		stem := stems[random.IntN(len(stems))]
		tokens := tinymodel.Tokens(stem[:10+random.IntN(len(stem)-10)] + letters(2+random.IntN(2*tinymodel.Window)))
		requests[i] = engine.ScoreRequest{Tokens: tokens, Positions: []int{len(tokens) - 1}}
	}

	shared := startReal(t, path, llama.Options{Context: 512, Sequences: 6, Batch: 48, Threads: 1})
	got := make([]float64, len(requests))
	const clients = 5
	var load sync.WaitGroup
	for client := range clients {
		load.Go(func() {
			for i := client; i < len(requests); i += clients {
				scores, err := shared.Score(t.Context(), requests[i:i+1])
				if err != nil {
					t.Error(err)
					return
				}
				got[i] = scores[0].Given[0].LogProb
			}
		})
	}
	load.Wait()
	if shared.Status().CachedTokens == 0 {
		t.Fatal("nothing was shared")
	}

	for i, request := range requests {
		alone := startReal(t, path, llama.Options{Context: 256, Sequences: 1, Batch: 256, Threads: 1})
		want, err := alone.Score(t.Context(), []engine.ScoreRequest{request})
		if err != nil {
			t.Fatal(err)
		}
		if math.Abs(got[i]-want[0].Given[0].LogProb) > 0.03 {
			t.Errorf("request %d scores %f, and alone %f", i, got[i], want[0].Given[0].LogProb)
		}
	}
}
