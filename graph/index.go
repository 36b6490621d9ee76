// Package graph indexes a project's source, and links its symbols by their calls and imports.
//
// [Update] brings an [Index] up to date from a [Source], such as a [Folder], and has package parse read only the
// files that have changed. A [Detail] names a part that only some uses need.
//
// [Build] resolves the index's calls (resolve.go) and, with package imports, its imports into a [Graph]. A call that could mean
// several symbols is left out rather than guessed. Through [Relatives], the graph gives the code in other files that
// bears on a change. [Around] gives a symbol's callers or callees, with the possible ones that could not be resolved.
//
// Packages duplicates and search work from the index, and package page draws the graph.
package graph

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/orangu/orangu/graph/imports"
	"github.com/orangu/orangu/graph/parse"
)

// Entry is a file that a Source has.
type Entry struct {
	Path string
	// Stamp changes whenever the content does. It is "" if that cannot be promised.
	Stamp string
}

// Source is a project's files. It must be safe for concurrent use.
type Source interface {
	List(ctx context.Context) ([]Entry, error)
	// Text gives a file's content, or why it cannot.
	Text(path string) (string, parse.Omission)
}

// File is one indexed file.
type File struct {
	Entry
	Digest [16]byte
	parse.File
}

// Language is nil for a manifest, such as a go.mod, and for a file that no grammar reads.
func (f *File) Language() *parse.Language {
	if f.Dialect != "" {
		return parse.LanguageOf(f.Dialect)
	}
	return parse.LanguageIn(f.Path)
}

// Indexed reports whether a file of this name belongs in every index: a grammar reads all of it, or it is a manifest.
// A [Folder] also lists the other files that [parse.IsSource] or [parse.IsTemplate] names.
func Indexed(file string) bool { return parse.LanguageOf(file) != nil || imports.IsManifest(file) }

// isOnlyTemplate leaves out a component, whose scripts are indexed.
func isOnlyTemplate(file string) bool { return parse.IsTemplate(file) && !parse.IsSource(file) }

// Detail is a part of the index that only some uses need, and the others need not read.
type Detail int

// The details.
const (
	Shapes Detail = 1 << iota
	Links
	Mentions
)

// Options say how to bring an index up to date.
type Options struct {
	Source Source
	// Dir keeps the index between runs. With none, every file is parsed.
	Dir     string
	Details Detail
	// Progress, when set, is called from any goroutine as files are looked at.
	Progress func(done, total int)
}

// Index is a project's files, by path.
type Index struct {
	Files  []*File
	Source Source
	// Templates lists, in order, the files that are only searched for a name, when one is asked for.
	Templates []string
	// Parsed counts the files that were parsed in this update.
	Parsed int
	// Unsaved is why the index was not kept for the next run, if it was not.
	Unsaved error
}

// Update indexes the source, and parses only what has changed.
func Update(ctx context.Context, options Options) (*Index, error) {
	entries, err := options.Source.List(ctx)
	if err != nil {
		return nil, err
	}
	index := &Index{Source: options.Source}
	for _, entry := range entries {
		if parse.IsTemplate(entry.Path) {
			index.Templates = append(index.Templates, entry.Path)
		}
	}
	slices.Sort(index.Templates)
	entries = slices.DeleteFunc(slices.Clone(entries), func(entry Entry) bool { return isOnlyTemplate(entry.Path) })
	var buckets [bucketCount]bucket
	for _, entry := range entries {
		own := &buckets[bucketOf(entry.Path)]
		own.entries = append(own.entries, entry)
	}
	var done atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range buckets {
		group.Go(func() error {
			return buckets[i].update(ctx, options, i, func() {
				if options.Progress != nil {
					options.Progress(int(done.Add(1)), len(entries))
				}
			})
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, bucket := range buckets {
		index.Files, index.Parsed, index.Unsaved = append(index.Files, bucket.files...), index.Parsed+bucket.parsed, cmp.Or(index.Unsaved, bucket.unsaved)
	}
	slices.SortFunc(index.Files, func(a, b *File) int { return cmp.Compare(a.Path, b.Path) })
	return index, nil
}

// refresh gives the file as it is now. The stored one may be nil.
func refresh(source Source, entry Entry, stored *File) (file *File, parsed bool) {
	if stored.matches(entry) {
		return stored, false
	}
	text, omitted := source.Text(entry.Path)
	sum := sha256.Sum256([]byte(text))
	file = &File{Entry: entry, Digest: [16]byte(sum[:16])}
	switch {
	case omitted != "":
		file.Omitted = omitted
	case stored != nil && stored.Omitted == "" && stored.Digest == file.Digest:
		file.File = stored.File
	case imports.IsManifest(entry.Path):
		file.Links, file.Omitted = imports.ReadManifest(entry.Path, text)
	default:
		file.File, parsed = parse.ReadFile(entry.Path, text), true
	}
	return file, parsed
}

// matches also has a file that could not be read tried again.
func (f *File) matches(entry Entry) bool {
	return f != nil && entry.Stamp != "" && f.Stamp == entry.Stamp && f.Omitted != parse.Unreadable
}

// File finds a file, or gives nil.
func (x *Index) File(path string) *File {
	if at, ok := slices.BinarySearchFunc(x.Files, path, func(f *File, path string) int { return cmp.Compare(f.Path, path) }); ok {
		return x.Files[at]
	}
	return nil
}

// Layout gives what package imports needs of an index that holds its Links.
func (x *Index) Layout() imports.Layout {
	layout := imports.Layout{Manifests: map[string]parse.Links{}}
	for _, file := range x.Files {
		layout.Paths = append(layout.Paths, file.Path)
		if imports.IsManifest(file.Path) {
			layout.Manifests[file.Path] = file.Links
		}
	}
	return layout
}

// Omitted is a file that was left out.
type Omitted struct {
	Path   string         `json:"path"`
	Reason parse.Omission `json:"reason"`
}

// Coverage counts the source files that were read, and lists the others.
func (x *Index) Coverage() (read int, omitted []Omitted) {
	omitted = []Omitted{}
	for _, file := range x.Files {
		if file.Omitted != "" {
			omitted = append(omitted, Omitted{file.Path, file.Omitted})
		} else if file.Language() != nil {
			read++
		}
	}
	return read, omitted
}

var errDamaged = errors.New("the index is damaged")
