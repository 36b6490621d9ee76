// Package desk is a person's review of a change.
//
// [Marks] are what they have said: a decision and comments for each file, and notes on the whole. Marks outlast
// edits to the code: a comment follows its line, and an approval lapses (marks.go). A [Desk] joins them with a
// planned change, saves them as they are made, and turns them into a report.
// A [Fixer] applies the fixes that the person accepts (fixes.go).
package desk

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/connect"
	"github.com/orangu/orangu/review/project"
)

// Desk is a plan that a person has open. Only Read, EarlierFindings, Ask and Exchanges may be called
// from other goroutines.
type Desk struct {
	project *project.Project
	plan    *project.Plan
	// items are the plan's, with the reasons to skip that only reading a file has shown.
	items   []change.Item
	planned []change.Item
	marks   Marks
	person  string

	path    string
	lock    *flock.Flock
	started time.Time
	earlier func() (*review.Report, error)
	// keep makes a report the last one by a person.
	keep   func(*review.Report) error
	helper helper
}

// Open restores what was said about the plan's branch before. The caller must call Finish.
func Open(ctx context.Context, p *project.Project, plan *project.Plan) (*Desk, error) {
	d := &Desk{project: p, plan: plan, items: plan.Items(), planned: plan.Items(), person: p.Person(ctx), started: time.Now()}
	d.path = p.DataPath(fmt.Sprintf("marks-%.8x.json", sha256.Sum256([]byte(subjectOf(plan)))))
	d.earlier = sync.OnceValues(func() (*review.Report, error) { return p.Last(project.LastAutoReview) })
	if err := d.takeLock(); err != nil {
		return nil, err
	}
	d.keep = p.Begin(project.LastReview)
	if err := d.load(); err != nil {
		return nil, errors.Join(err, d.lock.Close())
	}
	for i, item := range d.items {
		if item.Status() == change.Renamed {
			d.marks.rename(item.Old.Path, item.Path())
		}
		if d.marks.Files[item.Path()] != nil {
			d.Seen(i, plan.Read(i))
		}
	}
	return d, nil
}

// subjectOf names what marks belong to. No branch can have a blank in its name.
func subjectOf(plan *project.Plan) string {
	switch scope := plan.Scope(); {
	case scope.Request != 0:
		return fmt.Sprint("request ", scope.Request)
	case plan.OfCommit():
		return "commits after " + scope.Base
	default:
		return scope.Branch
	}
}

// takeLock keeps two desks from saving over each other's marks.
func (d *Desk) takeLock() error {
	if err := os.MkdirAll(filepath.Dir(d.path), 0o700); err != nil {
		return err
	}
	d.lock = flock.New(d.path + ".lock")
	held, err := d.lock.TryLock()
	if err == nil && !held {
		return errors.New("this branch is open in another `orangu review`; close that one first")
	}
	return err
}

func (d *Desk) load() error {
	d.marks = Marks{Version: Version}
	data, err := os.ReadFile(d.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, &d.marks); err != nil || d.marks.Version != Version {
		return fmt.Errorf("the saved marks in %s are damaged or from a newer orangu; move that file away to start over",
			d.path)
	}
	return nil
}

func (d *Desk) save() error {
	data, err := json.Marshal(d.marks)
	if err != nil {
		return err
	}
	return store.WritePrivate(d.path, data)
}

// Scope says what is reviewed.
func (d *Desk) Scope() review.Scope { return d.plan.Scope() }

// OfCommit reports whether a commit is reviewed, whose files need not be those of the working tree.
func (d *Desk) OfCommit() bool { return d.plan.OfCommit() }

// Len counts the files.
func (d *Desk) Len() int { return len(d.items) }

// Item describes one of the files.
func (d *Desk) Item(index int) change.Item { return d.items[index] }

// Read reads a file as it is now. Pass the result to Seen when it is shown.
func (d *Desk) Read(index int) project.Content { return d.plan.Read(index) }

// Seen brings a file's marks up to date with its content.
func (d *Desk) Seen(index int, content project.Content) {
	item := &d.items[index]
	item.Skip = cmp.Or(d.planned[index].Skip, content.Skip)
	if marks := d.marks.Files[item.Path()]; marks != nil {
		marks.Follow(content.Digest, content.Lines())
	}
}

// Marks gives a copy of what has been said about a file.
func (d *Desk) Marks(index int) *FileMarks {
	marks := d.marks.Files[d.items[index].Path()]
	if marks == nil {
		return &FileMarks{}
	}
	return &FileMarks{Decision: marks.Decision, Digest: marks.Digest, Comments: slices.Clone(marks.Comments)}
}

// marksOn gives a file's marks as of the content that the person was shown, which is all that they can speak of.
func (d *Desk) marksOn(index int, shown project.Content) *FileMarks {
	marks := d.marks.Of(d.items[index].Path())
	marks.Follow(shown.Digest, shown.Lines())
	return marks
}

// Decide approves or rejects a file or, with no decision, unmarks it.
func (d *Desk) Decide(index int, shown project.Content, decision Decision) error {
	d.marksOn(index, shown).Decision = decision
	return d.save()
}

// Comment sets the comment on a line. One with no text removes it.
func (d *Desk) Comment(index int, shown project.Content, line int, category change.Category, text string) error {
	d.marksOn(index, shown).SetComment(Comment{Place: PlaceOf(shown.Lines(), line), Category: category, Text: text})
	return d.save()
}

// Notes are those on the whole change.
func (d *Desk) Notes() []string { return slices.Clone(d.marks.Notes) }

// Note adds a note on the whole change. An empty one removes the last.
func (d *Desk) Note(text string) error {
	if text != "" {
		d.marks.Notes = append(d.marks.Notes, text)
	} else if count := len(d.marks.Notes); count > 0 {
		d.marks.Notes = d.marks.Notes[:count-1]
	}
	return d.save()
}

// State is how a file stands.
func (d *Desk) State(index int) review.State {
	return d.Marks(index).File(d.items[index], nil, d.person).State()
}

// Finish reads each file once more, so that no approval outlives an edit, and keeps the report.
func (d *Desk) Finish() *review.Report {
	report := d.plan.Unreviewed()
	report.ChangeChecks = nil // no rule takes part in a person's review
	report.Reviewer = review.Reviewer{Person: d.person, Blocks: review.DefaultThreshold()}
	keys := connect.Keys(d.project.Settings())
	for _, note := range d.Notes() {
		report.Overall.Notes = append(report.Overall.Notes, secrets.Masker{}.With(keys...).Text(note))
	}
	report.StartedAt = d.started.UTC().Truncate(time.Second)
	report.Seconds = time.Since(d.started).Round(time.Second).Seconds()
	for i := range d.items {
		content := d.Read(i)
		d.Seen(i, content)
		report.Files[i] = d.Marks(i).File(d.items[i], content.Diff, d.person, keys...)
		var findings []*review.Finding
		for _, finding := range report.Files[i].AllFindings() {
			findings = append(findings, finding)
		}
		d.plan.Anchor(context.Background(), d.items[i].Entry, findings)
	}
	err := errors.Join(d.save(), d.keep(report))
	d.project.WarnOn(err, "the review was not all saved")
	_ = d.lock.Close() // it ends with the process anyway
	d.helper.close()
	return report
}
