package engine

import (
	"context"
	"errors"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/inference/llama"
)

// packTo is the batch size, in tokens, that short texts are packed into. Attention is quadratic in the batch size, so a
// larger batch is only slower.
const packTo = 128

// Embedder turns texts into vectors. It is safe for concurrent use.
type Embedder struct {
	model   llama.Model
	options llama.Options
	// turn is held for one batch, so that a large request does not shut out a small one.
	turn chan struct{}
}

// NewEmbedder takes ownership of a model that was loaded with these options, in which Batch must equal Context.
func NewEmbedder(model llama.Model, options llama.Options) *Embedder {
	return &Embedder{model: model, options: options, turn: make(chan struct{}, 1)}
}

// Close frees the model once no batch is running.
func (e *Embedder) Close() {
	e.turn <- struct{}{}
	e.model.Close()
}

// Options returns the options that the model was loaded with.
func (e *Embedder) Options() llama.Options { return e.options }

// Embed returns a vector of length 1 for each text, and counts the tokens. A text that is too long is refused, never cut.
func (e *Embedder) Embed(ctx context.Context, texts []string) (vectors [][]float32, tokens int, err error) {
	inputs := make([][]llama.Token, len(texts))
	for i, text := range texts {
		if inputs[i], err = e.tokenize(text); err != nil {
			return nil, 0, err
		}
		tokens += len(inputs[i])
	}
	for len(inputs) > 0 {
		count, size := 1, len(inputs[0])
		for ; count < min(len(inputs), e.options.Sequences) && size+len(inputs[count]) <= min(packTo, e.options.Batch); count++ {
			size += len(inputs[count])
		}
		batch, err := e.evaluate(ctx, inputs[:count])
		if err != nil {
			return nil, 0, err
		}
		vectors, inputs = append(vectors, batch...), inputs[count:]
	}
	return vectors, tokens, nil
}

func (e *Embedder) tokenize(text string) ([]llama.Token, error) {
	tokens, err := e.model.TokenizeWhole(spaced(text))
	if err == nil && len(tokens) > e.options.Context {
		err = &OverflowError{len(tokens), e.options.Context}
	}
	return tokens, err
}

// spaced breaks up runs of characters that are too long for the tokenizer. See Tokenize.
func spaced(text string) string {
	var out []byte
	for end := endOfSafeText(text); end < len(text); end = endOfSafeText(text) {
		out, text = append(append(out, text[:end]...), " . "...), text[end:]
	}
	return string(out) + text
}

func (e *Embedder) evaluate(ctx context.Context, inputs [][]llama.Token) ([][]float32, error) {
	select {
	case e.turn <- struct{}{}:
		defer func() { <-e.turn }()
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	var steps []llama.Step
	for sequence, tokens := range inputs {
		defer e.model.Truncate(sequence, 0)
		for position, token := range tokens {
			steps = append(steps, llama.Step{Token: token, Sequence: sequence, Position: position, Output: true})
		}
	}
	if err := e.model.Evaluate(steps); err != nil {
		return nil, err
	}
	vectors := make([][]float32, len(inputs))
	for sequence := range inputs {
		if vectors[sequence] = e.model.Embedding(sequence); !inference.Normalise(vectors[sequence]) {
			return nil, errors.New("the model gave no usable vector")
		}
	}
	return vectors, nil
}
