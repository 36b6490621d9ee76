package server

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/inference/grammar"
)

// Each family of models writes a tool call in its own format, and many chat templates have none. So every model gets
// the same plain format, and the grammar forces each reply to start with callWord or answerWord.
const (
	callWord   = "CALL "
	answerWord = "ANSWER "
	maxTools   = 128

	toolGuide = `Each reply of yours is one line that calls one tool, or else your answer:
CALL tool_name {"argument":"value"}
ANSWER your words to the user
Call a tool to find out what you do not know, and to do what you are asked. You then get its result. These are the tools:
`
)

var toolName = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,64}$`)

type tool struct {
	Function struct {
		Name, Description string
		Parameters        json.RawMessage
	}
}

type toolCall struct {
	Index    int    `json:"index"`
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
}

// toolChoice is "auto", "none" or "required", or else names a function.
type toolChoice struct{ mode, name string }

func (c *toolChoice) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &c.mode) == nil {
		return nil
	}
	var named tool
	err := json.Unmarshal(data, &named)
	c.mode, c.name = "required", named.Function.Name
	return err
}

func (r *chatRequest) offersTools() bool { return len(r.Tools) > 0 && r.ToolChoice.mode != "none" }

// toolConstraint admits a call whose arguments follow its schema, or the answer, which may have a format.
func (r *chatRequest) toolConstraint(format *grammar.State) (*grammar.State, error) {
	var options []grammar.State
	for _, tool := range r.Tools {
		function, arguments := tool.Function, grammar.Literal("{}")
		if len(r.Tools) > maxTools || !toolName.MatchString(function.Name) {
			return nil, invalid("there may be %d tools, each a function with a name of letters, digits, _ . and -", maxTools)
		}
		if function.Parameters != nil {
			var err error
			if arguments, err = grammar.Compile(function.Parameters); err != nil {
				return nil, invalid("the parameters of %s are refused: %v", function.Name, err)
			}
		}
		if cmp.Or(r.ToolChoice.name, function.Name) == function.Name {
			options = append(options, grammar.Sequence(grammar.Literal(callWord+function.Name+" "), arguments))
		}
	}
	switch mode := cmp.Or(r.ToolChoice.mode, "auto"); {
	case len(options) == 0 || mode != "auto" && mode != "required" || len(r.Stop) > 0:
		return nil, invalid(`tool_choice must be "auto", "none", "required" or one of the tools, and stop words cannot join tools`)
	case mode == "auto":
		options = append(options, grammar.Sequence(grammar.Literal(answerWord), *cmp.Or(format, new(grammar.AnyText()))))
	}
	return new(grammar.OneOf(options...)), nil
}

// plainMessages rewrites tools, calls and results as text in the three roles that every template has: system, user and
// assistant.
func (r *chatRequest) plainMessages() (messages []inference.Message) {
	called := map[string]string{}
	for i, message := range r.Messages {
		role, text := message.Role, string(message.Content)
		if role == inference.ToolRole {
			role, text = inference.User, fmt.Sprintf("Result of %s:\n%s", cmp.Or(called[message.CallID], "the call"), text)
		} else if role == inference.Assistant && len(message.Calls) == 0 && r.offersTools() {
			text = answerWord + text
		}
		for _, call := range message.Calls {
			called[call.ID] = call.Function.Name
			text = strings.TrimSpace(text + "\n" + callWord + call.Function.Name + " " + call.Function.Arguments)
		}
		// Some templates insist that the roles alternate.
		if i > 0 && role == inference.User && r.Messages[i-1].Role == inference.ToolRole {
			messages[len(messages)-1].Content += "\n\n" + text
		} else {
			messages = append(messages, inference.Message{Role: role, Content: text})
		}
	}
	if !r.offersTools() {
		return messages
	}
	guide := bytes.NewBufferString(toolGuide)
	for _, tool := range r.Tools {
		fmt.Fprintf(guide, "- %s: %s ", tool.Function.Name, tool.Function.Description)
		_ = json.Compact(guide, tool.Function.Parameters) // there may be none
		guide.WriteByte('\n')
	}
	if messages[0].Role != inference.System {
		messages = append([]inference.Message{{Role: inference.System}}, messages...)
	}
	messages[0].Content = strings.TrimSpace(messages[0].Content + "\n\n" + guide.String())
	return messages
}

// replyReader splits a reply's text into the answer for the user and the tool call.
type replyReader struct {
	// answering is set once all further text is for the user.
	answering bool
	held      strings.Builder
}

// said takes newly generated text, and returns the part of it that is for the user.
func (r *replyReader) said(text string) string {
	if r.answering {
		return text
	}
	r.held.WriteString(text)
	if text, r.answering = strings.CutPrefix(r.held.String(), answerWord); !r.answering {
		return ""
	}
	return text
}

// end returns the reply's tool call, if it has one that was not cut short, and the finish reason to report.
func (r *replyReader) end(finish inference.Finish) ([]toolCall, *inference.Finish) {
	line, calls := strings.CutPrefix(r.held.String(), callWord)
	if !calls || finish != inference.FinishStop {
		return nil, &finish
	}
	call := toolCall{ID: "call_" + rand.Text()[:12], Type: "function"}
	call.Function.Name, call.Function.Arguments, _ = strings.Cut(line, " ")
	return []toolCall{call}, new(inference.FinishCalls)
}
