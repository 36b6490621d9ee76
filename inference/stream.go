package inference

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

const (
	maxToolCalls = 64
	// maxStreamBytes exceeds maxResponseBytes, since each streamed token is wrapped in its own JSON event.
	maxStreamBytes = 4 * maxResponseBytes
)

var errUnreadableEvent = errors.New("an unreadable event")

var leadingThought = regexp.MustCompile(`(?s)\A\s*<think(?:ing)?>(.*?)(?:</think(?:ing)?>\s*(.*))?\z`)

// part is a complete message or a streamed piece of one. go-openai's own type lacks "reasoning".
type part struct {
	Content            content
	Reasoning, Refusal string
	ReasoningContent   string            `json:"reasoning_content"`
	Thoughts           []json.RawMessage `json:"reasoning_details"`
	ToolCalls          []signedCall      `json:"tool_calls"`
}

// content is a message's text, which some servers send as a list of parts. Parts that contain thinking are dropped.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct{ Type, Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	for _, part := range parts {
		if part.Type == "text" || part.Type == "output_text" {
			*c += content(part.Text)
		}
	}
	return nil
}

type chunk struct {
	Choices []struct {
		Delta, Message part
		Finish         string `json:"finish_reason"`
	}
	Usage *openai.Usage
	Error *json.RawMessage
}

// Stream is like Complete, but passes grow the reply so far, with any thinking separated from the answer. A reply that
// breaks off has no Finish. Only the final reply is masked, so what grow receives may be displayed but must not be
// stored.
func (c *Client) Stream(ctx context.Context, request Request, grow func(Reply)) (Reply, error) {
	request = c.maskedRequest(request)
	reply, err := c.persist(ctx, func(used dialect) (Reply, *Error) { return c.attemptStream(ctx, request, used, grow) })
	return c.maskedReply(reply), err
}

func (c *Client) attemptStream(ctx context.Context, request Request, used dialect, grow func(Reply)) (Reply, *Error) {
	ctx, cancel := c.bounded(ctx)
	defer cancel()
	if used.ollamaWindow > 0 {
		return c.askOllama(ctx, request, used, grow)
	}
	wire := used.request(request)
	if !used.noStreamUsage {
		wire.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
	}
	exchange := &exchange{client: c.http, extra: used.extraFields(request, c.service), streams: true}
	stream, err := c.openAI(exchange).CreateChatCompletionStream(ctx, wire)
	if err != nil {
		return Reply{}, c.classify(exchange, err)
	}
	defer stream.Close()

	var built builder
	// Some servers answer in one piece, whatever was asked.
	if json.Valid(exchange.received) {
		if !built.add(exchange.received) || built.reply.Finish == "" {
			return Reply{}, c.classify(exchange, nil)
		}
		return built.result(), nil
	}
	if err := built.read(stream, grow); err != nil {
		// This is not retried, since part of the reply may have been shown.
		return Reply{}, c.failure(FaultServer, "%s broke off its answer (%s)", c.Endpoint(), c.quoted(err.Error()))
	}
	return built.result(), nil
}

// builder joins the chunks of a stream into a reply.
type builder struct {
	reply              Reply
	content, reasoning strings.Builder
	thoughts           []json.RawMessage
	// callAt maps the server's index of a call to its place in reply.Calls.
	callAt map[int]int
}

// read adds every event of a stream. A stream with no event at all is an error.
func (b *builder) read(stream *openai.ChatCompletionStream, grow func(Reply)) error {
	size := 0
	for {
		data, err := stream.RecvRaw()
		if errors.Is(err, io.EOF) && size > 0 {
			return nil
		}
		if err != nil {
			return err
		}
		size += len(data)
		if size > maxStreamBytes {
			return errUnreadableEvent
		}
		if !b.add(data) {
			return eventError(data)
		}
		grow(b.result())
	}
}

// eventError returns the error for an event that add has rejected.
func eventError(data []byte) error {
	if _, reported := errorIn(data); reported {
		return errors.New(explanation(data))
	}
	return errUnreadableEvent
}

// add adds a chunk to the reply. It returns false if data is invalid, reports an error or makes too many tool calls.
func (b *builder) add(data []byte) bool {
	var next chunk
	if json.Unmarshal(data, &next) != nil || next.Error != nil {
		return false
	}
	if next.Usage != nil {
		b.reply.Usage = usageOf(*next.Usage)
	}
	if len(next.Choices) == 0 {
		return true
	}
	choice := next.Choices[0]
	b.reply.Finish = cmp.Or(finishOf(choice.Finish), b.reply.Finish)
	for _, piece := range []part{choice.Delta, choice.Message} {
		b.content.WriteString(string(piece.Content) + piece.Refusal)
		b.reasoning.WriteString(cmp.Or(piece.ReasoningContent, piece.Reasoning))
		b.thoughts = append(b.thoughts, encryptedThoughts(piece.Thoughts)...)
		for _, call := range piece.ToolCalls {
			b.addCall(call)
		}
	}
	return len(b.reply.Calls) <= maxToolCalls
}

func (b *builder) addCall(piece signedCall) {
	at, continues := b.continuedCall(piece.ToolCall)
	if !continues {
		at = len(b.reply.Calls)
		b.reply.Calls = append(b.reply.Calls, ToolCall{ID: piece.ID})
	}
	if piece.Index != nil {
		if b.callAt == nil {
			b.callAt = map[int]int{}
		}
		b.callAt[*piece.Index] = at
	}
	call := &b.reply.Calls[at]
	call.Name = cmp.Or(call.Name, piece.Function.Name)
	call.Arguments += piece.Function.Arguments
	call.Signature = cmp.Or(call.Signature, string(piece.Signature))
}

// continuedCall finds the call that a piece belongs to, unless it begins one. An index is only a label: servers
// count from 0 or from 1, give every call the same index, or give none.
func (b *builder) continuedCall(piece openai.ToolCall) (at int, continues bool) {
	named := piece.Function.Name != ""
	if piece.Index == nil {
		last := len(b.reply.Calls) - 1
		return last, last >= 0 && !named
	}
	at, known := b.callAt[*piece.Index]
	if !known {
		return 0, false
	}
	isAnother := named && piece.ID != "" && piece.ID != b.reply.Calls[at].ID
	return at, !isAnother
}

// result returns the reply so far. A leading <think> block, which some servers leave in the content, is moved to Reasoning.
func (b *builder) result() Reply {
	reply := b.reply
	reply.Content, reply.Reasoning = b.content.String(), b.reasoning.String()
	reply.Signature = signatureOf(b.thoughts)
	if strings.HasPrefix(strings.TrimSpace(reply.Content), "<think") {
		if thought := leadingThought.FindStringSubmatch(reply.Content); thought != nil {
			reply.Content, reply.Reasoning = thought[2], reply.Reasoning+thought[1]
		}
	}
	return reply
}
