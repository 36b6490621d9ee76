package callers

import (
	"context"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/imports"
	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// project is the code as it is after the change.
type project struct {
	index    *graph.Index
	reviewed *check.Change
	// paths is sorted, and also has the files that the index lacks.
	paths []string
	// files contains the files that git tracks, by path.
	files map[string]change.Side
	// imports also knows the files that the change has removed, if they had definitions.
	imports *imports.Resolver
	// changed maps each changed file's new path to its entry.
	changed map[string]change.Entry
}

func openProject(ctx context.Context, reviewed *check.Change, losses []*loss) (*project, error) {
	index, err := reviewed.Index(ctx, graph.Links)
	if err != nil {
		return nil, err
	}
	layout := index.Layout()
	if reviewed.Paths != nil {
		if layout.Paths, err = reviewed.Paths(ctx); err != nil {
			return nil, err
		}
	}
	for _, lost := range losses {
		if lost.before.path != lost.after.path {
			layout.Removed = append(layout.Removed, lost.before.path)
		}
	}
	p := &project{
		index: index, reviewed: reviewed, paths: layout.Paths, imports: imports.NewResolver(layout), changed: map[string]change.Entry{},
	}
	if reviewed.Files != nil {
		if p.files, err = reviewed.Files(ctx); err != nil {
			return nil, err
		}
	}
	for _, item := range reviewed.Items {
		p.changed[item.New.Path] = item.Entry
	}
	return p, nil
}

// importers lists the files of a language family that certainly import a module for which isWanted is true. In Go, the
// module is a package's folder.
func (p *project) importers(family string, isWanted func(module string) bool) []string {
	var files []string
	for _, file := range p.index.Files {
		names := func(name string) bool { return isWanted(p.imports.FindCertain(file.Path, name)) }
		takesModule := func(statement parse.Import) bool {
			// In Python's "from pkg import name", name may itself be a module.
			mayBeModule := family == "python" && statement.Member != ""
			return names(statement.Path) || mayBeModule && names(statement.Path+"/"+statement.Member)
		}
		if familyOf(file.Path) == family && slices.ContainsFunc(file.Imports, takesModule) {
			files = append(files, file.Path)
		}
	}
	return files
}

// changes reports whether test is true for the path of any changed file.
func (p *project) changes(test func(file string) bool) bool {
	return slices.ContainsFunc(p.reviewed.Items, func(item change.Item) bool { return test(item.Path()) })
}

// addsAny reports whether the change added any of these lines, which come from the file's new version. Line endings are
// ignored.
func (p *project) addsAny(file string, lines []string) bool {
	entry, isChanged := p.changed[file]
	if !isChanged || len(lines) == 0 {
		return false
	}
	before, _, _ := p.reviewed.Diffs.Texts(entry) // an unreadable file counts as empty
	former := map[string]bool{}
	for line := range strings.Lines(before) {
		former[strings.TrimRight(line, "\r\n")] = true
	}
	return slices.ContainsFunc(lines, func(line string) bool { return !former[strings.TrimRight(line, "\r\n")] })
}

// read returns a file's text. It returns false for a file that policy excludes, or that could not be indexed.
func (p *project) read(file string) (source, bool) {
	indexed := p.index.File(file)
	if indexed == nil || indexed.Omitted != "" {
		return source{}, false
	}
	text, omitted := p.index.Source.Text(file)
	return source{file, text}, omitted == ""
}

// setting reads a file that is not code, such as .gitignore, and so is not in the index. It returns "" if the file is
// missing or unreadable.
func (p *project) setting(file string) string {
	side, exists := p.files[file]
	if !exists {
		return ""
	}
	_, content, _ := p.reviewed.Source.Load(change.Entry{New: side})
	return change.Decode(content.Data)
}

// user reads a file that may use a lost definition. Unlike read, it also returns false for a generated file, which the
// author cannot fix by hand.
func (p *project) user(file string) (source, bool) {
	user, ok := p.read(file)
	return user, ok && !p.index.File(file).Generated
}
