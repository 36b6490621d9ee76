package repair

import (
	"context"
	"slices"
	"time"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/internal/faults"
)

// Scorer is a model that reports token probabilities, such as an *inference.Client.
type Scorer interface {
	Score(ctx context.Context, request inference.ScoreRequest) (inference.ScoreReply, error)
}

// A Suspect is a place that the model would repair, with the raw evidence for it.
// The likelihoods are natural logarithms.
type Suspect struct {
	// Line and EndLine are inclusive, and numbered as after the change.
	Line    int `json:"line"`
	EndLine int `json:"end_line"`
	// Old is the text of those lines, and Replacement the repaired text.
	Old         string `json:"old"`
	Replacement string `json:"replacement"`

	// Tweak is set if the repair swaps one name, value or operator for another, or only adds or drops an operator or a
	// value.
	Tweak bool `json:"tweak,omitempty"`
	// Edits counts the lines that the change adds to the file or removes from it.
	Edits int `json:"edits"`

	// Gap is how much likelier the repair's first token is than the real one, when the model is told to fix a bug. For
	// a repair that restores removed lines, it compares all of those lines with the lines that replaced them.
	Gap float64 `json:"gap"`
	// Naturalness is how much likelier the code is with the repair, when nothing is said of a bug.
	Naturalness float64 `json:"naturalness"`
	// Gain is how far the repair raises the log-odds of Yes to "Is this code correct?".
	Gain float64 `json:"gain"`
}

// Suspects reviews one file, and returns what it found with no calibration applied.
func Suspects(ctx context.Context, scorer Scorer, diff *change.Diff) ([]Suspect, error) {
	var all []Suspect
	for _, w := range windowReviews(&model{scorer: scorer, allowance: &faults.Allowance{}}, diff) {
		found, err := w.suspects(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// model is a scorer that counts what one file costs.
type model struct {
	scorer Scorer
	// label starts the name of each request in a transcript.
	label     string
	usage     review.Usage
	allowance *faults.Allowance
}

// score returns a result for each continuation, with every span scored.
func (m *model) score(ctx context.Context, step string, all []inference.Continuation) ([]inference.Scored, error) {
	var results []inference.Scored
	for _, batch := range batches(all) {
		request := inference.ScoreRequest{Label: m.label + step, Continuations: batch}
		// What a batch will cost depends on the server's cache, so it is charged afterwards.
		if err := m.allowance.Take(1); err != nil {
			return nil, err
		}
		started := time.Now()
		reply, err := m.scorer.Score(ctx, request)
		m.allowance.Correct(reply.PromptTokens + reply.CompletionTokens - 1)
		m.usage = m.usage.Plus(review.Usage{
			Requests:         1,
			PromptTokens:     reply.PromptTokens,
			CachedTokens:     reply.CachedTokens,
			CompletionTokens: reply.CompletionTokens,
			Seconds:          time.Since(started).Round(time.Millisecond).Seconds(),
		})
		if err != nil {
			return nil, err
		}
		// An unscored span would look like clean code, so check the reply here instead of trusting the scorer.
		if !reply.Answers(request) {
			return nil, &inference.Error{Fault: inference.FaultGarbled, Message: "the model left some text unscored"}
		}
		results = append(results, reply.Results...)
	}
	return results, nil
}

// maxBatchBytes keeps a request within the server's limit of 2 MiB, even if JSON escapes each byte as six.
const maxBatchBytes = 256 << 10

// batches splits continuations into requests, in order. One that is too large by itself goes alone.
func batches(all []inference.Continuation) [][]inference.Continuation {
	var done [][]inference.Continuation
	start, size := 0, 0
	for i, next := range all {
		bytes := len(next.Text)
		for _, message := range next.Messages {
			bytes += len(message.Content)
		}
		if i-start == inference.MaxContinuations || i > start && size+bytes > maxBatchBytes {
			done = append(done, all[start:i])
			start, size = i, 0
		}
		size += bytes
	}
	if start < len(all) {
		done = append(done, all[start:])
	}
	return done
}

// A windowReview is the work on one window.
type windowReview struct {
	model  *model
	diff   *change.Diff
	file   *source
	window window
	// code is the window as the model sees it. question is the conversation that asks the model to fix that code.
	code     listing
	question []inference.Message
}

// windowReviews cover every change to a file's code.
func windowReviews(m *model, diff *change.Diff) []*windowReview {
	lines := make([]string, len(diff.Lines))
	for i, line := range diff.Lines {
		lines[i] = validText(line)
	}
	path := validText(diff.Entry.Path())
	file := newSource(path, lines)
	// No calibration covers a file whose code has not changed, or that cannot be parsed.
	if len(lines) == 0 || diff.FormOnly || file.grammar == nil {
		return nil
	}
	var all []*windowReview
	for _, next := range windows(diff, file) {
		if !slices.ContainsFunc(next.pieces, func(p piece) bool { return p.changesCode(file) }) {
			continue
		}
		w := &windowReview{model: m, diff: diff, file: file, window: next}
		w.code = w.listing(file.lines, next.shown.To)
		w.question = asking(file.path, w.code, prompt("repair", promptFields{}))
		all = append(all, w)
	}
	return all
}

func (w *windowReview) suspects(ctx context.Context) ([]Suspect, error) {
	readings, err := w.read(ctx)
	if err != nil {
		return nil, err
	}
	doubts, err := w.doubts(ctx, readings)
	if err != nil {
		return nil, err
	}
	repairs, err := w.follow(ctx, doubts)
	if err != nil {
		return nil, err
	}
	restorations, err := w.restorations(ctx, readings)
	if err != nil {
		return nil, err
	}
	return w.weigh(ctx, w.sift(append(repairs, restorations...)))
}

// listing shows a version of the file from the window's start up to a line.
func (w *windowReview) listing(lines []string, end int) listing {
	return newListing(w.file.grammar.Name, w.window.heading, lines, change.Span{From: w.window.shown.From, To: end})
}

// reply formats some lines of a version of the file as the model's rewrite of them.
func (w *windowReview) reply(lines []string, written change.Span) listing {
	return newListing(w.file.grammar.Name, "", lines, written)
}
