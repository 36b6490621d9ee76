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
	index *graph.Index
	whole *check.Change
	// paths is sorted, and also has the files that the index lacks.
	paths []string
	// files holds those that git tracks.
	files map[string]change.Side
	// imports also knows the files that the change has removed, if they had definitions.
	imports *imports.Resolver
	// changed holds the entry of each changed file, by its path after the change.
	changed map[string]change.Entry
}

func openProject(ctx context.Context, whole *check.Change, losses []*loss) (*project, error) {
	index, err := whole.Index(ctx, graph.Links)
	if err != nil {
		return nil, err
	}
	layout := index.Layout()
	if whole.Paths != nil {
		if layout.Paths, err = whole.Paths(ctx); err != nil {
			return nil, err
		}
	}
	for _, lost := range losses {
		if lost.before.path != lost.after.path {
			layout.Removed = append(layout.Removed, lost.before.path)
		}
	}
	p := &project{
		index: index, whole: whole, paths: layout.Paths, imports: imports.NewResolver(layout), changed: map[string]change.Entry{},
	}
	if whole.Files != nil {
		if p.files, err = whole.Files(ctx); err != nil {
			return nil, err
		}
	}
	for _, item := range whole.Items {
		p.changed[item.New.Path] = item.Entry
	}
	return p, nil
}

// importers lists the files of a family that certainly import a module, or a Go package's folder, which passes the test.
func (p *project) importers(family string, isWanted func(module string) bool) []string {
	var files []string
	for _, file := range p.index.Files {
		names := func(name string) bool { return isWanted(p.imports.FindCertain(file.Path, name)) }
		takesModule := func(statement parse.Import) bool {
			// In Python, the name that is taken from a package may be a module.
			mayBeModule := family == "python" && statement.Member != ""
			return names(statement.Path) || mayBeModule && names(statement.Path+"/"+statement.Member)
		}
		if familyOf(file.Path) == family && slices.ContainsFunc(file.Imports, takesModule) {
			files = append(files, file.Path)
		}
	}
	return files
}

// changes reports whether the change has a file whose path passes the test.
func (p *project) changes(test func(file string) bool) bool {
	return slices.ContainsFunc(p.whole.Items, func(item change.Item) bool { return test(item.Path()) })
}

// addsAny reports whether the change brings any of these lines, with their endings, into a file that has them.
func (p *project) addsAny(file string, lines []string) bool {
	entry, isChanged := p.changed[file]
	if !isChanged || len(lines) == 0 {
		return false
	}
	before, _, _ := p.whole.Diffs.Texts(entry) // what cannot be read had no line
	former := map[string]bool{}
	for line := range strings.Lines(before) {
		former[strings.TrimRight(line, "\r\n")] = true
	}
	return slices.ContainsFunc(lines, func(line string) bool { return !former[strings.TrimRight(line, "\r\n")] })
}

// read fails for a file that policy leaves out, or that the index could not take in.
func (p *project) read(file string) (source, bool) {
	indexed := p.index.File(file)
	if indexed == nil || indexed.Omitted != "" {
		return source{}, false
	}
	text, omitted := p.index.Source.Text(file)
	return source{file, text}, omitted == ""
}

// setting reads a file that is no code, and so is not in the index. It gives "" if there is none, or it cannot be read.
func (p *project) setting(file string) string {
	side, exists := p.files[file]
	if !exists {
		return ""
	}
	_, content, _ := p.whole.Source.Load(change.Entry{New: side})
	return change.Decode(content.Data)
}

// user reads a file that may use what was lost. It also fails for a generated one, which is not the author's to fix.
func (p *project) user(file string) (source, bool) {
	user, ok := p.read(file)
	return user, ok && !p.index.File(file).Generated
}
