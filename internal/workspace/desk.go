package workspace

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

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/auto"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/desk"
)

// Opened is a changed file as it was read.
type Opened struct {
	// Diff is nil if Skip or Err says why.
	Diff   *change.Diff
	Skip   change.Skip
	Err    error
	Digest string
}

// Lines is the file's text after the change.
func (o Opened) Lines() []string {
	if o.Diff == nil {
		return nil
	}
	return o.Diff.Lines
}

// Open reads one of the plan's files. It is safe for concurrent use.
func (p *Plan) Open(index int) Opened {
	entry := p.Items[index].Entry
	before, after, err := p.Source.Load(entry)
	opened := Opened{Err: err, Digest: fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%v %v %d %s%s", entry.New.Kind, entry.New.Exists(), len(before.Data), before.Data, after.Data)))}
	if after.Oversize {
		opened.Digest += entry.New.ID + p.Scope.Head // only its start was read
	}
	if err == nil {
		opened.Diff, opened.Skip, opened.Err = change.Compare(entry, before, after)
	}
	return opened
}

// Desk is a person's review of a plan, which is saved as they go.
type Desk struct {
	*Plan
	desk.Marks
	Person string

	space   *Workspace
	path    string
	lock    *flock.Flock
	started time.Time
	model   func() (*Model, error)
	opened  *Model
	earlier func() (*review.Report, error)
}

// Person is the name under which the user's decisions are recorded.
func (w *Workspace) Person(ctx context.Context) string {
	name := os.Getenv("USER")
	if w.repoErr == nil {
		name = cmp.Or(w.repo.Setting(ctx, "user.name"), name)
	}
	return cmp.Or(name, "the user")
}

// OpenDesk restores what was said about this branch before.
func (w *Workspace) OpenDesk(ctx context.Context, plan *Plan) (*Desk, error) {
	d := &Desk{Plan: plan, Marks: desk.Marks{Version: desk.Version}, Person: w.Person(ctx), space: w, started: time.Now()}
	d.path = w.Store().Path(fmt.Sprintf("marks-%.8x.json", sha256.Sum256([]byte(plan.Scope.Branch))))
	d.lock = flock.New(d.path + ".lock")
	if err := os.MkdirAll(filepath.Dir(d.path), 0o700); err != nil {
		return nil, err
	}
	if held, err := d.lock.TryLock(); !held {
		return nil, cmp.Or(err, errors.New("this branch is open in another `orangu review`; close that one first"))
	}
	data, err := os.ReadFile(d.path)
	if err == nil && (json.Unmarshal(data, &d.Marks) != nil || d.Version != desk.Version) {
		err = fmt.Errorf("the saved marks in %s are damaged or from a newer orangu; move that file away to start afresh", d.path)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, errors.Join(err, d.lock.Close())
	}
	for i, item := range plan.Items {
		if renamed := d.Files[item.Old.Path]; renamed != nil && item.Status() == change.Renamed && d.Files[item.Path()] == nil {
			d.Files[item.Path()] = renamed
			delete(d.Files, item.Old.Path)
		}
		if d.Files[item.Path()] != nil {
			d.Took(i, plan.Open(i))
		}
	}
	d.earlier = sync.OnceValues(func() (*review.Report, error) { return w.lastUnchecked(LastAutoReview) })
	d.model = sync.OnceValues(func() (model *Model, err error) {
		d.opened, err = w.OpenModel(config.RoleAll, "")
		return d.opened, err
	})
	return d, nil
}

// Took notes a file as it has just been read.
func (d *Desk) Took(index int, opened Opened) {
	d.Items[index].Skip = cmp.Or(d.Items[index].Skip, opened.Skip)
	if marks := d.Files[d.Items[index].Path()]; marks != nil {
		marks.Follow(opened.Digest, opened.Lines())
	}
}

// Change edits a file's marks as of the content that was shown, and saves them.
func (d *Desk) Change(index int, shown Opened, edit func(*desk.FileMarks)) error {
	marks := d.Of(d.Items[index].Path())
	marks.Follow(shown.Digest, shown.Lines())
	edit(marks)
	return d.Save()
}

// Save writes the marks.
func (d *Desk) Save() error {
	data, err := json.Marshal(d.Marks)
	if err != nil {
		return err
	}
	return store.WritePrivate(d.path, data)
}

// File is an item's review as it stands.
func (d *Desk) File(index int, diff *change.Diff) review.File {
	return cmp.Or(d.Files[d.Items[index].Path()], &desk.FileMarks{}).File(d.Items[index], diff, d.Person)
}

// EarlierFindings gives the last auto review's findings in a file whose lines are still there.
func (d *Desk) EarlierFindings(diff *change.Diff) (found []export.Located) {
	report, err := d.earlier()
	if err != nil {
		return nil
	}
	at := slices.IndexFunc(report.Files, func(file review.File) bool { return file.Path == diff.Entry.Path() })
	if at < 0 {
		return nil
	}
	same := report.Files[at].Digest == change.DigestOf(diff.Lines)
	for _, finding := range export.Findings(&review.Report{Files: report.Files[at : at+1]}) {
		if source := finding.Source; !same && source != nil {
			place := desk.PlaceOf(source.Lines, finding.Line-source.StartLine+1)
			place.Line = finding.Line
			finding.Line = place.Find(diff.Lines)
			if desk.PlaceOf(diff.Lines, finding.Line).Around[1] != place.Around[1] {
				continue
			}
		}
		if finding.Stands() && (same || finding.Line > 0) {
			found = append(found, finding)
		}
	}
	return found
}

// Finish reads each file once more, so that no approval outlives an edit, and keeps the report.
func (d *Desk) Finish() *review.Report {
	report := &review.Report{
		Scope: d.Scope, Reviewer: review.Reviewer{Person: d.Person, Blocks: review.DefaultThreshold()}, Overall: review.Overall{Notes: d.Notes},
		Version: d.space.options.Version, StartedAt: d.started.UTC().Truncate(time.Second), Seconds: time.Since(d.started).Round(time.Second).Seconds(),
	}
	for i := range d.Items {
		opened := d.Open(i)
		d.Took(i, opened)
		report.Files = append(report.Files, d.File(i, opened.Diff))
	}
	d.space.warnOn(errors.Join(d.Save(), d.space.Keep(LastReview, report)), "the review was not all saved")
	_ = d.lock.Close() // it ends with the process anyway
	if d.opened != nil {
		_ = d.opened.Close() // it saves no prompts
	}
	return report
}

// Ask puts a question about a file's change to the model, which is connected only now.
func (d *Desk) Ask(ctx context.Context, diff *change.Diff, question string, grow func(inference.Reply)) (inference.Reply, error) {
	model, err := d.model()
	if err != nil {
		return inference.Reply{}, err
	}
	profile, err := model.Discover(ctx)
	if err != nil {
		return inference.Reply{}, err
	}
	return model.Stream(ctx, auto.Question(diff, question, profile.ContextSize), grow)
}
