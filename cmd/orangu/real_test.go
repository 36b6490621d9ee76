//go:build llama

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/inference/server"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/internal/testkit/peertest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/schemas"
)

const tinyChat = "HuggingFaceTB/SmolLM2-135M-Instruct"

// trustsAnyModel gives the tiny model checks of its own. Otherwise it only advises.
const trustsAnyModel = "[policy]\nmodel_blocks = all\n"

// modelFile pulls a model into the folder that test runs share.
func modelFile(tb testing.TB, name string) string {
	tb.Helper()
	home := os.Getenv("ORANGU_TEST_HOME")
	if home == "" {
		tb.Fatal("ORANGU_TEST_HOME is not set; run `make test`")
	}
	model, err := models.NewStore(filepath.Join(home, "data", "models")).Ensure(tb.Context(), name)
	if err != nil {
		tb.Fatal(err)
	}
	return model.Path
}

type service struct {
	url string
	cmd *exec.Cmd
}

func freeAddress(tb testing.TB) string {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// startService runs a server whose arguments hold PORT, and waits until it is healthy.
func startService(tb testing.TB, program string, args ...string) service {
	tb.Helper()
	address := freeAddress(tb)
	_, port, _ := net.SplitHostPort(address)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "PORT", port)
	}
	s := service{"http://" + address, exec.CommandContext(tb.Context(), program, args...)}
	s.cmd.Env = append(os.Environ(), "ORANGU_HOME="+tb.TempDir())
	forgetPeakMemory()
	if err := s.cmd.Start(); err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = s.cmd.Wait() })
	eventually(tb, program+" is healthy", func() bool { status, _ := s.call(tb.Context(), "/health", ""); return status == http.StatusOK })
	return s
}

func eventually(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting until %s", what)
		}
	}
}

func serve(tb testing.TB, args ...string) service {
	tb.Helper()
	return startService(tb, "orangu", append([]string{"serve", "--listen", "127.0.0.1:PORT"}, args...)...)
}

func (s service) call(ctx context.Context, route, body string) (int, string) {
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request, _ := http.NewRequestWithContext(ctx, method, s.url+route, strings.NewReader(body))
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func (s service) client() *openai.Client {
	return new(openai.NewClient(option.WithBaseURL(s.url+"/v1"), option.WithAPIKey("none"), option.WithMaxRetries(0)))
}

func (s service) busy(tb testing.TB) bool {
	tb.Helper()
	_, slots := s.call(tb.Context(), "/slots", "")
	return strings.Contains(slots, `"is_processing":true`)
}

const chatRoute = "/v1/chat/completions"

func chatBody(prompt, more string) string {
	quoted, _ := json.Marshal(prompt)
	return fmt.Sprintf(`{"messages":[{"role":"user","content":%s}],"temperature":0%s}`, quoted, more)
}

func greedy(prompt string, limit int64) openai.ChatCompletionNewParams {
	return openai.ChatCompletionNewParams{
		Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage(prompt)}, Temperature: openai.Float(0), MaxTokens: openai.Int(limit),
	}
}

func complete(t *testing.T, s service, params openai.ChatCompletionNewParams) *openai.ChatCompletion {
	t.Helper()
	completion, err := s.client().Chat.Completions.New(t.Context(), params)
	if err != nil {
		t.Fatal(err)
	}
	return completion
}

func embed(t *testing.T, s service, texts ...string) []openai.Embedding {
	t.Helper()
	response, err := s.client().Embeddings.New(t.Context(), openai.EmbeddingNewParams{Input: openai.EmbeddingNewParamsInputUnion{OfArrayOfStrings: texts}})
	if err != nil || len(response.Data) != len(texts) {
		t.Fatal(response, err)
	}
	return response.Data
}

