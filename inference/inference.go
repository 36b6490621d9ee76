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
	// ToolRole gives the result of a call.
	ToolRole Role = "tool"
)

// Message is one turn of a conversation.
type Message struct {
	Role    Role   `json:"role"`
	Content string `json:"content"`
	// Calls are an assistant's, and CallID says which of them a result is for.
	Calls  []ToolCall `json:"calls,omitempty"`
	CallID string     `json:"call_id,omitempty"`
	// Signature is that of the reply which the message repeats.
	Signature string `json:"signature,omitempty"`
	// Reasoning is that reply's too. It is sent only to a server that has asked for it back.
	Reasoning string `json:"reasoning,omitempty"`
}

// Tool is a function that a model may call.
type Tool struct {
	Name, Description string
	Parameters        json.RawMessage
}

// ToolCall is a model's call. Its arguments should be JSON, and may be anything.
type ToolCall struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
	// Signature vouches for the thinking behind the call. A service that gives one wants it back unchanged.
	Signature string `json:"signature,omitempty"`
}

// Request asks for one reply at temperature 0.
type Request struct {
	// Label names the request in a transcript.
	Label    string
	Messages []Message
	// MaxTokens caps the answer; 0 leaves it to the server. A model that thinks gets room for that on top.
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

// The finishes that callers tell apart. Any other is not a whole reply either.
const (
	FinishStop     Finish = "stop"
	FinishCalls    Finish = "tool_calls"
	FinishLength   Finish = "length"
	FinishFiltered Finish = "content_filter"
)

// finishOf reads the words that other servers have for ours.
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
	// Signature is like that of a [ToolCall], from a service that gives one for the whole reply.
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
	// Model is the name that requests give. Running is set if the server has only one model, by another name.
	Model, Running string
	// Identity changes whenever the weights behind the name are known to differ.
	Identity string
	// ContextSize is the window of one request in tokens, 0 if unknown.
	ContextSize int
	// RefusesOverflow is set for a server that is known to refuse a longer prompt. Any other may cut it without a word.
	RefusesOverflow bool
	// Slots is how many requests the server works on at once.
	Slots int
	Cache PrefixCache
	// Device says in words what the model runs on, if the server tells.
	Device string
	// Parameters is the size of the model. Only the bundled engine and orangu serve tell it, and otherwise it is 0.
	Parameters int64
	// Scoring is zero unless the server can score a given reply.
	Scoring Scoring
}

// Fault classifies a failed request.
type Fault int

// The faults of a request.
const (
	// FaultServer is an error of the server's, or an answer outside the protocol.
	FaultServer Fault = iota
	FaultUnreachable
	// FaultRateLimited is a server that refuses every request with status 429, and names no limit of the account's.
	FaultRateLimited
	FaultUnauthorized
	FaultUnknownModel
	FaultTimeout
	// FaultOverflow is a prompt that does not fit the context.
	FaultOverflow
	// FaultGarbled is a success status with a body that holds no reply.
	FaultGarbled
	// FaultQuota is an account that has run out of credit, which no waiting mends.
	FaultQuota
	// FaultOverLimit is a rate limit that could not be waited out, and that the requests may have brought about.
	FaultOverLimit
)

// Error is a request that brought no reply.
type Error struct {
	Fault   Fault
	Message string
	// ContextSize is the server's window, where an overflow names it.
	ContextSize int
	// AnotherLimit marks an overflow of something other than the window, such as a proxy's limit on a body.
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
