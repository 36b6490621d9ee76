package python

import (
	"iter"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/orangu/orangu/internal/ignore"
	"github.com/orangu/orangu/internal/wordsearch"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// project reads and searches the Python files of a workspace, each once.
type project struct {
	in      *tool.Workspace
	sources map[string]*source
	// byWord caches the results of containing.
	byWord     map[string][]*source
	classes    map[string][]class
	plain      map[string]bool
	knownRoots []string
	ignored    ignore.Rules

	// These search the entire project on first use, and cache the result.
	addedBuiltins func() map[string]bool
	extenders     func() []*source
	required      func() required
}

func newProject(in *tool.Workspace) *project {
	p := &project{
		in: in, ignored: ignore.New(in.OwnText),
		sources: map[string]*source{}, byWord: map[string][]*source{}, classes: map[string][]class{}, plain: map[string]bool{},
	}
	p.addedBuiltins, p.extenders, p.required = sync.OnceValue(p.findAddedBuiltins), sync.OnceValue(p.pathExtenders), sync.OnceValue(p.readManifests)
	return p
}

// source returns a file of the copy. Its text is empty if the file is missing.
func (p *project) source(path string) *source {
	if p.sources[path] == nil {
		content, _ := p.in.Read(path)
		p.sources[path] = &source{path: path, text: string(content)}
	}
	return p.sources[path]
}

func (p *project) all() iter.Seq[*source] {
	return func(yield func(*source) bool) {
		for _, file := range p.in.Files {
			if isCode(file) && !yield(p.source(file)) {
				return
			}
		}
	}
}

// isCode reports whether a file of the copy is Python. The only extensionless files that are copied are Python scripts
// and Pipfile.
func isCode(file string) bool {
	return hasPythonName(file) || path.Ext(file) == "" && path.Base(file) != "Pipfile"
}

func hasPythonName(path string) bool {
	return strings.HasSuffix(path, ".py") || strings.HasSuffix(path, ".pyi")
}

// containing returns the files in which a word or a phrase occurs.
func (p *project) containing(word string) []*source {
	files, isKnown := p.byWord[word]
	if isKnown {
		return files
	}
	for file := range p.all() {
		if mentions(file.text, word) {
			files = append(files, file)
		}
	}
	p.byWord[word] = files
	return files
}

// lineMatches reports whether a pattern matches any line that contains word. WORD in the pattern is replaced by word.
func (p *project) lineMatches(word, pattern string) bool {
	expression := regexp.MustCompile(strings.ReplaceAll(pattern, "WORD", regexp.QuoteMeta(word)))
	for _, file := range p.containing(word) {
		for line := range strings.Lines(file.text) {
			if strings.Contains(line, word) && expression.MatchString(strings.TrimSuffix(line, "\n")) {
				return true
			}
		}
	}
	return false
}

func mentions(text, word string) bool { return wordsearch.Contains(text, word, isInWord) }

// occurrences yields the offsets at which a word occurs, other than as part of a longer word.
func occurrences(text, word string) iter.Seq[int] { return wordsearch.Offsets(text, word, isInWord) }

func isInWord(b byte) bool {
	return b == '_' || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || b >= 0x80
}

// words yields every name in a text, those in comments and strings too.
func words(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(text, func(r rune) bool { return r < 0x80 && !isInWord(byte(r)) })
}
