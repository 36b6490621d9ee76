package modeltest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/orangu/orangu/inference"
)

// Obeys is a script that streams whatever reply the last user message asks for. After "do", each part between " ; " is
// a tool's name and arguments to call, and the final answer repeats their results. "say TEXT" answers with TEXT, "cut
// ..." ends at the token limit, and "hang" never ends. Review requests are passed to Marks.
func Obeys(w http.ResponseWriter, call Call) {
	if call.Schema != "" {
		Marks(w, call)
		return
	}
	var messages []inference.Message
	_ = json.Unmarshal(call.Fields["messages"], &messages) // Server.chat has already parsed them
	var (
		prompt  string
		results []string
	)
	for _, message := range messages {
		if results = append(results, message.Content); message.Role == inference.User {
			prompt, results = message.Content, nil
		} else if message.Role != inference.ToolRole {
			results = results[:len(results)-1]
		}
	}
	prompt, cut := strings.CutPrefix(prompt, "cut ")
	finish := map[bool]string{true: "length", false: "stop"}[cut]
	_, orders, ordered := strings.Cut(prompt, "do ")
	orders, _, _ = strings.Cut(orders, "\n")
	switch calls := strings.Split(orders, " ; "); {
	case strings.HasSuffix(prompt, "Be brief."):
		stream(w, finish, field("content", "In short, a summary."))
	case prompt == "hang":
		Hang(w, call)
	case prompt == "loop":
		stream(w, finish, toolCall("list_directory", `{"path":"."}`)...)
	case strings.HasPrefix(prompt, "say "):
		stream(w, finish, field("reasoning", "Let me think."), field("content", strings.NewReplacer(`\n`, "\n", `\e`, "\x1b").Replace(prompt[4:])))
	case !ordered:
		stream(w, finish, field("content", "Key: "+keyIn(call)+"\nHeard: "+call.Prompt))
	case len(results) < len(calls):
		name, arguments, _ := strings.Cut(calls[len(results)], " ")
		stream(w, finish, toolCall(name, arguments)...)
	default:
		stream(w, finish, field("content", "<think>So.</think>"), field("content", "Results: "+strings.Join(results, "\n")))
	}
}

// keyIn returns a call's key with spaces in place of its hyphens, since the key itself would be masked in the output.
func keyIn(call Call) string {
	return strings.ReplaceAll(call.Request.Header.Get("Authorization"), "-", " ")
}

func field(name, text string) string {
	quoted, _ := json.Marshal(text)
	return fmt.Sprintf("%q:%s", name, quoted)
}

func toolCall(name, arguments string) []string {
	piece := func(fields ...string) string {
		return `"tool_calls":[{"index":0,"function":{` + strings.Join(fields, ",") + `}}]`
	}
	return []string{piece(field("name", name), field("arguments", "")), piece(field("arguments", arguments))}
}

func stream(w http.ResponseWriter, finish string, deltas ...string) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, delta := range deltas {
		fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":{%s}}]}\n\n", delta)
	}
	fmt.Fprintf(w, `data: {"choices":[{"delta":{},"finish_reason":%q}],"usage":{"prompt_tokens":900,"completion_tokens":100}}`+"\n\ndata: [DONE]\n\n", finish)
}
