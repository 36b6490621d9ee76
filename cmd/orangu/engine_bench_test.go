//go:build llama

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/orangu/orangu/inference/llama"
	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/inference/server"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
)

// sixChecks gives the messages that a review sends about a file of about 1,500 tokens.
func sixChecks(b *testing.B) []json.RawMessage {
	b.Helper()
	var file strings.Builder
	for i := range 31 {
		fmt.Fprintf(&file, "func step%d(total int) int {\n\treturn total*%d + offset(total)\n}\n\n", i, i+2)
	}
	repo, model := gittest.New(b), modeltest.Start(modeltest.Marks)
	defer model.Close()
	repo.Commit(gittest.Files{"steps.go": file.String() + strings.Repeat("// The steps are applied in order.\n", 12)})
	home := hometest.With(b, "[orangu]\nreview_requests = category\n")
	measure(b, home, "orangu", "-C", repo.Dir, "auto-review", "--all", "--endpoint", model.URL)
	var messages []json.RawMessage
	for _, call := range model.Calls()[:6] {
		messages = append(messages, call.Fields["messages"])
	}
	return messages
}

// nativeServer is a llama-server that was compiled on this machine. conda-forge's is weakly vectorised, and no fair peer.
func nativeServer(b *testing.B) string {
	b.Helper()
	program := os.Getenv("NATIVE_LLAMA_SERVER")
	if program == "" {
		b.Skip("set NATIVE_LLAMA_SERVER to a llama-server that was compiled on this machine")
	}
	return program
}

// BenchmarkSixChecks times one file's checks with replies of 64 tokens. Each
// server is fresh, and has the same GGUF and threads. BENCH_MODEL names another model.
func BenchmarkSixChecks(b *testing.B) {
	native := nativeServer(b)
	model := modelFile(b, cmp.Or(os.Getenv("BENCH_MODEL"), models.DefaultChat))
	checks, threads := sixChecks(b), fmt.Sprint(runtime.GOMAXPROCS(0))
	run := func(s service, together bool) (seconds, megabytes float64) {
		var requests sync.WaitGroup
		started := time.Now()
		for _, messages := range checks {
			requests.Go(func() {
				body := fmt.Sprintf(`{"messages":%s,"temperature":0,"max_tokens":64,"ignore_eos":true}`, messages)
				status, text := s.call(b.Context(), chatRoute, body)
				var reply struct {
					Usage struct {
						Prompt     float64 `json:"prompt_tokens"`
						Completion int     `json:"completion_tokens"`
					}
				}
				if json.Unmarshal([]byte(text), &reply) != nil || status != http.StatusOK || reply.Usage.Completion != 64 {
					b.Errorf("%d %s", status, text)
				}
				if !together {
					b.ReportMetric(reply.Usage.Prompt, "prompt-tokens")
				}
			})
			if !together {
				requests.Wait()
			}
		}
		requests.Wait()
		seconds = time.Since(started).Seconds()
		_, _ = s.cmd.Process.Kill(), s.cmd.Wait()
		usage, _ := s.cmd.ProcessState.SysUsage().(*syscall.Rusage)
		return seconds, float64(usage.Maxrss) * 1024 / 1e6
	}
	description, err := llama.Describe(model)
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		ours, megabytes := run(serve(b, "--model", model, "--threads", threads), true)
		b.ReportMetric(ours, "s")
		b.ReportMetric(megabytes-float64(description.FileBytes+description.CacheBytes*server.DefaultContext)/1e6, "MB-beyond-model-and-cache")
		// As a review drives it: one after another in one slot, which keeps the prefix.
		theirs, _ := run(startService(b, native, "-m", model, "--port", "PORT", "-t", threads, "-c", "8192", "-np", "1"), false)
		b.ReportMetric(theirs/ours, "times-native")
	}
}

// BenchmarkPromptSpeed reads one file's prompt on the default model. ORANGU_BEFORE names the first release's program,
// which gets the form that it would fetch, and ORANGU_PORTABLE one from `make dist`.
func BenchmarkPromptSpeed(b *testing.B) {
	body := fmt.Sprintf(`{"messages":%s,"max_tokens":1,"cache_prompt":false}`, sixChecks(b)[0])
	speed := func(s service) float64 {
		defer s.cmd.Process.Kill() //nolint:errcheck // it is running
		s.call(b.Context(), chatRoute, chatBody("This reads the weights.", `,"max_tokens":1`))
		started := time.Now()
		_, text := s.call(b.Context(), chatRoute, body)
		reply := parsed[struct {
			Usage struct {
				Prompt float64 `json:"prompt_tokens"`
			}
		}](b, text)
		return reply.Usage.Prompt / time.Since(started).Seconds()
	}
	serveWith := func(program, model string) service {
		return startService(b, program, "serve", "--listen", "127.0.0.1:PORT", "--model", modelFile(b, model))
	}
	for b.Loop() {
		ours := speed(serveWith("orangu", models.DefaultChat))
		b.ReportMetric(ours, "tokens/s")
		if earlier := os.Getenv("ORANGU_BEFORE"); earlier != "" {
			b.ReportMetric(ours/speed(serveWith(earlier, models.DefaultChat+":Q4_K_M")), "times-before")
		}
		if portable := os.Getenv("ORANGU_PORTABLE"); portable != "" {
			b.ReportMetric(speed(serveWith(portable, models.DefaultChat))/ours, "portable-over-native")
		}
		if native := os.Getenv("NATIVE_LLAMA_SERVER"); native != "" {
			threads := fmt.Sprint(runtime.GOMAXPROCS(0))
			theirs := startService(b, native, "-m", modelFile(b, models.DefaultChat), "--port", "PORT", "-t", threads, "-c", "8192", "-np", "1")
			b.ReportMetric(ours/speed(theirs), "times-native")
		}
	}
}

// BenchmarkBusyMachine writes a reply beside other programs that want the processor, as a build in another terminal does.
func BenchmarkBusyMachine(b *testing.B) {
	engine := serve(b, "--model", modelFile(b, models.DefaultChat))
	secondsBeside := func(programs int) float64 {
		for range programs {
			busy := exec.CommandContext(b.Context(), "sh", "-c", "while :; do :; done")
			busy.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
			if err := busy.Start(); err != nil {
				b.Fatal(err)
			}
			defer func() { _, _ = busy.Process.Kill(), busy.Wait() }() // it ends only by being killed
		}
		started := time.Now()
		status, text := engine.call(b.Context(), chatRoute, chatBody("Count.", `,"max_tokens":64,"ignore_eos":true`))
		if status != http.StatusOK {
			b.Fatalf("%d %s", status, text)
		}
		return time.Since(started).Seconds()
	}
	secondsBeside(0) // this reads the weights
	for b.Loop() {
		alone := secondsBeside(0)
		b.ReportMetric(secondsBeside(1)/alone, "times-beside-one")
		b.ReportMetric(secondsBeside(runtime.NumCPU())/alone, "times-beside-one-for-each-core")
	}
}
