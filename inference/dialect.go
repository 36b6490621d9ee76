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
	noOdds             bool
	format             formatSupport
	// native is set for llama-server and its like, and slots where they cache per slot.
	native bool
	slots  int
}

func (d dialect) request(request Request) openai.ChatCompletionRequest {
	wire := openai.ChatCompletionRequest{Model: d.model, LogProbs: request.Odds && !d.noOdds}
	for _, message := range request.Messages {
		sent := openai.ChatCompletionMessage{Role: string(message.Role), Content: message.Content, ToolCallID: message.CallID}
		for _, call := range message.Calls {
			sent.ToolCalls = append(sent.ToolCalls, openai.ToolCall{ID: call.ID, Type: openai.ToolTypeFunction, Function: openai.FunctionCall{Name: call.Name, Arguments: call.Arguments}})
		}
		wire.Messages = append(wire.Messages, sent)
	}
	for _, tool := range request.Tools {
		wire.Tools = append(wire.Tools, openai.Tool{Type: openai.ToolTypeFunction, Function: &openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters}})
	}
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

// without gives the dialect that avoids what the server complained of.
func (d dialect) without(complaint string) dialect {
	switch {
	case strings.Contains(complaint, "max_tokens") && !d.completionTokenCap:
		d.completionTokenCap = true
	case strings.Contains(complaint, "temperature") && !d.noTemperature:
		d.noTemperature = true
	case strings.Contains(complaint, "logprobs") && !d.noOdds:
		d.noOdds = true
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
