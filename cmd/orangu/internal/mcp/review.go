package mcp

import (
	"context"
	"errors"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/project"
	"github.com/orangu/orangu/review/run"
)

// maxListed bounds each list in a result, since all of it goes into the agent's context.
const maxListed = 100

type reviewArguments struct {
	Paths       []string `json:"paths,omitempty" jsonschema:"only these files or folders"`
	Base        string   `json:"base,omitempty" jsonschema:"the branch or commit to compare with; by default the default branch"`
	Range       string   `json:"range,omitempty" jsonschema:"review commits in place of the working tree, such as HEAD~3..HEAD"`
	Staged      bool     `json:"staged,omitempty" jsonschema:"review the index against HEAD"`
	TrackedOnly bool     `json:"tracked_only,omitempty" jsonschema:"leave out the files that git does not track yet"`
	Categories  []string `json:"categories,omitempty" jsonschema:"only these of code, security, memory, performance, test_suite and documentation"`
}

// selection takes in untracked files, since an agent seldom adds the ones that it writes.
func (a reviewArguments) selection() (git.Selection, error) {
	selection := git.Selection{Paths: a.Paths, Base: a.Base, Range: a.Range, Staged: a.Staged, AllowBehind: true}
	selection.Untracked = !a.TrackedOnly && !a.Staged && a.Range == ""
	var err error
	selection.Categories, err = change.AppendCategories(nil, a.Categories...)
	return selection, err
}

type reviewResult struct {
	State    review.State `json:"state" jsonschema:"passed, failed or incomplete"`
	Verdict  string       `json:"verdict"`
	Reviewed string       `json:"reviewed" jsonschema:"what the review covered"`
	Trust    string       `json:"trust" jsonschema:"what was not examined, and how much a pass by this reviewer means"`
	Findings []finding    `json:"findings" jsonschema:"those that block come first"`
	Files    []file       `json:"files" jsonschema:"those that did not pass come first"`
	Gaps     []string     `json:"gaps,omitempty" jsonschema:"why checks are incomplete, and what to do"`
	Unlisted int          `json:"unlisted,omitempty" jsonschema:"how many more findings and files there are"`
}

type finding struct {
	review.Claim
	ID       string            `json:"id"`
	Path     string            `json:"path" jsonschema:"empty for a finding that lies in no file"`
	Category change.Category   `json:"category"`
	Rule     string            `json:"rule,omitempty"`
	Blocking bool              `json:"blocking"`
	Related  []review.Location `json:"related,omitempty"`
	Fix      []review.Edit     `json:"fix,omitempty"`
	Evidence *review.Evidence  `json:"evidence,omitempty"`
}

type file struct {
	Path       string            `json:"path"`
	State      review.State      `json:"state"`
	Reason     change.Skip       `json:"reason,omitempty" jsonschema:"why it is skipped"`
	Unexamined []change.Category `json:"unexamined,omitempty" jsonschema:"the categories that nothing could check in it"`
}

func (t *tools) review(ctx context.Context, arguments reviewArguments, tell *progress) (reviewResult, error) {
	selection, err := arguments.selection()
	if err != nil {
		return reviewResult{}, err
	}
	release := t.takeModel(tell)
	defer release()
	options := project.ReviewOptions{RunOptions: project.RunOptions{Command: "mcp", Observe: countFiles(tell.counter("Reviewing files"))}, Run: t.run}
	report, err := t.project.Review(ctx, selection, options)
	if err != nil {
		return reviewResult{}, err
	}
	// To an agent that has just written code, an empty change means that it has asked about the wrong one.
	if len(report.Files) == 0 {
		return reviewResult{}, errors.New("there is no change to review, so nothing was checked; " +
			"if the work is committed on the default branch, give a range such as HEAD~1..HEAD")
	}
	return resultOf(report), nil
}

func countFiles(tell func(done, total int)) func(run.Event) {
	var done, total int
	return func(event run.Event) {
		switch event := event.(type) {
		case run.Planned:
			total = len(event.Files)
		case run.FileEnded:
			done++
			tell(done, total)
		}
	}
}

func resultOf(report *review.Report) reviewResult {
	result := reviewResult{
		State: report.State(), Verdict: export.Verdict(report), Reviewed: export.Scope(report.Scope),
		Trust: export.Coverage(report), Findings: []finding{}, Files: []file{},
	}
	for _, found := range export.Findings(report) {
		if found.Stands() {
			result.Findings = append(result.Findings, finding{
				Claim: found.Claim, ID: found.ID(), Path: found.File.Path,
				Category: found.Category, Rule: found.Rule, Blocking: found.Blocks(),
				Related: found.Related, Fix: found.Fix, Evidence: found.Evidence,
			})
		}
	}
	for _, each := range export.Files(report) {
		result.Files = append(result.Files, file{Path: each.Path, State: each.State(), Reason: each.Skip, Unexamined: each.Unexamined})
	}
	for _, cause := range export.Causes(report) {
		result.Gaps = append(result.Gaps, cause.String())
	}
	result.Unlisted = cut(&result.Findings, maxListed) + cut(&result.Files, maxListed)
	return result
}

// cut shortens a list to a limit, and gives how many it has dropped.
func cut[Item any](list *[]Item, limit int) (dropped int) {
	dropped = max(len(*list)-limit, 0)
	*list = (*list)[:len(*list)-dropped]
	return dropped
}
