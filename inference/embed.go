package inference

import (
	"context"
	"math"
	"regexp"

	openai "github.com/sashabaranov/go-openai"
)

var batchTooLarge = regexp.MustCompile(`(?i)too (large|long|many)|batch size|maximum (number|allowed)`)

// Embed returns a unit vector for each text, in order. Any other answer from the server is an error. After
// FaultOverflow, fewer or shorter texts may succeed.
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
		// llama-server reports a batch that is too large as a server error, but retrying the same batch cannot help.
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

// Normalise scales a vector to length 1. It returns false if that is impossible: the vector is zero or not finite.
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
