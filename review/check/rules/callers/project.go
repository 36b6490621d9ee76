package callers

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// project is the code as it is after the change.
type project struct {
	index *graph.Index
	whole *check.Change
	// paths is sorted, and also has the files that the index lacks.
	paths    []string
	byFolder map[string][]string
	// byImportedName lists the files that have a name in an import, as the last of its path or as its member.
	byImportedName map[string][]*graph.File
}

func openProject(ctx context.Context, whole *check.Change) (*project, error) {
	index, err := whole.Index(ctx, graph.Links)
	if err != nil {
		return nil, err
	}
	p := &project{
		index: index, whole: whole, byFolder: map[string][]string{}, byImportedName: map[string][]*graph.File{},
	}
	for _, file := range index.Files {
		p.paths = append(p.paths, file.Path)
		p.noteImports(file)
	}
	if whole.Paths != nil {
		if p.paths, err = whole.Paths(ctx); err != nil {
			return nil, err
		}
	}
	for _, file := range p.paths {
		p.byFolder[path.Dir(file)] = append(p.byFolder[path.Dir(file)], file)
	}
	return p, nil
}

func (p *project) noteImports(file *graph.File) {
	for _, statement := range file.Imports {
		imported := statement.Path
		if strings.HasPrefix(imported, ".") {
			imported = path.Join(path.Dir(file.Path), imported)
		}
		for _, name := range []string{stem(path.Base(imported)), statement.Member} {
			known := p.byImportedName[name]
			if name != "" && (len(known) == 0 || known[len(known)-1] != file) {
				p.byImportedName[name] = append(known, file)
			}
		}
	}
}

// mayImport lists the files that have an import which ends in one of these names. Few of them need mean the same file.
func (p *project) mayImport(names ...string) []string {
	var files []string
	for _, name := range names {
		for _, file := range p.byImportedName[stem(name)] {
			files = append(files, file.Path)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func (p *project) has(file string) bool {
	_, found := slices.BinarySearch(p.paths, file)
	return found
}

// startingWith lists the paths that have this prefix.
func (p *project) startingWith(prefix string) []string {
	from, _ := slices.BinarySearch(p.paths, prefix)
	to := from
	for to < len(p.paths) && strings.HasPrefix(p.paths[to], prefix) {
		to++
	}
	return p.paths[from:to]
}

// changes reports whether the change has a file whose name, without its folder, passes the test.
func (p *project) changes(test func(name string) bool) bool {
	return slices.ContainsFunc(p.whole.Items, func(item change.Item) bool { return test(path.Base(item.Path())) })
}

// adds reports whether the change brings a text into a file that has it.
func (p *project) adds(file, text string) bool {
	at := slices.IndexFunc(p.whole.Items, func(item change.Item) bool { return item.New.Path == file })
	if at < 0 {
		return false
	}
	before, _, err := p.whole.Source.Load(p.whole.Items[at].Entry)
	return err != nil || !strings.Contains(change.Decode(before.Data), text)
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

// users reads those of the files that may use what was lost. A generated one is not the author's to mend.
func (p *project) users(lost *loss, files []string) []source {
	var users []source
	for _, file := range files {
		if file == lost.item.Path() || familyOf(file) != familyOf(lost.before.path) {
			continue
		}
		user, ok := p.read(file)
		if ok && !p.index.File(file).Generated && lost.isMentionedIn(user.text) {
			users = append(users, user)
		}
	}
	return users
}

// stem is a path without its extension.
func stem(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }
