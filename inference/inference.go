package inference

import (
	"encoding/json"
	"strings"
	"time"
)

// Role says who speaks a message.
type Role string

// The roles of a conversation.
const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
	// ToolRole is the role of a message with a tool call's result.
	ToolRole Role = "tool"
)

// Message is one turn of a conversation.
type Message struct {
	Role    Role   `json:"role"`
	Content string `json:"content"`
	// Calls are the tool calls in an assistant's message. CallID, in a tool's message, names the call that it answers.
	Calls  []ToolCall `json:"calls,omitempty"`
	CallID string     `json:"call_id,omitempty"`
	// Signature, in an assistant's message, is copied from the [Reply].
	Signature string `json:"signature,omitempty"`
	// Reasoning is also copied from the Reply. It is sent only to a server that requires it.
	Reasoning string `json:"reasoning,omitempty"`
}

// Tool is a function that a model may call.
type Tool struct {
	Name, Description string
	Parameters        json.RawMessage
}

// ToolCall is a model's call of a tool. Its arguments should be JSON, but the model may have written anything.
type ToolCall struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
	// Signature is an opaque token for the thinking behind the call. A service that sends one requires it back
	// unchanged.
	Signature string `json:"signature,omitempty"`
}

// Request asks for one reply at temperature 0.
type Request struct {
	// Label names the request in a transcript.
	Label    string
	Messages []Message
	// MaxTokens limits the answer; 0 leaves the limit to the server. A thinking model gets extra tokens for its
	// thinking.
	MaxTokens int
	Schema    *Schema
	Tools     []Tool
	// CodeBlock asks for a reply that is one fenced block of code. A small model writes code far better there than
	// in a JSON string, which it ends at the code's first quote. Only the bundled engine and orangu serve enforce it.
	CodeBlock bool
	// Lane groups the requests that share a prefix. On a server whose cache is
	// per slot, it picks the slot.
	Lane int
}

// Finish is why a reply ended.
type Finish string

// The finish reasons that callers distinguish. Only FinishStop and FinishCalls mean that the reply is complete.
const (
	FinishStop     Finish = "stop"
	FinishCalls    Finish = "tool_calls"
	FinishLength   Finish = "length"
	FinishFiltered Finish = "content_filter"
)

// finishOf translates the finish reasons of other servers to ours.
func finishOf(reason string) Finish {
	switch reason = strings.ToLower(reason); reason {
	case "eos", "eos_token", "end_turn":
		return FinishStop
	case "max_tokens", "model_length":
		return FinishLength
	}
	return Finish(reason)
}

// Reply is a server's answer, which may be empty or cut short.
type Reply struct {
	Content   string
	Reasoning string
	Refusal   string
	Finish    Finish
	Usage     Usage
	Calls     []ToolCall
	// Signature is like that of a [ToolCall], for a service that signs the entire reply.
	Signature string
	// Model is the one that answered, if the server says so.
	Model string
	// OutOfBounds is set if the server refused a bound of the schema, such as maxItems, and the reply breaks it.
	// Such a reply is not valid.
	OutOfBounds error
}

// Usage counts tokens as the server reports them; 0 where it does not.
type Usage struct {
	PromptTokens     int
	CachedTokens     int
	CompletionTokens int
	// ReasoningTokens are those of the completion that were spent on thinking.
	ReasoningTokens int
}

// PrefixCache is how a server reuses the common start of several prompts.
type PrefixCache int

// The kinds of prefix cache.
const (
	// CacheAfterFirst serves a prefix once a request with it has finished.
	CacheAfterFirst PrefixCache = iota
	// CachePerSlot keeps one prompt in each slot.
	CachePerSlot
	// CacheShared computes a prefix once even for requests that arrive together.
	CacheShared
)

// Profile is what a server tells about itself and its model.
type Profile struct {
	// Model is the name to send in requests. Running is set if the server has only one model, and calls it by another
	// name.
	Model, Running string
	// Identity changes whenever the weights behind the name are known to differ.
	Identity string
	// ContextSize is the context window of one request in tokens, or 0 if it is unknown.
	ContextSize int
	// RefusesOverflow is set for a server that is known to refuse a prompt longer than that. Other servers may silently
	// truncate it.
	RefusesOverflow bool
	// Slots is how many requests the server works on at once.
	Slots int
	Cache PrefixCache
	// Device describes the hardware that the model runs on, if the server reports it.
	Device string
	// Parameters is the model's parameter count. Only the bundled engine and orangu serve report it; otherwise it is 0.
	Parameters int64
	// Scoring is zero unless the server can score a given reply.
	Scoring Scoring
}

// Fault classifies a failed request.
type Fault int

// The faults of a request.
const (
	// FaultServer is an error reported by the server, or a response that breaks the protocol.
	FaultServer Fault = iota
	FaultUnreachable
	// FaultRateLimited is a server that refuses every request with status 429, without naming a limit of the account.
	FaultRateLimited
	FaultUnauthorized
	FaultUnknownModel
	FaultTimeout
	// FaultOverflow is a prompt that does not fit the context window.
	FaultOverflow
	// FaultGarbled is a success status with a body that contains no reply.
	FaultGarbled
	// FaultQuota is an account that has run out of credit, so waiting does not help.
	FaultQuota
	// FaultOverLimit is a rate limit that outlasted the retries, and that our own requests may have triggered.
	FaultOverLimit
)

// Error describes a request that failed.
type Error struct {
	Fault   Fault
	Message string
	// ContextSize is the server's context window, if the overflow error states it.
	ContextSize int
	// AnotherLimit marks an overflow of something other than the context window, such as a proxy's limit on the body
	// size.
	AnotherLimit bool
	// Lasting is set when other requests would fail in the same way.
	Lasting bool

	status     int
	transient  bool
	loading    bool
	retryAfter time.Duration
	limit      rateLimit
}

func (e *Error) Error() string { return e.Message }
