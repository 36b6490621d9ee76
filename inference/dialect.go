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
	// strictFormat has the server promise that a reply follows its schema.
	strictFormat formatSupport = iota
	schemaFormat
	objectFormat
	noFormat
)

var (
	formatRefusal = regexp.MustCompile(`response.format|json.schema|json.object|structured output`)
	// strictRefusal is a complaint about the schema, and not about there being one.
	strictRefusal = regexp.MustCompile(`strict|invalid (json )?schema`)
	effortRefusal = regexp.MustCompile(`reasoning.effort|does not support thinking`)
	// reasoningDemand is DeepSeek's, and that of other services which think between tool calls.
	reasoningDemand  = regexp.MustCompile(`reasoning_content.{0,80}(passed back|missing|required)|missing .?reasoning_content`)
	signatureRefusal = regexp.MustCompile(`extra_content|reasoning_details`)
)

// dialect is the form of request that a server accepts. The zero value is the
// fullest standard form, and each refusal moves one field away from it.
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
	// toolsNeedNoEffort is set for a model that takes tools only while it does not think.
	toolsNeedNoEffort bool
	// wantsReasoning is set for a server that needs the reasoning of its earlier replies back.
	wantsReasoning bool
	// thinks is set once the model is known to, and window is its context in tokens, if that is known.
	thinks bool
	window int

	// native is set for llama-server and its like, and slots where they cache per slot.
	native bool
	slots  int
	// ollamaWindow is set where requests go to Ollama's own route, which is told to hold this many tokens.
	ollamaWindow int
	// ollamaSkipsFormat is set once Ollama has ignored a schema for a model that can think; see ollamaformat.go.
	ollamaCanThink, ollamaSkipsFormat bool
}

// naming gives the dialect for a model, without what its name shows that it would refuse.
func (d dialect) naming(model string) dialect {
	d.model = model
	if reasoningModel.MatchString(model) {
		d.completionTokenCap, d.noTemperature, d.thinks = true, true, d.effort != NoEffort
	}
	return d
}

// request names no model. go-openai would judge the request by that name, and the server knows better.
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

// templateSettings are the variables of a chat template that llama-server and its like take with a request.
type templateSettings struct {
	Thinking bool   `json:"enable_thinking"`
	Effort   Effort `json:"reasoning_effort,omitempty"`
}

// extraFields holds what go-openai cannot send. For one, it omits a temperature of 0,
// which leaves the server's own in force.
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
	switch newBounds := refusedBounds(complaint) &^ d.refusedBounds; {
	case newBounds != 0:
		d.refusedBounds |= newBounds
	case strings.Contains(complaint, "max_tokens") && !d.completionTokenCap:
		// Only reasoning models insist on the other name.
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
	// Another request may have learned the same meanwhile, or more.
	used.thinks, next.thinks = c.dialect.thinks, next.thinks || c.dialect.thinks
	if c.dialect == used {
		c.dialect = next
	}
	return true
}
