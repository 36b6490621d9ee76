package server

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/orangu/orangu/inference"
)

const weatherTool = `"tools":[{"type":"function","function":{"name":"weather","parameters":{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]}}}]`

func TestCodeBlockHoldsTheReplyAndRefusesAnotherFormat(t *testing.T) {
	request := chatRequest{CodeBlock: true}
	generation, err := request.generation()
	if err != nil || generation.Grammar.Forced() != "```" {
		t.Errorf("got %+v, %v", generation.Grammar, err)
	}
	request.Format.Type = "json_object"
	if _, err := request.generation(); err == nil {
		t.Error("code_block was combined with JSON")
	}
}

func TestRepliesWithTools(t *testing.T) {
	for _, test := range []struct {
		choice, text string
		finish       inference.Finish
		want         string
	}{
		{`"auto"`, `CALL weather {"city":"Oslo"}`, inference.FinishStop, `tool_calls weather{"city":"Oslo"}`},
		{`"auto"`, `CALL weather {"city":"Os`, inference.FinishLength, "length "},
		{`"auto"`, `ANSWER CALL weather {}`, inference.FinishStop, "stop CALL weather {}"},
		{`"auto"`, `CALL weather {}`, inference.FinishStop, "refused"},
		{`"auto"`, `CALL other {}`, inference.FinishStop, "refused"},
		{`{"function":{"name":"weather"}}`, `ANSWER no`, inference.FinishStop, "refused"},
	} {
		var request chatRequest
		if err := json.Unmarshal([]byte(`{`+weatherTool+`,"tool_choice":`+test.choice+`}`), &request); err != nil {
			t.Fatal(err)
		}
		generation, err := request.generation()
		if err != nil {
			t.Fatal(err)
		}
		var (
			reader replyReader
			said   strings.Builder
		)
		for letter := range strings.SplitSeq(test.text, "") {
			said.WriteString(reader.said(letter))
		}
		calls, finish := reader.end(test.finish)
		for _, call := range calls {
			said.WriteString(call.Function.Name + call.Function.Arguments)
		}
		got := string(*finish) + " " + said.String()
		if _, admitted := generation.Grammar.After(test.text); !admitted {
			got = "refused"
		}
		if got != test.want {
			t.Errorf("%s: got %q", test.text, got)
		}
	}
}
