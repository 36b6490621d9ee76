//go:build llama

package main

import (
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/peertest"
)

// startOllama serves the tiny model as "tiny", with a default window that is far too small for a review.
func startOllama(t *testing.T) service {
	t.Helper()
	program, folder := peertest.Find(t, "ollama"), t.TempDir()
	address := freeAddress(t)
	env := append(os.Environ(), "HOME="+folder, "OLLAMA_HOST="+address, "OLLAMA_CONTEXT_LENGTH=256", "OLLAMA_NO_CLOUD=1")
	s := service{"http://" + address, exec.CommandContext(t.Context(), program, "serve")}
	s.cmd.Env = env
	// It ends its runners on an interrupt, and could not if it were killed.
	s.cmd.Cancel = func() error { return s.cmd.Process.Signal(os.Interrupt) }
	if err := s.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.cmd.Wait() })
	eventually(t, "Ollama answers", func() bool {
		status, _ := s.call(t.Context(), "/api/tags", "")
		return status == http.StatusOK
	})
	gittest.At(t, folder).Write(gittest.Files{"Modelfile": "FROM " + modelFile(t, tinyChat) + "\n"})
	create := exec.CommandContext(t.Context(), program, "create", "tiny", "-f", filepath.Join(folder, "Modelfile"))
	create.Env = env
	if output, err := create.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return s
}

func TestRealOllamaHoldsWhatItIsToldAndRefusesMore(t *testing.T) {
	const window = 1024
	client, err := inference.NewClient(inference.Options{Endpoint: startOllama(t).url, Model: "tiny", ContextSize: window})
	if err != nil {
		t.Fatal(err)
	}
	if profile, err := client.Discover(t.Context()); err != nil || profile.ContextSize != window {
		t.Fatalf("got %+v, %v", profile, err)
	}
	words := func(count int) inference.Request {
		message := inference.Message{Role: inference.User, Content: strings.Repeat(" word", count)}
		return inference.Request{Messages: []inference.Message{message}, MaxTokens: 4}
	}
	held, err := client.Complete(t.Context(), words(600))
	if err != nil || held.Usage.PromptTokens < 600 {
		t.Errorf("past Ollama's own default: %+v, %v", held, err)
	}
	streamed, err := client.Stream(t.Context(), words(600), func(inference.Reply) {})
	if err != nil || streamed.Finish == "" || streamed.Usage.CompletionTokens == 0 {
		t.Errorf("streamed: %+v, %v", streamed, err)
	}
	cut, err := client.Complete(t.Context(), words(2*window))
	if failure, ok := errors.AsType[*inference.Error](err); !ok || failure.Fault != inference.FaultOverflow {
		t.Errorf("past the window: %+v, %v", cut, err)
	}
}
