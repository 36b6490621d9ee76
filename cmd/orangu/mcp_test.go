package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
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

// mcpLines speaks to a server line by line, as no well-behaved client would.
type mcpLines struct {
	t   *testing.T
	in  io.Writer
	out *bufio.Scanner
}

func (m mcpLines) next() string {
	m.t.Helper()
	if !m.out.Scan() {
		m.t.Fatal("the server has ended", m.out.Err())
	}
	return m.out.Text()
}

func (m mcpLines) ask(line string) string {
	m.t.Helper()
	fmt.Fprintln(m.in, line)
	return m.next()
}

func TestMCPSurvivesBadLines(t *testing.T) {
	repo := New(t)
	repo.Commit(Files{"a.py": "def total(): pass\n"})
	var log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "orangu", "-C", repo.Dir, "mcp")
	cmd.Env = append(Env(), "PATH="+os.Getenv("PATH"), "ORANGU_HOME="+t.TempDir())
	cmd.Stderr = &log
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	client := mcpLines{t, in, bufio.NewScanner(out)}
	client.ask(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"a","version":"1"}}}`)
	fmt.Fprintln(in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	for line, want := range map[string][]string{
		`{"jsonrpc":"2.0","id":2,`: {`"code":-32700`, `"id":null`},
		"hello":                    {`"code":-32700`},
		strings.Repeat("x", 3<<20): {`"code":-32700`, "the line is over"},
		`{"id":3,"method":"ping"}`: {`"code":-32600`, `"id":3`},
		"[]":                       {`"code":-32600`},
		"7":                        {`"code":-32600`},
		"\n" + `{"jsonrpc":"2.0","id":4,"method":"ping"} ` + "\r":                                        {`"id":4,"result"`},
		`{"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":"duplicates","arguments":null}}`: {`"groups":[]`},
	} {
		wantText(t, client.ask(line), want...)
	}
	_ = in.Close()
	if err := cmd.Wait(); err != nil {
		t.Errorf("the server did not end cleanly: %v\n%s", err, &log)
	}
}
