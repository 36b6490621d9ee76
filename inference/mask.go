package inference

// Each chat and embedding passes through here on its way to and from a model. A caller that sends a part of a file
// masks the whole file first, since half of a key cannot be told from other text. So does one that scores.

import "slices"

// MapTexts gives a copy of the messages, in which each content, reasoning and call's arguments have been through change.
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

// maskedReply leaves the calls as they are, or a tool would write the mask into a file.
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
