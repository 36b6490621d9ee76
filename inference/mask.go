package inference

// Each chat and embedding is masked on its way to and from a model. A caller that sends part of a file must mask the
// full file first, since half of a key cannot be recognised. A caller of Score must also mask its own text.

import "slices"

// MapTexts returns a copy of the messages, with change applied to each content, reasoning and tool call's arguments.
func MapTexts(messages []Message, change func(string) string) []Message {
	messages = slices.Clone(messages)
	for i, message := range messages {
		message.Content = change(message.Content)
		message.Reasoning = change(message.Reasoning)
		message.Calls = slices.Clone(message.Calls)
		for j, call := range message.Calls {
			message.Calls[j].Arguments = change(call.Arguments)
		}
		messages[i] = message
	}
	return messages
}

func (c *Client) maskedRequest(request Request) Request {
	request.Messages = MapTexts(request.Messages, c.masker.Prompt)
	return request
}

// maskedReply does not mask tool calls, because a tool would then write the mask into a file.
func (c *Client) maskedReply(reply Reply) Reply {
	reply.Content = c.masker.Prompt(reply.Content)
	reply.Reasoning = c.masker.Prompt(reply.Reasoning)
	reply.Refusal = c.masker.Prompt(reply.Refusal)
	return reply
}

func (c *Client) record(label string, exchange *exchange) {
	if c.options.Record != nil && exchange.sent != nil {
		sent, received := c.masker.Prompt(string(exchange.sent)), c.masker.Prompt(string(exchange.received))
		c.options.Record(label, []byte(sent), []byte(received))
	}
}