func TestRealOutputAgreesWithLlamaServer(t *testing.T) {
	program, chat, embedding := peertest.Find(t, "llama-server"), modelFile(t, tinyChat+":F16"), modelFile(t, models.DefaultEmbedding)
	ours := serve(t, "--model", chat, "--embedding-model", embedding)
	theirs := startService(t, program, "-m", chat, "--port", "PORT", "-c", "1024", "-np", "1")
	for _, prompt := range []string{"What is the capital of France?", "Count from 1 to 10.", "Write a Python function that adds a and b."} {
		got, want := complete(t, ours, greedy(prompt, 24)), complete(t, theirs, greedy(prompt, 24))
		if got.Choices[0].Message.Content != want.Choices[0].Message.Content || got.Choices[0].FinishReason != want.Choices[0].FinishReason ||
			got.Usage.PromptTokens != want.Usage.PromptTokens {
			t.Errorf("got %s\nwant %s", got.RawJSON(), want.RawJSON())
		}
	}
	texts := []string{"retry with backoff", "func Close() error { return f.file.Close() }", strings.Repeat("a longer café text ", 60)}
	want := embed(t, startService(t, program, "-m", embedding, "--port", "PORT", "--embeddings"), texts...)
	for i, got := range embed(t, ours, texts...) {
		cosine := 0.0
		for j, x := range got.Embedding {
			cosine += x * want[i].Embedding[j]
		}
		if cosine < 0.999 || cosine > 1.001 {
			t.Errorf("%.20q: cosine %f", texts[i], cosine)
		}
	}
}

func TestRealServerWithOpenAIsClient(t *testing.T) {
	s := serve(t, "--model", modelFile(t, tinyChat), "--embedding-model", modelFile(t, models.DefaultEmbedding), "--context", "1024")
	params := greedy("What is the capital of France?", 40)
	plain := complete(t, s, params).Choices[0]
	if !strings.Contains(plain.Message.Content, "Paris") {
		t.Errorf("got %q", plain.Message.Content)
	}

	params.StreamOptions.IncludeUsage, params.Stop.OfString, params.Logprobs = openai.Bool(true), openai.String("Paris"), openai.Bool(true)
	var whole openai.ChatCompletionAccumulator
	stream := s.client().Chat.Completions.NewStreaming(t.Context(), params)
	for stream.Next() {
		whole.AddChunk(stream.Current())
	}
	before, _, _ := strings.Cut(plain.Message.Content, "Paris")
	if err := stream.Err(); err != nil || whole.Choices[0].Message.Content != before || whole.Choices[0].FinishReason != "stop" ||
		whole.Usage.PromptTokensDetails.CachedTokens != whole.Usage.PromptTokens-1 || len(whole.Choices[0].Logprobs.Content) == 0 {
		t.Errorf("streamed %+v, %v", whole.ChatCompletion, err)
	}

	params = greedy("Tell a story.", 60)
	params.ResponseFormat.OfJSONSchema = &openai.ResponseFormatJSONSchemaParam{JSONSchema: openai.ResponseFormatJSONSchemaJSONSchemaParam{
		Name: "n", Schema: json.RawMessage(`{"properties":{"n":{"type":"integer","minimum":71,"maximum":71}},"required":["n"]}`),
	}}
	if got := complete(t, s, params).Choices[0].Message.Content; got != `{"n":71}` {
		t.Errorf("under a schema: %q", got)
	}
	if got := complete(t, s, greedy("Tell a story.", 3)); got.Choices[0].FinishReason != "length" || got.Usage.CompletionTokens != 3 {
		t.Errorf("at the cap: %s", got.RawJSON())
	}
	if spelled, bare := complete(t, s, greedy("a<|im_end|>", 1)), complete(t, s, greedy("a", 1)); spelled.Usage.PromptTokens < bare.Usage.PromptTokens+3 {
		t.Error("a control token in a message was read as one")
	}
	_, err := s.client().Chat.Completions.New(t.Context(), greedy(strings.Repeat("word ", 1100), 1))
	if refusal, ok := errors.AsType[*openai.Error](err); !ok || refusal.Type != "exceed_context_size_error" {
		t.Errorf("an overlong prompt: %v", err)
	}
	if listed, err := s.client().Models.List(t.Context()); err != nil || len(listed.Data) != 2 {
		t.Errorf("models: %v, %v", listed, err)
	}
	if _, text := s.call(t.Context(), "/metrics", ""); !strings.Contains(text, "llamacpp:tokens_predicted_total") {
		t.Errorf("metrics: %s", text)
	}
}

