package modeltest_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/testkit/modeltest"
)

func ask(t *testing.T, server *modeltest.Server, prompt string) string {
	t.Helper()
	body := fmt.Sprintf(`{"messages":[{"role":"user","content":%q}]}`, prompt)
	response, err := http.Post(server.URL+"/v1/chat/completions", "application/json", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var reply struct {
		Choices []struct{ Message struct{ Content string } }
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil {
		t.Fatal(err)
	}
	return reply.Choices[0].Message.Content
}

func TestMarksFindsOnlyAddedLinesAndOnlyUnderCode(t *testing.T) {
	server := modeltest.Start(modeltest.Marks)
	defer server.Close()
	const file = "File: a.go (modified)\n1 | old() // BUG\n2 + a() // BUG: wrong\n3 + DEBUG\n4 + b() // NIT: odd\n"

	want := modeltest.Verdict("pass",
		modeltest.Finding(2, "major", 95, "Marked. wrong"), modeltest.Finding(4, "minor", 95, "Marked. odd"))
	if got := ask(t, server, file+"Category: Code"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := ask(t, server, file+"Category: Memory"); got != modeltest.Pass {
		t.Errorf("under Memory: %s", got)
	}
	if call := server.Calls()[1]; call.Number != 1 || call.Path != "a.go" || call.Category != "Memory" {
		t.Errorf("the second call is recorded as %d, %q, %q", call.Number, call.Path, call.Category)
	}
}

func TestInTurnRepeatsItsLastScriptUntilAReset(t *testing.T) {
	script := modeltest.InTurn(modeltest.Say("a"), modeltest.Say("b"))
	server := modeltest.Start(script)
	defer server.Close()
	got := ask(t, server, "?") + ask(t, server, "?") + ask(t, server, "?")
	server.Reset(script)
	got += ask(t, server, "?")
	if got != "abba" || len(server.Calls()) != 1 {
		t.Errorf("the replies are %q, with %d calls on record", got, len(server.Calls()))
	}
}
