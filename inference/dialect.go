package inference

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

type formatSupport int

const (
	schemaFormat formatSupport = iota
	objectFormat
	noFormat
)

var formatRefusal = regexp.MustCompile(`response.format|json.schema|json.object|structured output`)

// dialect is the form of request that a server accepts. The zero value is the
// fullest standard form, and each refusal moves one field away from it.
type dialect struct {
	model              string
	completionTokenCap bool
	noTemperature      bool
	noStreamUsage      bool
	format             formatSupport
	// native is set for llama-server and its like, and slots where they cache per slot.
	native bool
	slots  int
	// ollamaWindow is set where requests go to Ollama's own route, which is told to hold this many tokens.
	ollamaWindow int
}

func (d dialect) request(request Request) openai.ChatCompletionRequest {
	wire := openai.ChatCompletionRequest{Model: d.model}
	for _, message := range request.Messages {
		sent := openai.ChatCompletionMessage{
			Role: string(message.Role), Content: message.Content, ToolCallID: message.CallID,
		}
		for _, call := range message.Calls {
			function := openai.FunctionCall{Name: call.Name, Arguments: call.Arguments}
			sent.ToolCalls = append(sent.ToolCalls, openai.ToolCall{ID: call.ID, Type: openai.ToolTypeFunction, Function: function})
		}
		wire.Messages = append(wire.Messages, sent)
	}
	wire.Tools = wireTools(request.Tools)
	if d.completionTokenCap {
		wire.MaxCompletionTokens = request.MaxTokens
	} else {
		wire.MaxTokens = request.MaxTokens //nolint:staticcheck // Ollama knows no other cap
	}
	switch {
	case request.Schema == nil || d.format == noFormat:
	case d.format == objectFormat:
		wire.ResponseFormat = &openai.ChatCompletionResponseFormat{Type: openai.ChatCompletionResponseFormatTypeJSONObject}
	default:
		wire.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: request.Schema.Name, Schema: request.Schema.JSON},
		}
	}
	return wire
}

func wireTools(tools []Tool) (wire []openai.Tool) {
	for _, tool := range tools {
		function := &openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters}
		wire = append(wire, openai.Tool{Type: openai.ToolTypeFunction, Function: function})
	}
	return wire
}

// extraFields holds what go-openai cannot send: it omits a temperature of 0,
// which leaves the server's own in force.
func (d dialect) extraFields(request Request) map[string]json.RawMessage {
	fields := map[string]json.RawMessage{}
	if !d.noTemperature {
		fields["temperature"] = json.RawMessage("0")
	}
	if d.native {
		fields["cache_prompt"] = json.RawMessage("true")
		// Thinking would use up a capped reply before the answer begins.
		fields["chat_template_kwargs"] = json.RawMessage(`{"enable_thinking":false}`)
	}
	if d.slots > 0 {
		fields["id_slot"] = json.RawMessage(strconv.Itoa(request.Lane % d.slots))
	}
	return fields
}

// answeredInThought is a refusal in effect. Some servers hold a thinking model to the
// schema from its first token on, and then take all that it wrote for its thinking.
func (d dialect) answeredInThought(request Request, reply Reply) *Error {
	isConstrained := request.Schema != nil && d.format != noFormat
	if !isConstrained || strings.TrimSpace(reply.Content) != "" || !json.Valid([]byte(reply.Reasoning)) {
		return nil
	}
	return &Error{Message: "under response_format, the model only thinks", status: http.StatusBadRequest}
}

// without gives the dialect that avoids what the server complained of.
func (d dialect) without(complaint string) dialect {
	switch {
	case strings.Contains(complaint, "max_tokens") && !d.completionTokenCap:
		d.completionTokenCap = true
	case strings.Contains(complaint, "temperature") && !d.noTemperature:
		d.noTemperature = true
	case strings.Contains(complaint, "stream_options") && !d.noStreamUsage:
		d.noStreamUsage = true
	case formatRefusal.MatchString(complaint) && d.format < noFormat:
		d.format++
	}
	return d
}

func (c *Client) currentDialect() dialect {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.dialect
}

// adapt learns from a refusal of a request made in the dialect used, and
// reports whether there is another form to try.
func (c *Client) adapt(used dialect, failure *Error) bool {
	refused := failure.status == http.StatusBadRequest || failure.status == http.StatusUnprocessableEntity ||
		failure.status == http.StatusNotImplemented || failure.status == http.StatusInternalServerError
	next := used.without(strings.ToLower(failure.Message))
	if failure.Fault != FaultServer || !refused || next == used {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.dialect == used {
		c.dialect = next
	}
	return true
}
