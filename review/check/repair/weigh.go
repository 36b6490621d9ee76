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

// weigh compares what the model makes of the code with and without each repair.
func (r *reading) weigh(ctx context.Context, candidates []candidate) ([]Suspect, error) {
	requests := make([]inference.Continuation, len(candidates))
	for i, c := range candidates {
		_, repaired := r.versions(c)
		compared := r.compared(c)
		compared.To += c.growth()
		requests[i] = inference.Continuation{
			Messages: opening(r.file.path), Text: repaired.text, Spans: []inference.Span{repaired.span(compared)},
		}
	}
	results, err := r.model.score(ctx, "weigh", requests)
	if err != nil {
		return nil, err
	}
	var suspects []Suspect
	for i, c := range candidates {
		suspect := r.suspect(c)
		suspect.Naturalness = sum(results[i].Tokens, requests[i].Spans[0]) - sum(c.scan.bare, r.code.span(r.compared(c)))
		if suspect.Gap+suspect.Naturalness <= leastEvidence {
			continue
		}
		written, repaired := r.versions(c)
		suspect.Gain, err = r.gain(ctx, written, repaired)
		if err != nil {
			return nil, err
		}
		suspects = append(suspects, suspect)
	}
	return suspects, nil
}

// versions lists the window down to a little below a repair, as it was written and with the repair made.
func (r *reading) versions(c candidate) (written, repaired listing) {
	end := min(c.at.To+linesBelow, r.window.shown.To)
	return r.listing(r.file.lines, end), r.listing(c.repaired, end+c.growth())
}

// compared is the lines whose likelihood a repair may change, as far as the scan scored them.
func (r *reading) compared(c candidate) change.Span {
	return change.Span{From: c.at.From, To: min(c.at.To+linesBelow, c.scan.lines.To)}
}

// gain is how far a repair raises the log-odds of Yes when the model is asked whether the code is correct.
func (r *reading) gain(ctx context.Context, written, repaired listing) (float64, error) {
	judge := func(code listing) inference.Continuation {
		return inference.Continuation{
			Messages: asking(r.file.path, code, prompt("judge", promptFields{})),
			Text:     "Yes", Spans: []inference.Span{{End: len("Yes")}}, Alternatives: 10,
		}
	}
	results, err := r.model.score(ctx, "judge", []inference.Continuation{judge(written), judge(repaired)})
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

// suspect describes a candidate. A suggestion needs a line on each of its sides,
// so an insertion or a deletion takes in a neighbour: an added one if there is any.
func (r *reading) suspect(c candidate) Suspect {
	at, lines, file := c.at, c.lines, r.file.lines
	if at.Len() == 0 || len(lines) == 0 {
		below := at.To < len(file)
		if at.From > 0 && (!below || !c.scan.adds(change.Span{From: at.To, To: at.To + 1})) {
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
		Tweak: c.tweak, Gap: c.gap,
	}
}
