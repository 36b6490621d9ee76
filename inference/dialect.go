package inference

import (
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

type formatSupport int

const (
	// strictFormat asks the server to guarantee that a reply follows its schema.
	strictFormat formatSupport = iota
	schemaFormat
	objectFormat
	noFormat
)

var (
	formatRefusal = regexp.MustCompile(`response.format|json.schema|json.object|structured output`)
	// strictRefusal matches an error about the schema's content, as opposed to one that refuses schemas altogether.
	strictRefusal = regexp.MustCompile(`strict|invalid (json )?schema`)
	effortRefusal = regexp.MustCompile(`reasoning.effort|does not support thinking`)
	// reasoningDemand matches the error of services, such as DeepSeek, that want earlier reasoning sent back with tool
	// calls.
	reasoningDemand  = regexp.MustCompile(`reasoning_content.{0,80}(passed back|missing|required)|missing .?reasoning_content`)
	signatureRefusal = regexp.MustCompile(`extra_content|reasoning_details`)
)

// dialect records which request fields a server accepts. The zero value uses every standard field, and each refusal by
// the server turns off or changes one of them.
type dialect struct {
	model              string
	completionTokenCap bool
	noTemperature      bool
	noStreamUsage      bool
	noSignatures       bool
	format             formatSupport
	// refusedBounds are left out of the schemas of replies and tools.
	refusedBounds bounds

	effort Effort
	// toolsNeedNoEffort is set for a model that accepts tools only with thinking turned off.
	toolsNeedNoEffort bool
	// wantsReasoning is set for a server that needs the reasoning of its earlier replies back.
	wantsReasoning bool
	// thinks is set once the model is known to think. window is its context window in tokens, or 0 if that is unknown.
	thinks bool
	window int

	// native is set for llama-server and compatible servers. slots is their number of slots, if each has its own cache.
	native bool
	slots  int
	// ollamaWindow is the context window to request from Ollama, in tokens. It is set only if Ollama's own API is used.
	ollamaWindow int
	// ollamaSkipsFormat is set once Ollama has ignored a schema for a model that can think; see ollamaformat.go.
	ollamaCanThink, ollamaSkipsFormat bool
}

// naming returns the dialect for a model, without the fields that a model of that name is known to refuse.
func (d dialect) naming(model string) dialect {
	d.model = model
	if reasoningModel.MatchString(model) {
		d.completionTokenCap, d.noTemperature, d.thinks = true, true, d.effort != NoEffort
	}
	return d
}

// request builds the request without the model's name, which extraFields adds. Given the name, go-openai would refuse
// some requests that the server accepts.
func (d dialect) request(request Request) openai.ChatCompletionRequest {
	wire := openai.ChatCompletionRequest{Tools: d.wireTools(request.Tools), ReasoningEffort: string(d.effort)}
	if d.toolsNeedNoEffort && len(request.Tools) > 0 {
		wire.ReasoningEffort = string(NoEffort)
	}
	for _, message := range request.Messages {
		sent := openai.ChatCompletionMessage{
			Role: string(message.Role), Content: message.Content, ToolCallID: message.CallID,
			ReasoningContent: d.reasoningOf(message),
		}
		for _, call := range message.Calls {
			sent.ToolCalls = append(sent.ToolCalls, wireCall(call))
		}
		wire.Messages = append(wire.Messages, sent)
	}
	if d.completionTokenCap {
		wire.MaxCompletionTokens = d.replyCap(request.MaxTokens)
	} else {
		wire.MaxTokens = d.replyCap(request.MaxTokens) //nolint:staticcheck // Ollama knows no other cap
	}
	switch schema := request.Schema; {
	case schema == nil || d.format == noFormat:
	case d.format == objectFormat:
		wire.ResponseFormat = &openai.ChatCompletionResponseFormat{Type: openai.ChatCompletionResponseFormatTypeJSONObject}
	default:
		wire.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type: openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{
				Name: schema.Name, Schema: d.refusedBounds.removedFrom(schema.JSON),
				Strict: schema.Strict && d.format == strictFormat,
			},
		}
	}
	return wire
}

func wireCall(call ToolCall) openai.ToolCall {
	function := openai.FunctionCall{Name: call.Name, Arguments: call.Arguments}
	return openai.ToolCall{ID: call.ID, Type: openai.ToolTypeFunction, Function: function}
}

