package desk

// This file adds a model's help to a person's review: answers to their questions, and the last auto review's findings.

import (
	"context"
	"slices"
	"sync"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/ask"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/connect"
	"github.com/orangu/orangu/review/run"
)

// helper is the model that answers questions. It is connected only when the first one is asked.
type helper struct {
	mu    sync.Mutex
	model *connect.Model

	// history contains the answered questions, by the file's path. It has a lock of its own, as connecting may take long.
	historyMu sync.Mutex
	history   map[string][]Exchange
}

// Exchange is a question and its complete answer.
type Exchange = ask.Exchange

// Exchanges returns what has been asked and answered about a file since the desk was opened.
func (d *Desk) Exchanges(path string) []Exchange {
	d.helper.historyMu.Lock()
	defer d.helper.historyMu.Unlock()
	return slices.Clone(d.helper.history[path])
}

func (h *helper) record(path string, exchange Exchange) {
	h.historyMu.Lock()
	defer h.historyMu.Unlock()
	if h.history == nil {
		h.history = map[string][]Exchange{}
	}
	h.history[path] = append(h.history[path], exchange)
}

func (h *helper) open(settings config.Settings) (*connect.Model, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.model != nil {
		return h.model, nil
	}
	var err error
	h.model, err = connect.ForRole(settings, config.RoleAll)
	return h.model, err
}

func (h *helper) close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.model != nil {
		_ = h.model.Close() // Close fails only when saving prompts, which is off here
	}
}

// Ask asks the model a question about a file's change, with the earlier exchanges about that file as context. grow is
// called with the partial reply as it streams.
func (d *Desk) Ask(
	ctx context.Context, diff *change.Diff, question string, grow func(inference.Reply),
) (inference.Reply, error) {
	model, err := d.helper.open(d.project.Settings())
	if err != nil {
		return inference.Reply{}, err
	}
	profile, err := model.Discover(ctx)
	if err != nil {
		return inference.Reply{}, err
	}
	// Mask secrets before the diff is cut to fit the context window, since part of a key cannot be recognised later.
	path := diff.Entry.Path()
	asked := ask.Question{
		Diff: run.Masked(diff), Instructions: d.plan.InstructionsFor(path), Earlier: d.Exchanges(path), Text: question,
	}
	reply, err := model.Stream(ctx, asked.Request(profile.ContextSize), grow)
	if err == nil && reply.Finish == inference.FinishStop {
		d.helper.record(path, Exchange{Question: question, Answer: reply.Content})
	}
	return reply, err
}

// EarlierFindings returns the last auto review's findings in a file, each on the line where its code is now.
// A finding whose line was removed or edited is left out.
func (d *Desk) EarlierFindings(diff *change.Diff) []export.Located {
	file := d.earlierFile(diff.Entry.Path())
	if file == nil {
		return nil
	}
	unchanged := file.Digest == change.DigestOf(diff.Lines)
	var found []export.Located
	for _, finding := range export.FindingsOf(file) {
		if !unchanged {
			moved := lineNow(finding.Finding, diff.Lines) - finding.Line
			finding.Line += moved
			finding.EndLine += moved
		}
		if finding.Stands() && (unchanged || finding.Line > 0) {
			found = append(found, finding)
		}
	}
	return found
}

// HadFindings reports whether a file had findings in the last auto review. It does not read the file.
func (d *Desk) HadFindings(index int) bool {
	file := d.earlierFile(d.items[index].Path())
	return file != nil && len(export.FindingsOf(file)) > 0
}

// earlierFile is a file of the last auto review, or nil.
func (d *Desk) earlierFile(path string) *review.File {
	report, err := d.earlier()
	if err != nil {
		return nil
	}
	at := slices.IndexFunc(report.Files, func(file review.File) bool { return file.Path == path })
	if at < 0 {
		return nil
	}
	return &report.Files[at]
}

// lineNow returns the line that still contains a finding's code, or 0.
func lineNow(finding review.Finding, lines []string) int {
	if finding.Source == nil {
		return 0
	}
	then := PlaceOf(finding.Source.Lines, finding.Line-finding.Source.StartLine+1)
	then.Line = finding.Line
	now := PlaceOf(lines, then.Find(lines))
	if now.text() != then.text() {
		return 0
	}
	return now.Line
}
