package repair

import (
	"context"
	"slices"
	"strings"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review/change"
)

const (
	// A repair is abandoned if the model's text does not match the file again within these bounds.
	maxRepairLines = 4
	maxLineTokens  = 48
	// Generation is slow, so only a doubt with a larger gap than this may take more than one line to fix.
	leastGapOfLongRepair = 0.5
	// maxReplacedLines is how far below its start a repair may rejoin.
	maxReplacedLines = 6
)

// A repair is an edit that the model proposes.
type repair struct {
	edit
	reading *reading
	// gap is the gap of the doubt that led to the repair. If restores is set, it is the log-probability of all the
	// removed lines minus that of the lines that replaced them.
	gap float64
	// restores is set if it puts back what the change removed.
	restores bool
}

// A draft is a repair that the model is still writing.
type draft struct {
	doubt
	// text is the entire reply so far.
	text string
}

// follow takes the alternative token at each doubt, and lets the model generate one line at a time until it rejoins the
// file, that is, writes one of the file's next lines, and the result parses.
func (w *windowReview) follow(ctx context.Context, doubts []doubt) ([]repair, error) {
	var drafts []draft
	for _, d := range doubts {
		drafts = append(drafts, draft{d, d.reading.reply.text[:d.offset] + d.other.Text})
	}
	var repairs []repair
	for round := 0; round < maxRepairLines && len(drafts) > 0; round++ {
		requests := make([]inference.Continuation, len(drafts))
		for i, d := range drafts {
			requests[i] = inference.Continuation{
				Messages: w.question, Text: d.text, MaxTokens: maxLineTokens, Stop: []string{"\n"},
			}
		}
		results, err := w.model.score(ctx, "follow", requests)
		if err != nil {
			return nil, err
		}
		var open []draft
		for i, d := range drafts {
			d.text += results[i].Generated
			endsLine := strings.Contains(results[i].Generated, "\n")
			if !endsLine && results[i].Finish == inference.FinishStop {
				d.text += "\n" // the model ended its reply
			}
			found, rejoined := w.rejoin(d)
			switch {
			case rejoined:
				repairs = append(repairs, found)
			case endsLine && (round == 0 || d.gap > leastGapOfLongRepair):
				open = append(open, d)
			}
		}
		drafts = open
	}
	return repairs, nil
}

// rejoin looks for a draft's last complete line among the file's next lines, and returns the edit that leads up to it.
func (w *windowReview) rejoin(d draft) (repair, bool) {
	reply := d.reading.reply
	first := max(reply.lineAt(d.offset), reply.first)
	written := strings.Split(d.text[min(reply.offset(first), len(d.text)):], "\n")
	written = written[:len(written)-1] // what follows the last line ending is not a line yet
	for len(written) > 0 && strings.TrimSpace(written[len(written)-1]) == "" {
		written = written[:len(written)-1]
	}
	if len(written) == 0 {
		return repair{}, false
	}
	last := len(written) - 1
	closes := strings.HasPrefix(written[last], reply.fence)
	shown := w.window.shown
	for line := first; line <= min(first+maxReplacedLines, shown.To); line++ {
		meets := closes && line == shown.To || line < len(w.file.lines) && sameLine(written[last], w.file.lines[line])
		if !meets {
			continue
		}
		e := edit{change.Span{From: first, To: line}, slices.Clone(written[:last])}
		if e.parses(w.file, w.file.with(e)) {
			return repair{edit: e, reading: d.reading, gap: d.gap}, true
		}
	}
	return repair{}, false
}