func (d dialect) wireTools(tools []Tool) (wire []openai.Tool) {
	for _, tool := range tools {
		parameters := d.refusedBounds.removedFrom(tool.Parameters)
		function := &openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: parameters}
		wire = append(wire, openai.Tool{Type: openai.ToolTypeFunction, Function: function})
	}
	return wire
}

// templateSettings are the chat template's variables, which llama-server and compatible servers accept in a request.
type templateSettings struct {
	Thinking bool   `json:"enable_thinking"`
	Effort   Effort `json:"reasoning_effort,omitempty"`
}

// extraFields returns the fields that go-openai cannot send. For example, go-openai omits a temperature of 0, so the
// server would use its default.
func (d dialect) extraFields(request Request, of service) map[string]json.RawMessage {
	fields := map[string]json.RawMessage{"model": encoded(d.model)}
	maps.Copy(fields, of.fields)
	if !d.noTemperature {
		fields["temperature"] = json.RawMessage("0")
	}
	if !d.noSignatures && slices.ContainsFunc(request.Messages, isSigned) {
		fields["messages"] = encoded(d.signedMessages(request.Messages))
	}
	if d.native {
		fields["cache_prompt"] = json.RawMessage("true")
		// On a local machine thinking is slow, so it has to be asked for.
		var settings templateSettings
		if d.effort.thinks() {
			settings = templateSettings{Thinking: true, Effort: d.effort}
		}
		fields["chat_template_kwargs"] = encoded(settings)
		if request.CodeBlock {
			fields["code_block"] = json.RawMessage("true")
		}
	}
	if d.slots > 0 {
		fields["id_slot"] = json.RawMessage(strconv.Itoa(request.Lane % d.slots))
	}
	return fields
}

// answeredInThought returns an error if the JSON answer arrived as reasoning, so that it is handled like a refusal of
// the schema. Some servers constrain a thinking model to the schema from its first token, and then report all of its
// output as thinking.
func (d dialect) answeredInThought(request Request, reply Reply) *Error {
	isConstrained := request.Schema != nil && d.format != noFormat
	if !isConstrained || strings.TrimSpace(reply.Content) != "" || !json.Valid([]byte(reply.Reasoning)) {
		return nil
	}
	return &Error{Message: "under response_format, the model only thinks", status: http.StatusBadRequest}
}

// without returns a dialect that avoids the field named in the server's error message.
func (d dialect) without(complaint string) dialect {
	switch newBounds := refusedBounds(complaint) &^ d.refusedBounds; {
	case newBounds != 0:
		d.refusedBounds |= newBounds
	case strings.Contains(complaint, "max_tokens") && !d.completionTokenCap:
		// Only reasoning models require max_completion_tokens instead of max_tokens.
		d.completionTokenCap = true
		d.thinks = d.thinks || strings.Contains(complaint, "max_completion_tokens")
	case strings.Contains(complaint, "temperature") && !d.noTemperature:
		d.noTemperature = true
	case strings.Contains(complaint, "stream_options") && !d.noStreamUsage:
		d.noStreamUsage = true
	case reasoningDemand.MatchString(complaint) && !d.wantsReasoning:
		d.wantsReasoning = true
	case signatureRefusal.MatchString(complaint) && !d.noSignatures:
		d.noSignatures = true
	case strings.Contains(complaint, "reasoning") && strings.Contains(complaint, "tools") && !d.toolsNeedNoEffort:
		d.toolsNeedNoEffort = true
	case effortRefusal.MatchString(complaint) && d.effort != "":
		d.effort, d.thinks = "", false
	case strictRefusal.MatchString(complaint) && d.format == strictFormat:
		d.format = schemaFormat
	case formatRefusal.MatchString(complaint) && d.format < noFormat:
		d.format = max(d.format, schemaFormat) + 1
	}
	return d
}

func (c *Client) currentDialect() dialect {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.dialect
}

// adapt updates the client's dialect after the server refused a request that was made in the dialect used. It reports
// whether the request is worth retrying in the new dialect.
func (c *Client) adapt(used dialect, failure *Error) bool {
	refused := failure.status == http.StatusBadRequest || failure.status == http.StatusUnprocessableEntity ||
		failure.status == http.StatusNotImplemented || failure.status == http.StatusInternalServerError
	next := used.without(strings.ToLower(failure.Message))
	if failure.Fault != FaultServer || !refused || next == used {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	// A concurrent request may have updated the dialect already. Do not overwrite what it learned.
	used.thinks, next.thinks = c.dialect.thinks, next.thinks || c.dialect.thinks
	if c.dialect == used {
		c.dialect = next
	}
	return true
}