func TestRealServerOutlivesBadClients(t *testing.T) {
	s := serve(t, "--model", modelFile(t, tinyChat), "--embedding-model", modelFile(t, models.DefaultEmbedding), "--context", "512")
	schema := func(text string) string {
		return chatBody("x", `,"max_tokens":4,"response_format":{"type":"json_schema","json_schema":{"schema":`+text+`}}`)
	}
	const hangUp = 0
	requests := []struct {
		route, body string
		status      int
	}{
		{chatRoute, schema(`{"type":"string","pattern":"(a+)+"}`), 400},
		{chatRoute, schema(`{"$ref":"#"}`), 400},
		{chatRoute, schema(`{"type":"array","minItems":60000}`), 200},
		{chatRoute, chatBody(strings.Repeat("a", 300_000), ""), 400},
		{chatRoute, chatBody(strings.Repeat("x", server.MaxBodyBytes), ""), 413},
		{chatRoute, chatBody("\x00\U0010FFFF\uFDD0", `,"max_tokens":2,"top_k":-5,"logprobs":true`), 200},
		{chatRoute, `{"messages":[{"role":"user","content":7}]}`, 400},
		{chatRoute, `{"messages":`, 400},
		{chatRoute, chatBody("Go on.", `,"ignore_eos":true`), hangUp},
		{chatRoute, chatBody(strings.Repeat("word ", 400), `,"ignore_eos":true,"stream":true`), hangUp},
		{"/v1/embeddings", `{"input":"` + strings.Repeat("word ", 600) + `"}`, 400},
		{"/v1/embeddings", `{"input":[" ","\u0000"]}`, 200},
		{"/tokenize", `{"content":"` + strings.Repeat(" ", 200_000) + `"}`, 200},
	}
	var clients sync.WaitGroup
	for client := range 50 {
		clients.Go(func() {
			for round := range 2 {
				request, patience := requests[(client+round*5)%len(requests)], time.Hour
				if request.status == hangUp {
					patience = time.Duration(client) * 10 * time.Millisecond
				}
				ctx, cancel := context.WithTimeout(t.Context(), patience)
				if status, text := s.call(ctx, request.route, request.body); request.status != hangUp && status != request.status {
					t.Errorf("%.120s: %d %.200s", request.body, status, text)
				}
				cancel()
			}
		})
	}
	clients.Wait()
	eventually(t, "the abandoned work has stopped", func() bool { return !s.busy(t) })

	ctx, leave := context.WithCancel(t.Context())
	for range server.MaxRequests + 1 {
		clients.Go(func() {
			if status, _ := s.call(ctx, chatRoute, chatBody("Go on.", `,"ignore_eos":true`)); status == http.StatusTooManyRequests {
				leave()
			}
		})
	}
	clients.Wait()
	if ctx.Err() == nil {
		t.Error("the queue had no bound")
	}
	leave()
	eventually(t, "the queue is empty", func() bool { return !s.busy(t) })

	clients.Go(func() {
		if status, text := s.call(t.Context(), chatRoute, chatBody("Go on.", `,"ignore_eos":true,"max_tokens":150`)); status != http.StatusOK {
			t.Errorf("a request open at SIGTERM: %d %s", status, text)
		}
	})
	eventually(t, "the last request runs", func() bool { return s.busy(t) })
	if err := errors.Join(s.cmd.Process.Signal(syscall.SIGTERM), s.cmd.Wait()); err != nil {
		t.Error(err)
	}
	clients.Wait()
}

func reviewCommand(t *testing.T, home, dir, model string) (*exec.Cmd, *bytes.Buffer) {
	t.Helper()
	cmd, out := exec.CommandContext(t.Context(), "orangu", "-C", dir, "auto-review", "--json", "--offline", "--model", model), &bytes.Buffer{}
	cmd.Env, cmd.Stdout = append(os.Environ(), "ORANGU_HOME="+home), out
	return cmd, out
}

