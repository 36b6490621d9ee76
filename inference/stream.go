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

const maxToolCalls = 64

var leadingThought = regexp.MustCompile(`(?s)\A\s*<think(?:ing)?>(.*?)(?:</think(?:ing)?>\s*(.*))?\z`)

// part is a whole message or a piece of one. go-openai's own lacks "reasoning".
type part struct {
	Content, Reasoning, Refusal string
	ReasoningContent            string            `json:"reasoning_content"`
	ToolCalls                   []openai.ToolCall `json:"tool_calls"`
}

type chunk struct {
	Choices []struct {
		Delta, Message part
		Finish         Finish `json:"finish_reason"`
	}
	Usage *openai.Usage
	Error *json.RawMessage
}

// Stream is Complete for a conversation. It passes the reply so far to grow,
// with any thinking apart from the answer. A reply that breaks off has no Finish.
func (c *Client) Stream(ctx context.Context, request Request, grow func(Reply)) (Reply, error) {
	return c.persist(ctx, func(form dialect) (Reply, *Error) {
		ctx, cancel := c.bounded(ctx)
		defer cancel()
		exchange, wire := &exchange{client: c.http, extra: form.extraFields(request), streams: true}, form.request(request)
		if !form.noStreamUsage {
			wire.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
		}
		stream, err := c.openAI(exchange).CreateChatCompletionStream(ctx, wire)
		if err != nil {
			return Reply{}, c.classify(exchange, err)
		}
		defer stream.Close()
		var built builder
		// Some servers answer in one piece, whatever was asked.
		if exchange.received != nil && json.Valid(exchange.received) {
			if !built.add(exchange.received) || built.reply.Finish == "" {
				return Reply{}, c.classify(exchange, nil)
			}
			return built.result(), nil
		}
		for size := 0; ; grow(built.result()) {
			data, err := stream.RecvRaw()
			if size += len(data); errors.Is(err, io.EOF) && size > 0 {
				return built.result(), nil
			}
			if err != nil || size > 4*maxResponseBytes || !built.add(data) {
				return built.result(), c.failure(FaultServer, "%s broke off its answer (%v)", c.Endpoint(), cmp.Or(err, errors.New("an unreadable event")))
			}
		}
	})
}

type builder struct {
	reply              Reply
	content, reasoning strings.Builder
}

func (b *builder) add(data []byte) bool {
	var next chunk
	if json.Unmarshal(data, &next) != nil || next.Error != nil {
		return false
	}
	if next.Usage != nil {
		b.reply.Usage = usageOf(*next.Usage)
	}
	for _, choice := range next.Choices[:min(len(next.Choices), 1)] {
		b.reply.Finish = cmp.Or(choice.Finish, b.reply.Finish)
		for _, piece := range []part{choice.Delta, choice.Message} {
			b.content.WriteString(piece.Content + piece.Refusal)
			b.reasoning.WriteString(cmp.Or(piece.ReasoningContent, piece.Reasoning))
			for _, call := range piece.ToolCalls {
				b.addCall(call)
			}
		}
	}
	return len(b.reply.Calls) <= maxToolCalls
}

func (b *builder) addCall(call openai.ToolCall) {
	calls := &b.reply.Calls
	at := len(*calls) - 1
	if call.Index != nil && *call.Index >= 0 {
		at = *call.Index
	}
	if at < 0 || at >= len(*calls) || call.Function.Name != "" && (call.Index == nil || call.ID != "" && call.ID != (*calls)[at].ID) {
		at, *calls = len(*calls), append(*calls, ToolCall{ID: call.ID})
	}
	(*calls)[at].Name = cmp.Or((*calls)[at].Name, call.Function.Name)
	(*calls)[at].Arguments += call.Function.Arguments
}

func (b *builder) result() Reply {
	reply := b.reply
	reply.Content, reply.Reasoning = b.content.String(), b.reasoning.String()
	if strings.HasPrefix(strings.TrimSpace(reply.Content), "<think") {
		if thought := leadingThought.FindStringSubmatch(reply.Content); thought != nil {
			reply.Content, reply.Reasoning = thought[2], reply.Reasoning+thought[1]
		}
	}
	return reply
}
