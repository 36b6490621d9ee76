package repair

// This file is the first step, and the only one that every changed line goes through.

import (
	"context"
	"math"
	"regexp"
	"strings"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review/change"
)

const (
	// alternatives is how many alternative tokens are requested at each position. The top few often differ only in layout.
	alternatives = 6
	// A token is a surprise if an alternative has a probability above one half, and a log-probability higher by at
	// least leastSurprise. Skipping the other tokens loses little: a suspect blocks only if its repair is far likelier
	// than the code, which hardly ever happens without a surprise.
	leastSurprise    = 5
	logProbOfOneHalf = -math.Ln2
)

// A reading is the model's scores for one passage, under a prompt that does not mention a bug.
type reading struct {
	passage
	// tokens are the scored tokens of all the window's passages. surprises are the tokens in this passage that the
	// model did not expect. The offsets of both are in the window's listing.
	tokens    []inference.ScoredToken
	surprises []inference.Span
	// reply is the passage formatted as the start of a reply that rewrites the code.
	reply listing
}

// read scores every added line of the window, and the line after each removal if the window has it.
func (w *windowReview) read(ctx context.Context) ([]*reading, error) {
	passages := w.window.passages(w.file)
	request := inference.Continuation{Messages: opening(w.file.path), Text: w.code.text, Alternatives: alternatives}
	for _, p := range passages {
		request.Spans = addSpan(request.Spans, w.code.span(p.scored()))
	}
	results, err := w.model.score(ctx, "read", []inference.Continuation{request})
	if err != nil {
		return nil, err
	}
	readings := make([]*reading, len(passages))
	for i, p := range passages {
		readings[i] = &reading{passage: p, tokens: results[0].Tokens, reply: w.reply(w.file.lines, p.lines)}
		span := w.code.span(p.scored())
		for _, token := range results[0].Tokens {
			if token.End <= span.Start || token.Start >= span.End {
				continue
			}
			other, found := w.rival(p, w.code, token)
			if found && other.LogProb > logProbOfOneHalf && other.LogProb-token.LogProb >= leastSurprise {
				readings[i].surprises = append(readings[i].surprises, token.Span)
			}
		}
	}
	return readings, nil
}

// rival returns the likeliest alternative token that would change what the changed code does. The token's offsets refer
// to code.
func (w *windowReview) rival(p passage, code listing, token inference.ScoredToken) (_ inference.Alternative, found bool) {
	// Locate the token by the first non-whitespace character at or after its start.
	rest := strings.TrimLeft(code.text[token.Start:], " \t\n")
	at := len(code.text) - len(rest)
	line := code.lineAt(at)
	// Ignore the listing's very first token: with no code before it, the model cannot know where the listing starts.
	if rest == "" || at <= code.starts[0] || line < p.lines.From || line >= p.lines.To {
		return inference.Alternative{}, false
	}
	column := at - code.offset(line)
	startsLine := strings.TrimSpace(w.file.lines[line][:column]) == ""
	touchesChange := p.adds(change.Span{From: code.lineAt(token.Start), To: line + 1}) || startsLine && p.borders(line)
	if !touchesChange {
		return inference.Alternative{}, false
	}
	class := w.file.classes[w.file.starts[line]+column]
	for _, other := range token.Alternatives {
		if matters(code.text[token.Start:token.End], other.Text, class) {
			return other, true
		}
	}
	return inference.Alternative{}, false
}

var (
	startsComment = regexp.MustCompile("^\\s*(//|/\\*|#|\"\"\"|```|\\.\\.\\.)")
	punctuation   = regexp.MustCompile("[\\s;'\"`]+")
)

// matters reports whether replacing written with other may change more than layout, a comment or wording. It saves the
// cost of following alternatives that cannot.
func matters(written, other string, where class) bool {
	switch {
	case where == inComment || where == inImport || startsComment.MatchString(other):
		return false
	case where == inProse:
		return hasDigit(written) && hasDigit(other)
	case strings.TrimSpace(other) == "" && !strings.Contains(other, "\n"):
		return false
	default:
		return punctuation.ReplaceAllString(written, "") != punctuation.ReplaceAllString(other, "")
	}
}

// addSpan appends a span, merging it with the last one if they touch, since the server requires separate spans.
func addSpan(spans []inference.Span, next inference.Span) []inference.Span {
	if last := len(spans) - 1; last >= 0 && next.Start <= spans[last].End {
		spans[last].End = max(spans[last].End, next.End)
		return spans
	}
	return append(spans, next)
}
