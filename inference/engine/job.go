package engine

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/inference/grammar"
	"github.com/orangu/orangu/inference/llama"
)

var errNoToken = errors.New("the model gave no usable token; its weights may be damaged")

// job is one request on its way through the scheduler.
type job struct {
	Request
	gone       <-chan struct{}
	model      llama.Model
	vocabulary *llama.Vocabulary
	sampler    *sampler
	scoring    scoring
	outbox     outbox

	// tokens is the prompt and the reply so far, and allowance how many more it may have.
	tokens    []llama.Token
	allowance int
	state     grammar.State
	// held is text that may yet turn out to be a stop word or half a character.
	held    string
	usage   inference.Usage
	started bool
}

func newJob(gone <-chan struct{}, request Request, model llama.Model, context int) *job {
	j := &job{
		Request: request, gone: gone, model: model, vocabulary: model.Vocabulary(), sampler: newSampler(request.Sampling),
		outbox: outbox{ready: make(chan struct{}, 1)}, tokens: slices.Clone(request.Prompt),
		allowance: context - len(request.Prompt), usage: inference.Usage{PromptTokens: len(request.Prompt)},
	}
	if request.MaxTokens > 0 {
		j.allowance = min(j.allowance, request.MaxTokens)
	}
	if request.Grammar != nil {
		j.state = *request.Grammar
	}
	return j
}

func (j *job) abandoned() bool {
	select {
	case <-j.gone:
		return true
	default:
		return false
	}
}

func (j *job) replying() bool { return j.usage.CompletionTokens > 0 }

func (j *job) fail(err error) { j.outbox.put(Delta{}, &ending{err: err}) }

// reusable returns the prefix of the tokens that may come from the cache. The cache keeps no logits, so a token whose
// logits are needed must be computed again.
func (j *job) reusable() []llama.Token {
	switch {
	case j.NoReuse:
		return nil
	case len(j.scoring.pending) > 0:
		return j.tokens[:j.scoring.pending[0]-1]
	default:
		return j.tokens[:len(j.tokens)-1]
	}
}

func (j *job) needsLogits(position int) bool {
	return position == len(j.tokens)-1 || j.scoring.needs(position)
}

// output is the logits that follow a token at a position.
type output struct {
	position int
	token    llama.Token
	logits   []float32
}

// observe takes the job's outputs of one batch, in order, and reports whether the job has ended.
func (j *job) observe(outputs []output) bool {
	if !j.scoring.record(outputs, j.vocabulary) {
		j.fail(errNoToken)
		return true
	}
	for _, out := range outputs {
		switch {
		// This drafted token is not the one that the model chose, so it and the tokens after it are useless.
		case out.position >= len(j.tokens) || out.token != j.tokens[out.position]:
			return false
		case out.position < len(j.tokens)-1: // it was only scored, or the next token is known: there is nothing to sample
		case j.scoring.only:
			j.outbox.put(Delta{}, &ending{Result: Result{Usage: j.usage}})
			return true
		case j.advance(out.logits):
			return true
		}
	}
	return false
}

// draftAfter is how many trailing tokens must match an earlier passage before its continuation is used as a draft.
const draftAfter = 3

// draft guesses up to most next tokens, by copying what followed the last few tokens at their previous occurrence. This
// works because a fix or a quotation mostly copies the prompt.
func (j *job) draft(most int) []llama.Token {
	if j.scoring.only || len(j.tokens) <= draftAfter {
		return nil
	}
	ending := j.tokens[len(j.tokens)-draftAfter:]
	for end := len(j.tokens) - 1; end >= draftAfter; end-- {
		if slices.Equal(j.tokens[end-draftAfter:end], ending) {
			return j.tokens[end:min(end+most, end+j.allowance-1, len(j.tokens))]
		}
	}
	return nil
}

