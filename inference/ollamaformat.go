package inference

// For a model that can think, Ollama's /api/chat applies the format only once the thinking has ended. In several
// versions, v0.17 among them, it is then never applied to a model that is told not to think. /api/generate builds
// the same prompt and applies the format from the first token, which would break a model that thinks regardless.
// So requests move there only after a reply has shown neither thinking nor its format.

// noteSkippedFormat records that Ollama ignored the format in a reply, so that later requests use /api/generate. The
// caller still gets the reply, since it may contain a finding.
func (c *Client) noteSkippedFormat(sent ollamaRequest, used dialect, reply Reply) {
	mayBeAffected := used.ollamaCanThink && !used.effort.thinks() && sent.Format != nil
	if !mayBeAffected || reply.Reasoning != "" || Validate(sent.Format, []byte(reply.Content)) == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.dialect.ollamaSkipsFormat = true
}

// ollamaRoute returns the route for a request, and the request as that route takes it.
func (d dialect) ollamaRoute(wire ollamaRequest) (string, ollamaRequest) {
	// /api/generate takes no history and no tools. No request with a schema has either.
	isOneQuestion := len(wire.Messages) == 2 && wire.Messages[0].Role == System && wire.Messages[1].Role == User
	if !d.ollamaSkipsFormat || wire.Format == nil || !isOneQuestion || len(wire.Tools) > 0 {
		return "/api/chat", wire
	}
	wire.System = wire.Messages[0].Content
	wire.Prompt = wire.Messages[1].Content
	wire.Messages = nil
	return "/api/generate", wire
}
