//go:build llama

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/orangu/orangu/inference/models"
)

// BenchmarkGPU has the program that ORANGU_GPU names, with a back end beside it, score the same code on the GPU and
// on two cores. It fails if they disagree. BENCH_MODEL names another model.
func BenchmarkGPU(b *testing.B) {
	program := os.Getenv("ORANGU_GPU")
	if program == "" {
		b.Skip("set ORANGU_GPU to a program from `make build GPU=NAME`")
	}
	model := modelFile(b, cmp.Or(os.Getenv("BENCH_MODEL"), models.DefaultChat))
	var code strings.Builder
	for i := range 8 {
		fmt.Fprintf(&code, "func step%d(total int) int {\n\treturn total*%d + offset(total)\n}\n\n", i, i+2)
	}
	text, _ := json.Marshal(code.String()) // a string always encodes
	body := fmt.Sprintf(`{"continuations":[{"messages":[{"role":"user","content":"Write Go."}],"text":%s,"spans":[{"start":0,"end":%d}]}]}`,
		text, code.Len())
	type answer struct {
		Results []struct{ Tokens []struct{ LogProb float64 } }
	}
	score := func(device string) (scores answer, seconds float64) {
		s := startService(b, program, "serve", "--listen", "127.0.0.1:PORT", "--model", model, "--device", device, "--threads", "2")
		s.call(b.Context(), chatRoute, chatBody("This starts the device.", `,"max_tokens":1`))
		started := time.Now()
		_, reply := s.call(b.Context(), "/v1/score", body)
		if scores = parsed[answer](b, reply); len(scores.Results) == 0 {
			b.Fatal(reply)
		}
		return scores, time.Since(started).Seconds()
	}
	for b.Loop() {
		got, onGPU := score("gpu")
		want, onCPU := score("cpu")
		var sum, worst float64
		for i, token := range want.Results[0].Tokens {
			difference := math.Abs(token.LogProb - got.Results[0].Tokens[i].LogProb)
			sum, worst = sum+difference, max(worst, difference)
		}
		mean := sum / float64(len(want.Results[0].Tokens))
		if mean > 0.05 {
			b.Errorf("the log-probabilities differ by %f on average", mean)
		}
		b.ReportMetric(mean, "mean-difference")
		b.ReportMetric(worst, "largest-difference")
		b.ReportMetric(onCPU/onGPU, "times-two-cores")
	}
}
