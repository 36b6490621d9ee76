//go:build llama

package main

import (
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/ollama/ollama/fs/ggml"

	"github.com/orangu/orangu/internal/testkit/peertest"
	"github.com/orangu/orangu/internal/testkit/tinymodel"
	"github.com/orangu/orangu/review"
)

// mixtureOfExperts has the architecture of the one that `models suggest` names, with random weights.
func mixtureOfExperts(kind ggml.TensorType, scale uint64) tinymodel.Model {
	return tinymodel.Model{
		Architecture: tinymodel.Qwen3MoE, Type: kind, Quantized: "blk.", Scale: scale,
		Changes: ggml.KV{
			"context_length": uint32(8192), "tokenizer.chat_template": "{% for m in messages %}{{ m.content }}{% endfor %}",
		},
	}
}

func TestRealMixtureOfExpertsAgreesWithLlamaServer(t *testing.T) {
	program, path := peertest.Find(t, "llama-server"), mixtureOfExperts(ggml.TensorTypeQ4_0, 1).Write(t)
	ours := serve(t, "--model", path)
	theirs := startService(t, program, "-m", path, "--port", "PORT", "-c", "1024", "-np", "1")
	// The odds of the likeliest next tokens, in order. Random weights write no text that could be compared.
	type odds []struct{ LogProb float64 }
	var difference float64
	const prompts, tokens = 12, 10
	for i := range prompts {
		prompt := strings.Repeat("total += weigh(item); ", i) + fmt.Sprint("return ", i)
		_, text := ours.call(t.Context(), chatRoute, chatBody(prompt, fmt.Sprintf(`,"max_tokens":1,"logprobs":true,"top_logprobs":%d`, tokens)))
		got := parsed[struct {
			Choices []struct {
				LogProbs struct {
					Content []struct {
						Top odds `json:"top_logprobs"`
					}
				}
			}
		}](t, text).Choices[0].LogProbs.Content
		// Its chat route holds back a token that is half a character, with its odds. The letter keeps that from happening.
		_, text = theirs.call(t.Context(), "/completion",
			fmt.Sprintf(`{"prompt":%q,"n_predict":1,"n_probs":%d,"grammar":"root ::= \"a\""}`, prompt, tokens))
		want := parsed[struct {
			Content []struct {
				Top odds `json:"top_logprobs"`
			} `json:"completion_probabilities"`
		}](t, text).Content
		if len(got) != 1 || len(want) != 1 || len(got[0].Top) != tokens || len(want[0].Top) != tokens {
			t.Fatalf("got %v, want %s", got, text)
		}
		for rank := range tokens {
			difference += math.Abs(got[0].Top[rank].LogProb-want[0].Top[rank].LogProb) / (prompts * tokens)
		}
	}
	t.Logf("the log-probabilities differ by %.4f on average", difference)
	// Rounding now and then sends a token to another expert. A prompt that differs by one token gives 0.15.
	if !(difference < 0.07) {
		t.Fail()
	}
}

func TestRealSmallModelOnlyAdvises(t *testing.T) {
	cmd, out := reviewCommand(t, t.TempDir(), branchWithOneFile(t).Dir, modelFile(t, tinyChat))
	cmd.Args = append(cmd.Args, "--category", "code")
	_ = cmd.Run() // the tiny model may not finish its answer
	report := readReport(t, out)
	if report.State() == review.Failed || !strings.Contains(strings.Join(report.Overall.Notes, " "), "only advises") {
		t.Errorf("got %s", out)
	}
}

// BenchmarkExperts reads a prompt of 2,000 tokens and writes 64 more, on a mixture of experts with 200 million random weights.
func BenchmarkExperts(b *testing.B) {
	native, path := nativeServer(b), mixtureOfExperts(ggml.TensorTypeQ4_K, 4).Write(b)
	var prompt strings.Builder
	for i := 0; prompt.Len() < 2000; i++ {
		fmt.Fprintf(&prompt, "total%d += weigh(item, %d)\n", i, i*i)
	}
	const digits = `,"response_format":{"type":"json_schema","json_schema":{"schema":{"type":"array","items":{"enum":[1,2,3]},"minItems":100}}}`
	body := chatBody(prompt.String(), `,"max_tokens":64,"cache_prompt":false`+digits)
	seconds := func(s service) float64 {
		defer s.cmd.Process.Kill() //nolint:errcheck // it is running
		least := math.Inf(1)
		for range 3 {
			started := time.Now()
			if _, text := s.call(b.Context(), chatRoute, body); !strings.Contains(text, `"completion_tokens":64`) {
				b.Fatal(text)
			}
			least = min(least, time.Since(started).Seconds())
		}
		return least
	}
	threads := fmt.Sprint(runtime.GOMAXPROCS(0))
	for b.Loop() {
		ours := seconds(serve(b, "--model", path))
		b.ReportMetric(seconds(startService(b, native, "-m", path, "--port", "PORT", "-t", threads, "-c", "8192", "-np", "1"))/ours, "times-native")
	}
}
