package inference

// A reasoning model thinks before it answers. The thinking counts against the reply's token limit, and some services
// require its signature to be sent back with the results of tool calls.

import (
	"cmp"
	"encoding/json"
	"slices"

	openai "github.com/sashabaranov/go-openai"
)

// Effort is how hard a reasoning model is asked to think. With none set, that is left to the
// service, except that llama-server and Ollama are asked not to think.
type Effort string

// NoEffort turns thinking off.
const NoEffort Effort = "none"

// Efforts lists the values that services know, from the least.
func Efforts() []Effort { return []Effort{NoEffort, "minimal", "low", "medium", "high", "xhigh"} }

func (e Effort) thinks() bool { return e != "" && e != NoEffort }

// thinkingTokens is added to the cap of a model that thinks. With the largest
// cap that a review asks for, it stays within the 16,384 that many models allow.
const thinkingTokens = 8192

// replyCap returns the cap to send, for a request that wants this many tokens of answer.
func (d dialect) replyCap(answerTokens int) int {
	switch {
	case answerTokens == 0 || !d.thinks:
		return answerTokens
	case d.window > 0:
		// Some servers refuse a request if the prompt plus the cap exceeds the context window.
		return answerTokens + min(thinkingTokens, d.window/4)
	default:
		return answerTokens + thinkingTokens
	}
}

// noteThinking gives later requests room to think, once a reply shows that the model does.
func (c *Client) noteThinking(reply Reply) {
	if reply.Reasoning == "" && reply.Usage.ReasoningTokens == 0 && !leadingThought.MatchString(reply.Content) {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.dialect.thinks = true
}

// reasoningOf returns the reasoning_content to send with a message. DeepSeek requires it on every assistant message, so
// a space is sent if there is none, as in a conversation that another model began.
func (d dialect) reasoningOf(message Message) string {
	if !d.wantsReasoning || message.Role != Assistant {
		return ""
	}
	return cmp.Or(message.Reasoning, " ")
}

// signedCall is a tool call with what Gemini adds to it.
type signedCall struct {
	openai.ToolCall
	Signature json.RawMessage `json:"extra_content,omitempty"`
}

// signedMessage is a message with the fields that OpenRouter and Gemini add, which go-openai's type lacks.
type signedMessage struct {
	Role      Role            `json:"role"`
	Content   string          `json:"content"`
	Calls     []signedCall    `json:"tool_calls,omitempty"`
	CallID    string          `json:"tool_call_id,omitempty"`
	Signature json.RawMessage `json:"reasoning_details,omitempty"`
	Reasoning string          `json:"reasoning_content,omitempty"`
}

func isSigned(message Message) bool {
	hasSignature := func(call ToolCall) bool { return call.Signature != "" }
	return message.Signature != "" || slices.ContainsFunc(message.Calls, hasSignature)
}

func (d dialect) signedMessages(messages []Message) []signedMessage {
	wire := make([]signedMessage, len(messages))
	for i, message := range messages {
		wire[i] = signedMessage{
			Role: message.Role, Content: message.Content, CallID: message.CallID, Signature: rawOrNil(message.Signature),
			Reasoning: d.reasoningOf(message),
		}
		for _, call := range message.Calls {
			wire[i].Calls = append(wire[i].Calls, signedCall{wireCall(call), rawOrNil(call.Signature)})
		}
	}
	return wire
}

// rawOrNil drops a signature that is not JSON, as one in a conversation that was edited may not be.
func rawOrNil(text string) json.RawMessage {
	if text == "null" || !json.Valid([]byte(text)) {
		return nil
	}
	return json.RawMessage(text)
}

// encryptedThoughts keeps the details of reasoning that the service wants back. The rest is for people to read.
func encryptedThoughts(details []json.RawMessage) []json.RawMessage {
	return slices.DeleteFunc(details, func(detail json.RawMessage) bool {
		var thought struct{ Type string }
		return json.Unmarshal(detail, &thought) != nil || thought.Type != "reasoning.encrypted"
	})
}

func signatureOf(thoughts []json.RawMessage) string {
	if len(thoughts) == 0 {
		return ""
	}
	return string(encoded(thoughts))
}

// encoded marshals a value for which marshalling cannot fail.
func encoded[T any](value T) json.RawMessage {
	text, _ := json.Marshal(value)
	return text
}
