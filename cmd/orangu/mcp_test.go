package main

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
)

func TestMCPOnStandardInputAndOutput(t *testing.T) {
	model, repo := modeltest.Start(modeltest.Marks), New(t)
	defer model.Close()
	repo.Commit(nil)
	repo.Write(Files{"a.go": bug})
	cmd := exec.CommandContext(t.Context(), "orangu", "-C", repo.Dir, "mcp", "--endpoint", model.URL)
	cmd.Env = append(Env(), "PATH="+os.Getenv("PATH"), "ORANGU_HOME="+hometest.New(t))
	client := sdk.NewClient(&sdk.Implementation{Name: "agent"}, nil)
	session, err := client.Connect(t.Context(), &sdk.CommandTransport{Command: cmd}, nil)
	if err != nil {
		t.Fatal(err)
	}
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "review"})
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, fmt.Sprint(result.StructuredContent), "state:failed")
	if err := session.Close(); err != nil {
		t.Errorf("the server did not end cleanly: %v", err)
	}
}