// advance samples the next token, and reports whether the reply has ended.
func (j *job) advance(logits []float32) bool {
	token, ok := j.sampler.pick(logits, j.admits, j.couldAdmit)
	if !ok {
		j.fail(errNoToken)
		return true
	}
	var odds Odds
	if j.Odds != nil {
		odds = oddsOf(logits, token, *j.Odds, j.vocabulary.Pieces)
	}
	if j.accept(token, odds) {
		return true
	}
	return slices.ContainsFunc(j.forcedTokens(), func(token llama.Token) bool { return j.accept(token, Odds{}) })
}

func (j *job) admits(token llama.Token) bool {
	piece := j.vocabulary.Pieces[token]
	switch {
	case j.vocabulary.Ends[token]:
		return !j.IgnoreEnd && (j.Grammar == nil || j.state.Whole())
	case j.Grammar == nil:
		return true
	case j.vocabulary.Control[token] || piece == "":
		return false
	}
	_, ok := j.state.After(piece)
	return ok
}

// couldAdmit returns a cheap prefilter for admits: it accepts every token that admits would, and perhaps more.
func (j *job) couldAdmit() func(llama.Token) bool {
	first := j.state.FirstBytes()
	return func(token llama.Token) bool {
		piece := j.vocabulary.Pieces[token]
		return j.Grammar == nil || j.vocabulary.Ends[token] || piece != "" && first[piece[0]]
	}
}

// forcedTokens tokenizes the text that the grammar requires next, so that it is all evaluated in one step. The last
// token is left to the model, which may prefer a token that extends into the following text.
func (j *job) forcedTokens() []llama.Token {
	forced := j.state.Forced()
	if len(forced) < 2 || !utf8.ValidString(forced) {
		return nil
	}
	tokens, err := j.model.Tokenize(forced, false)
	var spelled strings.Builder
	for _, token := range tokens {
		spelled.WriteString(j.vocabulary.Pieces[token])
	}
	switch after, _ := j.state.After(forced); {
	case err != nil || spelled.String() != forced:
		return nil // this tokenizer adds a leading space
	case after.Closed():
		return tokens
	}
	return tokens[:len(tokens)-1]
}

// accept adds a token to the reply, and reports whether that ends it.
func (j *job) accept(token llama.Token, odds Odds) bool {
	j.tokens, j.allowance = append(j.tokens, token), j.allowance-1
	j.usage.CompletionTokens++
	j.sampler.saw(token)

	var delta Delta
	if !j.vocabulary.Control[token] && !j.vocabulary.Ends[token] {
		odds.Piece = j.vocabulary.Pieces[token]
		j.held += odds.Piece
		j.state, _ = j.state.After(odds.Piece)
		if j.Odds != nil {
			delta.Odds = []Odds{odds}
		}
	}
	var finish inference.Finish
	switch stopAt := firstStop(j.held, j.Stop); {
	case stopAt >= 0:
		j.held, finish = j.held[:stopAt], inference.FinishStop
	case j.vocabulary.Ends[token] || j.Grammar != nil && j.state.Closed():
		finish = inference.FinishStop
	case j.allowance == 0:
		finish = inference.FinishLength
	}
	if finish != "" {
		delta.Text = strings.ToValidUTF8(j.held, "\uFFFD")
		j.outbox.put(delta, &ending{Result: Result{finish, j.usage}})
		return true
	}
	settled := settledLength(j.held, j.Stop)
	delta.Text, j.held = strings.ToValidUTF8(j.held[:settled], "\uFFFD"), j.held[settled:]
	j.outbox.put(delta, nil)
	return false
}

func firstStop(text string, stops []string) int {
	first := -1
	for _, stop := range stops {
		if at := strings.Index(text, stop); at >= 0 && (first < 0 || at < first) {
			first = at
		}
	}
	return first
}

// settledLength is how much of text no later token can change.
func settledLength(text string, stops []string) int {
	for at := range text {
		rest := text[at:]
		if !utf8.FullRuneInString(rest) || slices.ContainsFunc(stops, func(stop string) bool { return strings.HasPrefix(stop, rest) }) {
			return at
		}
	}
	return len(text)
}
