package related

import (
	"context"
	"iter"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review/change"
)

const (
	// MaxFiles is how many files of one change get related code.
	MaxFiles = 300
	// Each of them has up to maxCandidates other files parsed, and all together up to maxParsedBytes.
	maxCandidates  = 16
	maxParsedBytes = 4 << 20
)

// Finder knows the code around one change. It is safe for concurrent use, and a nil one finds nothing.
type Finder struct {
	project graph.Source
	// templates are searched only when a model asks for a name's uses. paths holds the other files.
	paths, templates []string
	masker           secrets.Masker

	needs map[string]*needs
	// candidates holds the other files to look in for each changed one, the likeliest first.
	candidates map[string][]string
	scan       *scan
	relatives  *graph.Relatives
	sources    map[string]*source
	// definers lists the sources that define each name.
	definers map[string][]*source

	mu     sync.Mutex
	masked map[string][]string
}

// Open looks through a project, which is as the change leaves it, on behalf of the changed files.
func Open(
	ctx context.Context, project graph.Source, changed iter.Seq[*change.Diff], masker secrets.Masker,
) (*Finder, error) {
	f := &Finder{
		project: project, masker: masker, needs: map[string]*needs{}, candidates: map[string][]string{},
		masked: map[string][]string{},
	}
	entries, err := project.List(ctx)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if parse.IsTemplate(entry.Path) {
			f.templates = append(f.templates, entry.Path)
		} else {
			f.paths = append(f.paths, entry.Path)
		}
	}
	slices.Sort(f.paths)
	for diff := range changed {
		if n := needsOf(diff); n != nil {
			f.needs[n.path] = n
		}
		if len(f.needs) == MaxFiles {
			break
		}
	}
	if err := f.findCandidates(ctx); err != nil {
		return nil, err
	}
	index, err := f.indexOf(ctx, f.worthParsing())
	if err != nil {
		return nil, err
	}
	var altered []string
	for _, n := range f.needs {
		altered = append(altered, slices.Concat(n.changed, n.lost, n.vanished)...)
	}
	f.relatives, f.sources = graph.Build(index).Relatives(), sourcesOf(index, altered...)
	f.definers = map[string][]*source{}
	for _, name := range slices.Sorted(maps.Keys(f.sources)) {
		for defined := range f.sources[name].names {
			f.definers[defined] = append(f.definers[defined], f.sources[name])
		}
	}
	return f, nil
}

func (f *Finder) findCandidates(ctx context.Context) (err error) {
	var words []string
	spoken := map[string]bool{}
	for _, n := range f.needs {
		words, spoken[n.family] = append(words, n.sought()...), true
	}
	paths := slices.DeleteFunc(slices.Clone(f.paths), func(file string) bool { return !spoken[familyOf(file)] })
	f.scan, err = scanFor(ctx, f.project, nearestFirst(paths, slices.Collect(maps.Keys(f.needs))), words)
	if err != nil {
		return err
	}
	testsOf := map[string][]string{}
	for _, file := range paths {
		if testpath.IsTest(file) {
			testsOf[testedStem(file)] = append(testsOf[testedStem(file)], file)
		}
	}
	for _, n := range f.needs {
		likely := f.scan.candidates(n)
		tests := nearestFirst(testsOf[strings.ToLower(stemOf(n.path))], []string{n.path})
		chosen := slices.Concat(tests[:min(len(tests), 1)], likely[:min(len(likely), maxCandidates)])
		f.candidates[n.path] = slices.DeleteFunc(distinct(chosen), func(file string) bool { return file == n.path })
	}
	return nil
}

var testAffix = regexp.MustCompile(`^test[_-]|[_-](test|spec)s?$|(Tests?|Spec|IT)$`)

// testedStem gives, in lower case, the stem of the file that a test is named after.
func testedStem(test string) string {
	return strings.ToLower(testAffix.ReplaceAllString(stemOf(test), ""))
}

// worthParsing has the changed files take turns, so that each gets its likeliest candidates.
func (f *Finder) worthParsing() []string {
	changed := slices.Sorted(maps.Keys(f.needs))
	chosen := map[string]bool{}
	for _, file := range f.paths {
		// A go.mod says what an import means.
		if f.needs[file] != nil || path.Base(file) == "go.mod" {
			chosen[file] = true
		}
	}
	size := 0
	for rank := range maxCandidates + 1 {
		for _, name := range changed {
			if rank >= len(f.candidates[name]) {
				continue
			}
			file := f.candidates[name][rank]
			if !chosen[file] && size+f.scan.sizes[file] <= maxParsedBytes {
				chosen[file], size = true, size+f.scan.sizes[file]
			}
		}
	}
	return slices.Collect(maps.Keys(chosen))
}

// someFiles is a part of a project.
type someFiles struct {
	graph.Source
	paths []string
}

func (s someFiles) List(context.Context) ([]graph.Entry, error) {
	entries := make([]graph.Entry, len(s.paths))
	for i, file := range s.paths {
		entries[i].Path = file
	}
	return entries, nil
}

func (f *Finder) indexOf(ctx context.Context, paths []string) (*graph.Index, error) {
	return graph.Update(ctx, graph.Options{Source: someFiles{f.project, paths}, Details: graph.Links})
}

// sourcesOf takes the names whose uses will be asked for.
func sourcesOf(index *graph.Index, names ...string) map[string]*source {
	sought := map[string]bool{}
	for _, name := range names {
		sought[name] = true
	}
	sources := map[string]*source{}
	for _, file := range index.Files {
		if file.Omitted != "" || parse.LanguageOf(file.Path) == nil {
			continue
		}
		text, _ := index.Source.Text(file.Path) // a file that has gone meanwhile shows as empty
		lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
		sources[file.Path] = newSource(file.Path, lines, file.Symbols, sought)
	}
	return sources
}

// maskedLines masks a file whole, since half of a key cannot be told from other text.
func (f *Finder) maskedLines(of *source) []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.masked[of.path]) != len(of.lines) {
		f.masked[of.path], _ = f.masker.Lines(of.path, of.lines)
	}
	return f.masked[of.path]
}
