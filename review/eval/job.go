package eval

import (
	"context"
	"slices"
	"strconv"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/policy"
	"github.com/orangu/orangu/review/run"
)

// Job returns the job that reviews the case. The case's files are the entire project.
func (c Case) Job(under policy.Policy) run.Job {
	all := c.files()
	entireChange := check.Change{
		Intent: change.Intent{Title: c.Title, Description: c.Description},
		Items:  all.items(under),
		Source: all,
		Code:   func(context.Context, func(string) bool) (graph.Source, error) { return all, nil },
		Files:  func(context.Context) (map[string]change.Side, error) { return all.sides(), nil },
		Index: func(ctx context.Context, details graph.Detail) (*graph.Index, error) {
			return graph.Update(ctx, graph.Options{Source: all, Details: details})
		},
	}
	return run.Job{Change: entireChange, Policy: under}
}

// firstFiles returns one job that reviews the first file of every case, in order.
func firstFiles(cases []Case, under policy.Policy) run.Job {
	var all files
	for _, c := range cases {
		all = append(all, c.files()[0])
	}
	return run.Job{Change: check.Change{Items: all.items(under), Source: all}, Policy: under}
}

// files is a case without its labels. A review gets only this and the intent, so that no label can reach the model.
type files []File

func (c Case) files() files { return append(files{{c.Path, c.Before, c.After}}, c.Files...) }

func (f files) items(under policy.Policy) (items []change.Item) {
	for i, file := range f {
		if file.isChanged() {
			items = append(items, under.Rules().Plan([]change.Entry{file.entry(i)})...)
		}
	}
	return items
}

func (f files) sides() map[string]change.Side {
	sides := map[string]change.Side{}
	for i, file := range f {
		sides[file.Path] = file.entry(i).New
	}
	return sides
}

func (f files) Load(entry change.Entry) (before, after change.Content, err error) {
	index, err := strconv.Atoi(entry.New.ID)
	before, after = f[index].sides()
	return before, after, err
}

func (f files) List(context.Context) (entries []graph.Entry, _ error) {
	for _, file := range f {
		if graph.Indexed(file.Path) {
			entries = append(entries, graph.Entry{Path: file.Path})
		}
	}
	return entries, nil
}

func (f files) Text(path string) (string, parse.Omission) {
	at := slices.IndexFunc(f, func(file File) bool { return file.Path == path })
	if at < 0 {
		return "", parse.Unreadable
	}
	return f[at].After, ""
}

func (f File) isChanged() bool { return f.Before == nil || *f.Before != f.After }

func (f File) entry(index int) change.Entry {
	entry := change.Entry{New: change.Side{Path: f.Path, Kind: change.Regular, ID: strconv.Itoa(index)}}
	if f.Before != nil {
		entry.Old = entry.New
	}
	return entry
}

func (f File) sides() (before, after change.Content) {
	if f.Before != nil {
		before.Data = []byte(*f.Before)
	}
	return before, change.Content{Data: []byte(f.After)}
}
