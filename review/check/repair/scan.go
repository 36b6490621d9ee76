package repair

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review/change"
)

const (
	// alternatives is how many other tokens are read at each place. The best few are often only layout.
	alternatives = 6
	// A token is doubted if its gap is above leastGap, and the largest maxDoubts of a window are followed.
	leastGap  = -1
	maxDoubts = 3
	// Removed lines are a repair in their own right if their gap is above this.
	leastRestoringGap = -8
)

// A scan is the scores of one passage.
type scan struct {
	passage
	reply listing
	// tokens are those of the reply, and bare those of the window as it was first shown.
	tokens, bare []inference.ScoredToken
}

// A doubt is a place in a reply where the model would sooner have written something else.
type doubt struct {
	scan *scan
	// offset is where the other token would start, in the reply.
	offset int
	other  inference.Alternative
	// gap is the log-probability of the other token less that of the real one.
	gap float64
}

// scan scores every added and removed line of the window as an answer to the
// question. It gives the places to follow, and the removals worth undoing.
func (r *reading) scan(ctx context.Context) ([]doubt, []repair, error) {
	passages := r.window.passages(r.file)
	first := inference.Continuation{Messages: opening(r.file.path), Text: r.code.text}
	for _, p := range passages {
		first.Spans = addSpan(first.Spans, r.code.span(change.Span{From: p.changed().From, To: p.lines.To}))
	}
	requests := []inference.Continuation{first}
	scans := make([]*scan, len(passages))
	for i, p := range passages {
		scans[i] = &scan{passage: p, reply: r.reply(r.file.lines, p.lines)}
		requests = append(requests, inference.Continuation{
			Messages: r.question, Text: scans[i].reply.text, Alternatives: alternatives,
			Spans: []inference.Span{scans[i].reply.span(change.Span{From: p.changed().From, To: p.lines.To})},
		})
	}
	var undoings []repair
	for _, s := range scans {
		for _, p := range s.pieces {
			if len(p.removed) == 0 {
				continue
			}
			undo := edit{p.added, p.removed}
			lead := leadStart(r.file.lines, p.added.From, r.window.shown.From)
			reply := r.reply(undo.apply(r.file.lines[:p.added.To]), change.Span{From: lead, To: undo.result().To})
			undoings = append(undoings, repair{scan: s, edit: undo, restores: p.whole})
			requests = append(requests, inference.Continuation{
				Messages: r.question, Text: reply.text, Spans: []inference.Span{reply.span(undo.result())},
			})
		}
	}
	results, err := r.model.score(ctx, "scan", requests)
	if err != nil {
		return nil, nil, err
	}

	var doubts []doubt
	for i, s := range scans {
		s.bare, s.tokens = results[0].Tokens, results[1+i].Tokens
		doubts = append(doubts, s.doubts(r.file)...)
	}
	var restorations []repair
	for i, undo := range undoings {
		undo.gap = total(results[1+len(scans)+i].Tokens) - sum(undo.scan.tokens, undo.scan.reply.span(undo.at))
		if undo.restores && undo.gap > leastRestoringGap {
			restorations = append(restorations, undo)
		}
	}
	return largest(doubts), restorations, nil
}

// addSpan keeps spans apart, as the server wants them.
func addSpan(spans []inference.Span, next inference.Span) []inference.Span {
	if last := len(spans) - 1; last >= 0 && next.Start <= spans[last].End {
		spans[last].End = max(spans[last].End, next.End)
		return spans
	}
	return append(spans, next)
}

func total(tokens []inference.ScoredToken) (logProb float64) {
	for _, token := range tokens {
		logProb += token.LogProb
	}
	return logProb
}

// sum is the log-probability of the tokens that start in a span of whole lines.
// The line ending that closes the span is left out: its token depends on the line after.
func sum(tokens []inference.ScoredToken, span inference.Span) (logProb float64) {
	for _, token := range tokens {
		if token.End > span.Start && token.Start < span.End-1 {
			logProb += token.LogProb
		}
	}
	return logProb
}

// doubts gives, for each token, the likeliest other one that would change what the code does.
func (s *scan) doubts(file *source) []doubt {
	var found []doubt
	for _, token := range s.tokens {
		// What the token stands for is the first thing in or after it that is not blank.
		rest := strings.TrimLeft(s.reply.text[token.Start:], " \t\n")
		at := len(s.reply.text) - len(rest)
		line := s.reply.lineAt(at)
		// With no lead, the model cannot know where the reply is meant to start.
		if rest == "" || at <= s.reply.starts[0] || line < s.lines.From {
			continue
		}
		column := at - s.reply.offset(line)
		startsLine := strings.TrimSpace(file.lines[line][:column]) == ""
		tokenLine := s.reply.lineAt(token.Start)
		bearsOnChange := s.adds(change.Span{From: tokenLine, To: line + 1}) || startsLine && s.borders(line)
		if !bearsOnChange {
			continue
		}
		written := s.reply.text[token.Start:token.End]
		class := file.classes[file.starts[line]+column]
		for _, other := range token.Alternatives {
			gap := other.LogProb - token.LogProb
			if gap > leastGap && matters(written, other.Text, class) {
				found = append(found, doubt{s, token.Start, other, gap})
				break
			}
		}
	}
	return found
}

var (
	startsComment = regexp.MustCompile("^\\s*(//|/\\*|#|\"\"\"|```|\\.\\.\\.)")
	punctuation   = regexp.MustCompile("[\\s;'\"`]+")
)

// matters reports whether one token in the place of another may be more than
// layout, a comment or wording. It spares the cost of following those that cannot.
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

// largest keeps the doubts with the largest gaps. They come back last in the
// file first, in which order the server can reuse the most of its cache.
func largest(doubts []doubt) []doubt {
	slices.SortStableFunc(doubts, func(a, b doubt) int { return cmp.Compare(b.gap, a.gap) })
	doubts = doubts[:min(len(doubts), maxDoubts)]
	slices.SortStableFunc(doubts, func(a, b doubt) int {
		return cmp.Or(cmp.Compare(b.scan.lines.From, a.scan.lines.From), cmp.Compare(b.offset, a.offset))
	})
	return doubts
}
