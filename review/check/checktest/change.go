package checktest

import (
	"context"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/execute"
)

const (
	beforeFolder = "before/"
	afterFolder  = "after/"
	renamedName  = "renamed"
	wantName     = "want"
)

// Change returns the change that an archive describes, planned under the default policy.
func Change(archive *txtar.Archive) check.Change { return projectOf(archive).Change(change.Rules{}) }

func projectOf(archive *txtar.Archive) Project {
	project := Project{Before: map[string]string{}, After: map[string]string{}, Renamed: map[string]string{}}
	for _, file := range archive.Files {
		text := string(file.Data)
		if path, ok := strings.CutPrefix(file.Name, beforeFolder); ok {
			project.Before[path] = text
		} else if path, ok := strings.CutPrefix(file.Name, afterFolder); ok {
			project.After[path] = text
		} else if file.Name == renamedName {
			for line := range strings.Lines(text) {
				from, to, _ := strings.Cut(strings.TrimSpace(line), " ")
				project.Renamed[from] = to
			}
		} else if file.Name != wantName {
			project.Before[file.Name], project.After[file.Name] = text, text
		}
	}
	return project
}

// Project contains the text of each file by its path, before a change and after it.
type Project struct {
	Before, After map[string]string
	// Renamed maps the old path of each renamed file to its new path.
	Renamed map[string]string
}

// Change returns the change from Before to After, planned under the given rules.
func (p Project) Change(rules change.Rules) check.Change {
	paths := slices.Concat(slices.Collect(maps.Keys(p.Before)), slices.Collect(maps.Keys(p.After)))
	slices.Sort(paths)
	renamedTo := slices.Collect(maps.Values(p.Renamed))
	var entries []change.Entry
	for _, path := range slices.Compact(paths) {
		entry := change.Entry{Old: sideOf(p.Before, path), New: sideOf(p.After, path)}
		switch to := p.Renamed[path]; {
		case to != "":
			entries = append(entries, change.Entry{Old: entry.Old, New: sideOf(p.After, to)})
		case slices.Contains(renamedTo, path):
		case entry.Old != entry.New || p.Before[path] != p.After[path]:
			entries = append(entries, entry)
		}
	}
	return check.Change{
		Scope:  review.Scope{Mode: review.ModeBranch, Base: "before", BaseRef: "before", Head: "after"},
		Items:  rules.Plan(entries),
		Source: p,
		Base:   execute.Texts(p.Before),
		Head:   execute.Texts(p.After),
		Diffs:  change.NewDiffs(p),
		Index: func(ctx context.Context, details graph.Detail) (*graph.Index, error) {
			return graph.Update(ctx, graph.Options{Source: texts(p.After), Details: details})
		},
		Code: func(_ context.Context, leaveOut func(string) bool) (graph.Source, error) {
			kept := maps.Clone(p.After)
			maps.DeleteFunc(kept, func(path, _ string) bool { return leaveOut(path) })
			return texts(kept), nil
		},
		Files: func(context.Context) (map[string]change.Side, error) {
			sides := map[string]change.Side{}
			for path := range p.After {
				sides[path] = sideOf(p.After, path)
			}
			return sides, nil
		},
		Paths: func(context.Context) ([]string, error) { return slices.Sorted(maps.Keys(p.After)), nil },
	}
}

func sideOf(files map[string]string, path string) change.Side {
	if _, exists := files[path]; !exists {
		return change.Side{}
	}
	return change.Side{Path: path, Kind: change.Regular}
}

// Load implements [change.Source].
func (p Project) Load(entry change.Entry) (before, after change.Content, err error) {
	before.Data = []byte(p.Before[entry.Old.Path])
	after.Data = []byte(p.After[entry.New.Path])
	return before, after, nil
}

// texts is a [graph.Source] in memory.
type texts map[string]string

func (t texts) List(context.Context) ([]graph.Entry, error) {
	var entries []graph.Entry
	for path := range t {
		if graph.Indexed(path) {
			entries = append(entries, graph.Entry{Path: path})
		}
	}
	return entries, nil
}

func (t texts) Text(path string) (string, parse.Omission) { return t[path], "" }