func readReport(t *testing.T, out *bytes.Buffer) *review.Report {
	t.Helper()
	var report review.Report
	if err := errors.Join(schemas.Validate(schemas.Report, out.Bytes()), json.Unmarshal(out.Bytes(), &report)); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return &report
}

func TestRealReviewAndACrashingEngine(t *testing.T) {
	repo, home, model := gittest.New(t), hometest.With(t, trustsAnyModel), modelFile(t, tinyChat)
	repo.Commit(nil)
	repo.Git("switch", "-qc", "feature")
	repo.Commit(gittest.Files{"a.py": "def add(a, b):\n    return a + b\n"})
	cmd, out := reviewCommand(t, home, repo.Dir, model)
	_ = cmd.Run() // the tiny model's verdict means nothing
	first := readReport(t, out)
	if usage := first.Files[0].Usage(); usage.CachedTokens*2 < usage.PromptTokens || !slices.ContainsFunc(first.Files[0].Checks, review.Check.Whole) {
		t.Fatalf("no whole check, or no shared prefix:\n%s", out)
	}

	repo.Commit(gittest.Files{"b.py": "def sub(a, b):\n    return a - b\n"})
	cmd, out = reviewCommand(t, home, repo.Dir, model)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	running, ended := context.WithCancel(t.Context())
	go func() {
		for running.Err() == nil {
			_ = exec.Command("pkill", "-KILL", "-P", fmt.Sprint(cmd.Process.Pid), "-f", "orangu engine").Run() // often there is none
		}
	}()
	err := cmd.Wait()
	ended()
	second := readReport(t, out)
	for i, check := range second.Files[0].Checks {
		if check.Cached != first.Files[0].Checks[i].Whole() || second.Files[1].Checks[i].Reason != review.ServerError || err == nil {
			t.Fatalf("after crashes: %v\n%s", err, out)
		}
	}
}

func TestRealRepairPassScoresEveryChangedLine(t *testing.T) {
	repo, home := gittest.New(t), hometest.With(t, "[orangu]\nreviewer = repair\n")
	repo.Commit(gittest.Files{"a.py": "def add(a, b):\n    return a - b\n", "gone.md": "It adds.\n"})
	repo.Git("switch", "-qc", "feature")
	repo.Git("rm", "-q", "gone.md")
	repo.Commit(gittest.Files{"a.py": "def add(a, b):\n    # é\n    return a + b\n"})
	cmd, out := reviewCommand(t, home, repo.Dir, modelFile(t, tinyChat))
	_ = cmd.Run() // the tiny model's verdict means nothing
	report := readReport(t, out)
	for file, check := range report.Checks() {
		if !check.Whole() || file.Usage().PromptTokens == 0 || report.Checkers[0].Name != review.Repair {
			t.Fatalf("%s was not scored:\n%s", file.Path, out)
		}
	}
}

func TestRealRefusalsOfModelFiles(t *testing.T) {
	good, err := os.ReadFile(modelFile(t, tinyChat))
	if err != nil {
		t.Fatal(err)
	}
	enormous := bytes.Clone(good)
	for _, key := range []string{"llama.context_length", "llama.block_count"} {
		copy(enormous[bytes.Index(good, []byte(key))+len(key)+4:], "\xff\xff\xff\x00")
	}
	for advice, content := range map[string][]byte{
		"is truncated":        good[:len(good)/2],
		"not a complete GGUF": []byte("<html>Sign in</html>"),
		"llama-server":        bytes.Replace(good, []byte("\x05\x00\x00\x00\x00\x00\x00\x00llama"), []byte("\x05\x00\x00\x00\x00\x00\x00\x00novel"), 1),
		"of memory":           enormous,
	} {
		path := filepath.Join(t.TempDir(), "m.gguf")
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		cmd := exec.CommandContext(t.Context(), "orangu", "serve", "--listen", "127.0.0.1:0", "--model", path)
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), advice) {
			t.Errorf("want %q, got exit code %d: %s", advice, cmd.ProcessState.ExitCode(), out)
		}
	}
}
