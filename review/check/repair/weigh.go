package repair

import (
	"context"
	"slices"
	"strings"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review/change"
)

const (
	// linesBelow is how much of the code under a repair the model sees when it weighs it.
	linesBelow = 8
	// A candidate is a suspect if its gap and its naturalness add up to more than this.
	leastEvidence = 3
)

// weigh scores the code with and without each candidate's repair, and returns those with enough evidence as suspects.
func (w *windowReview) weigh(ctx context.Context, candidates []candidate) ([]Suspect, error) {
	requests := make([]inference.Continuation, len(candidates))
	for i, c := range candidates {
		_, repaired := w.versions(c)
		compared := w.compared(c)
		compared.To += c.growth()
		requests[i] = inference.Continuation{
			Messages: opening(w.file.path), Text: repaired.text, Spans: []inference.Span{repaired.span(compared)},
		}
	}
	results, err := w.model.score(ctx, "weigh", requests)
	if err != nil {
		return nil, err
	}
	var suspects []Suspect
	for i, c := range candidates {
		suspect := w.suspect(c)
		suspect.Naturalness = sum(results[i].Tokens, requests[i].Spans[0]) - sum(c.reading.tokens, w.code.span(w.compared(c)))
		if suspect.Gap+suspect.Naturalness <= leastEvidence {
			continue
		}
		written, repaired := w.versions(c)
		suspect.Gain, err = w.gain(ctx, written, repaired)
		if err != nil {
			return nil, err
		}
		suspects = append(suspects, suspect)
	}
	return suspects, nil
}

// versions lists the window down to a little below a repair, as it was written and with the repair made.
func (w *windowReview) versions(c candidate) (written, repaired listing) {
	end := min(c.at.To+linesBelow, w.window.shown.To)
	return w.listing(w.file.lines, end), w.listing(c.repaired, end+c.growth())
}

// compared is the lines whose likelihood a repair may change, as far as they were scored.
func (w *windowReview) compared(c candidate) change.Span {
	return change.Span{From: c.at.From, To: min(c.at.To+linesBelow, c.reading.lines.To)}
}

// gain is how far a repair raises the log-odds of Yes when the model is asked whether the code is correct.
func (w *windowReview) gain(ctx context.Context, written, repaired listing) (float64, error) {
	judge := func(code listing) inference.Continuation {
		return inference.Continuation{
			Messages: asking(w.file.path, code, prompt("judge", promptFields{})),
			Text:     "Yes", Spans: []inference.Span{{End: len("Yes")}}, Alternatives: 10,
		}
	}
	results, err := w.model.score(ctx, "judge", []inference.Continuation{judge(written), judge(repaired)})
	if err != nil {
		return 0, err
	}
	return oddsOfYes(results[1].Tokens[0]) - oddsOfYes(results[0].Tokens[0]), nil
}

func oddsOfYes(yes inference.ScoredToken) float64 {
	// If No is not among the alternatives, it is at most as likely as the last of them.
	no := yes.LogProb
	for _, alternative := range yes.Alternatives {
		no = alternative.LogProb
		if alternative.Text == "No" {
			break
		}
	}
	return yes.LogProb - no
}

// suspect converts a candidate into a Suspect. A suggestion needs at least one old line and one new line, so a pure
// insertion or deletion is widened to a neighbouring line, preferably one that the change added.
func (w *windowReview) suspect(c candidate) Suspect {
	at, lines, file := c.at, c.lines, w.file.lines
	if at.Len() == 0 || len(lines) == 0 {
		below := at.To < len(file)
		if at.From > 0 && (!below || !c.reading.adds(change.Span{From: at.To, To: at.To + 1})) {
			at.From--
			lines = slices.Concat(file[at.From:at.From+1], lines)
		} else if below {
			lines = slices.Concat(lines, file[at.To:at.To+1])
			at.To++
		}
	}
	numbered := at.Lines()
	return Suspect{
		Line: numbered.Start, EndLine: numbered.End,
		Old: strings.Join(file[at.From:at.To], "\n"), Replacement: strings.Join(lines, "\n"),
		Tweak: c.tweak, Edits: w.diff.Edits(), Gap: c.gap,
	}
}

func total(tokens []inference.ScoredToken) (logProb float64) {
	for _, token := range tokens {
		logProb += token.LogProb
	}
	return logProb
}

// sum is the log-probability of the tokens that start in a span of complete lines. The line ending that closes the span
// is left out: its token depends on the line after.
func sum(tokens []inference.ScoredToken, span inference.Span) (logProb float64) {
	for _, token := range tokens {
		if token.End > span.Start && token.Start < span.End-1 {
			logProb += token.LogProb
		}
	}
	return logProb
}
