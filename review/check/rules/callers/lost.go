package callers

import (
	"context"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/internal/parallel"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// definition is a name that other files can use.
type definition struct {
	// owner is the type that a method belongs to.
	owner, name string
	// line is the line number before the change.
	line int
}

// moduleItself is the name of a pseudo-definition that represents the file. An import such as `import "./setup"` needs
// the file to exist, although it takes no name from it.
const moduleItself = "(module)"

func (d definition) fullName() string { return parse.Symbol{Owner: d.owner, Name: d.name}.FullName() }

// source is one version of a file.
type source struct{ path, text string }

// language is what the checker knows of one language.
type language struct {
	// home returns a key that is equal for files between which a definition can move without breaking its users. In Go,
	// for example, it is the folder.
	home func(file string) string
	// definitions lists the definitions that the file certainly makes available to other files.
	definitions func(file source) []definition
	// offers returns every name that the file might define.
	offers func(file source) offer
	// search plans the search for uses of all the losses in this language family. It is nil for a language in which no
	// use is certain.
	search func(head *project, losses []*loss) search
	// isModule, when set, reports whether imports name the file itself.
	isModule func(file string) bool
}

// languageOf returns nil for a file that is not checked.
func languageOf(file string) *language {
	grammar := parse.LanguageOf(file)
	if grammar == nil {
		return nil
	}
	switch grammar.Name {
	case "go":
		return &language{home: path.Dir, definitions: goDefinitions, offers: goOffer, search: goSearch}
	case "python":
		return &language{
			home: path.Clean, definitions: pythonDefinitions, offers: pythonOffer, search: pythonSearch, isModule: isPythonModule,
		}
	case "javascript", "typescript", "tsx":
		return &language{
			home: path.Clean, definitions: scriptDefinitions, offers: scriptOffer, search: scriptSearch, isModule: isScriptModule,
		}
	case "java", "rust", "c":
		return &language{home: familyOf, definitions: outlineDefinitions, offers: outlineOffer}
	default:
		return nil
	}
}

// familyOf returns the file's language family, such as "jvm", or "" if no grammar supports the file.
func familyOf(file string) string {
	if grammar := parse.LanguageOf(file); grammar != nil {
		return grammar.Family
	}
	return ""
}

// loss is a changed file, with the definitions that it no longer has.
type loss struct {
	item          change.Item
	language      *language
	before, after source
	definitions   []definition
}

// places maps each line number before the change to the nearest corresponding line after it. It returns nil for a
// deleted file.
func (l *loss) places(diffs *change.Diffs) map[int]int {
	diff, _, _ := diffs.Of(l.item.Entry) // without a diff, the claim has no line
	if diff == nil {
		return nil
	}
	places := map[int]int{}
	next := len(diff.Lines)
	for _, row := range slices.Backward(diff.Rows) {
		if row.New > 0 {
			next = row.New
		}
		places[row.Old] = next
	}
	return places
}

// findLosses returns the changed files that have lost definitions. It reads no other files.
func findLosses(ctx context.Context, reviewed *check.Change) ([]*loss, error) {
	files := make([]*loss, len(reviewed.Items))
	parallel.Each(len(files), runtime.GOMAXPROCS(0), func(i int) {
		if ctx.Err() == nil {
			files[i] = compare(reviewed.Diffs, reviewed.Items[i])
		}
		// Free the old text early: most files lose nothing, and all the files are in memory at once.
		if files[i] != nil && len(files[i].definitions) == 0 {
			files[i].before.text = ""
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(file *loss) bool { return file == nil })
	dropMovedBetweenFiles(files)
	return slices.DeleteFunc(files, func(file *loss) bool { return len(file.definitions) == 0 }), nil
}

// compare finds the definitions that one changed file has lost. It returns nil for a file that is not checked or cannot
// be read; the driver reports unreadable files.
func compare(diffs *change.Diffs, item change.Item) *loss {
	known := languageOf(item.Path())
	isLink := item.Old.Kind == change.Symlink || item.New.Kind == change.Symlink
	if known == nil || item.Skip != "" || item.Whole || isLink {
		return nil
	}
	before, after, isRead := diffs.Texts(item.Entry)
	if !isRead {
		return nil
	}
	file := &loss{
		item: item, language: known,
		before: source{item.Old.Path, before}, after: source{item.New.Path, after},
	}
	if familyOf(item.Old.Path) != familyOf(item.Path()) || parse.IsGenerated(file.before.text) {
		return file
	}
	staysHome := item.New.Exists() && known.home(item.Old.Path) == known.home(item.New.Path)
	if staysHome && !removesLines(file.before.text, file.after.text) {
		return file
	}
	file.definitions = known.definitions(file.before)
	if !staysHome && known.isModule != nil && known.isModule(item.Old.Path) {
		file.definitions = append(file.definitions, definition{name: moduleItself})
	}
	// Ask the new version even if it never mentions the name, since it may define it through a wildcard import.
	if staysHome && len(file.definitions) > 0 {
		file.definitions = slices.DeleteFunc(file.definitions, known.offers(file.after).mayDefine)
	}
	return file
}

func removesLines(before, after string) bool {
	left := map[string]int{}
	for line := range strings.Lines(after) {
		left[line]++
	}
	for line := range strings.Lines(before) {
		if left[line] == 0 {
			return true
		}
		left[line]--
	}
	return false
}
