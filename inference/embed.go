package inference

import (
	"context"
	"math"
	"regexp"

	openai "github.com/sashabaranov/go-openai"
)

var batchTooLarge = regexp.MustCompile(`(?i)too (large|long|many)|batch size|maximum (number|allowed)`)

// Embed gives a vector of length 1 for each text, in order. An answer that is
// not exactly that is an error. FaultOverflow means that less at once may do.
func (c *Client) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	masked := make([]string, len(texts))
	for i, text := range texts {
		masked[i] = c.masker.Prompt(text)
	}
	return withRetries(ctx, c.options.Backoff, func() ([][]float32, *Error) {
		return metered(ctx, c.throttle, func() ([][]float32, *Error) { return c.attemptEmbedding(ctx, masked) })
	})
}

func (c *Client) attemptEmbedding(ctx context.Context, texts []string) ([][]float32, *Error) {
	ctx, cancel := c.bounded(ctx)
	defer cancel()
	exchange := &exchange{client: c.http}
	request := openai.EmbeddingRequestStrings{Input: texts, Model: openai.EmbeddingModel(c.currentDialect().model)}
	response, err := c.openAI(exchange).CreateEmbeddings(ctx, request)
	if _, reported := errorIn(exchange.received); err != nil || reported {
		failure := c.classify(exchange, err)
		// llama-server reports a batch that is too large as an error of its own, which no retry would cure.
		if failure.Fault == FaultServer && batchTooLarge.MatchString(failure.Message) {
			failure.Fault = FaultOverflow
			failure.transient = false
		}
		return nil, failure
	}
	if len(response.Data) != len(texts) {
		return nil, c.failure(FaultGarbled, "%s gave %d vectors for %d texts",
			c.Endpoint(), len(response.Data), len(texts))
	}
	vectors := make([][]float32, len(texts))
	for _, item := range response.Data {
		if item.Index < 0 || item.Index >= len(texts) || vectors[item.Index] != nil {
			return nil, c.failure(FaultGarbled, "%s numbered its vectors wrongly", c.Endpoint())
		}
		hasDirection := Normalise(item.Embedding)
		if !hasDirection || len(item.Embedding) != len(response.Data[0].Embedding) {
			return nil, c.failure(FaultGarbled, "%s gave a vector that is empty, not finite or of another size",
				c.Endpoint())
		}
		vectors[item.Index] = item.Embedding
	}
	return vectors, nil
}

// Normalise scales a vector to length 1, and reports whether it has a direction.
func Normalise(vector []float32) bool {
	var squares float64
	for _, x := range vector {
		squares += float64(x) * float64(x)
	}
	for i := range vector {
		vector[i] = float32(float64(vector[i]) / math.Sqrt(squares))
	}
	return squares > 0 && !math.IsInf(squares, 0)
}
