//go:build llama

package llama_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ollama/ollama/fs/ggml"

	"github.com/orangu/orangu/inference/llama"
	"github.com/orangu/orangu/internal/testkit/tinymodel"
)

var options = llama.Options{Context: 256, Sequences: 4, Batch: 16, Threads: 1}

func load(t *testing.T) llama.Model {
	t.Helper()
	model, err := llama.Load(tinyModel(t, nil), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(model.Close)
	return model
}

func tinyModel(t *testing.T, changes ggml.KV) string {
	t.Helper()
	return tinymodel.Model{Changes: changes}.Write(t)
}

// feed evaluates text in a sequence from a position on, and returns the logits that follow it.
func feed(t *testing.T, model llama.Model, sequence, position int, text string) []float32 {
	t.Helper()
	var steps []llama.Step
	for i, token := range tinymodel.Tokens(text) {
		steps = append(steps, llama.Step{Token: token, Sequence: sequence, Position: position + i})
	}
	last := len(steps) - 1
	steps[last].Output = true
	if err := model.Evaluate(steps); err != nil {
		t.Fatal(err)
	}
	return slices.Clone(model.Logits(last))
}

// alike allows for sums that are taken in another order.
func alike(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool { return math.Abs(float64(x-y)) < 1e-3 })
}

func TestTheVocabularyTellsMarkupFromText(t *testing.T) {
	vocabulary := load(t).Vocabulary()
	letter := tinymodel.Tokens("a")[0]
	if vocabulary.Begin != "<s>" || vocabulary.End != "</s>" || !slices.Contains(vocabulary.Specials, "</s>") {
		t.Errorf("it begins with %q, ends with %q and has %q", vocabulary.Begin, vocabulary.End, vocabulary.Specials)
	}
	if !vocabulary.Ends[tinymodel.EndToken] || !vocabulary.Control[tinymodel.EndToken] {
		t.Error("the end is not marked")
	}
	if vocabulary.Pieces[letter] != "a" || vocabulary.Ends[letter] || vocabulary.Control[letter] {
		t.Error("a letter is not plain text")
	}
}

// The code under review may hold a model's markup, which must stay text.
func TestMarkupIsReadOnlyWhereItIsAskedFor(t *testing.T) {
	model := load(t)
	// A token for each byte is more than the first guess has room for.
	plain := strings.Repeat("a\x00é", 20)
	text := plain + "</s>"
	if got, err := model.Tokenize(text, false); !slices.Equal(got, tinymodel.Tokens(text)) {
		t.Errorf("as text: %v, %v", got, err)
	}
	if got, err := model.Tokenize(text, true); !slices.Equal(got, append(tinymodel.Tokens(plain), tinymodel.EndToken)) {
		t.Errorf("as markup: %v, %v", got, err)
	}
	if got, err := model.TokenizeWhole(text); !slices.Equal(got, slices.Insert(tinymodel.Tokens(text), 0, tinymodel.BeginToken)) {
		t.Errorf("as a whole sequence: %v, %v", got, err)
	}
}

func TestASharedOrTruncatedPrefixGivesTheSameLogitsAsAFreshOne(t *testing.T) {
	model := load(t)
	fresh := feed(t, model, 0, 0, "prefix one")
	other := feed(t, model, 1, 0, "PREFIX one")
	if len(fresh) != tinymodel.VocabularySize || alike(fresh, other) {
		t.Fatal("the logits do not depend on the prefix, so the rest would prove nothing")
	}

	feed(t, model, 2, 0, "prefix two")
	model.Share(2, 3, len("prefix "))
	if !alike(feed(t, model, 3, len("prefix "), "one"), fresh) {
		t.Error("a shared prefix gives other logits")
	}
	model.Truncate(2, len("pre"))
	if !alike(feed(t, model, 2, len("pre"), "fix one"), fresh) {
		t.Error("a truncated sequence gives other logits")
	}
	if !alike(feed(t, model, 3, len("prefix one"), "!"), feed(t, model, 0, len("prefix one"), "!")) {
		t.Error("truncating a sequence changed the one that shares its prefix")
	}
}

func TestABadBatchIsAnErrorAndNoCrash(t *testing.T) {
	model := load(t)
	for name, steps := range map[string][]llama.Step{
		"empty":            nil,
		"too large":        make([]llama.Step, options.Batch+1),
		"an unknown token": {{Token: tinymodel.VocabularySize}},
	} {
		if model.Evaluate(steps) == nil {
			t.Errorf("%s: it was evaluated", name)
		}
	}
}

func TestAModelThatDoesNotLoadSaysWhy(t *testing.T) {
	_, err := llama.Load(tinyModel(t, ggml.KV{"block_count": uint32(tinymodel.Layers + 1)}), options)
	if err == nil || !strings.Contains(err.Error(), "blk.2.") {
		t.Errorf("got %v, want the name of a missing tensor", err)
	}
}
