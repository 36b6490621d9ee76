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
	// line is numbered as before the change.
	line int
}

// wholeModule is the name of the definition that stands for a file itself, which an import needs even if it takes no name.
const wholeModule = "(module)"

func (d definition) fullName() string { return parse.Symbol{Owner: d.owner, Name: d.name}.FullName() }

// source is one version of a file.
type source struct{ path, text string }

// language is what the checker knows of one language.
type language struct {
	// home is the same for files between which a definition can move without its users changing.
	home func(file string) string
	// definitions lists those that the file surely gives to others.
	definitions func(file source) []definition
	// offers gives what the file may define.
	offers func(file source) offer
	// search is given all the losses of its family. It is nil for a language in which no use is certain.
	search func(head *project, losses []*loss) search
	// isModule, when set, reports whether imports name the file itself.
	isModule func(file string) bool
}

// languageOf gives nil for a file that is not checked.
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

// familyOf gives "" for a file that no grammar reads.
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

// places gives, for each line before the change, the line that stands there afterwards. A deleted file has none.
func (l *loss) places(diffs *change.Diffs) map[int]int {
	diff, _, _ := diffs.Of(l.item.Entry) // with no diff, the claim is on the whole file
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

// findLosses reads only the changed files.
func findLosses(ctx context.Context, whole *check.Change) ([]*loss, error) {
	files := make([]*loss, len(whole.Items))
	parallel.Each(len(files), runtime.GOMAXPROCS(0), func(i int) {
		if ctx.Err() == nil {
			files[i] = compare(whole.Diffs, whole.Items[i])
		}
		// Most files lose nothing, and all of them are in memory at once.
		if files[i] != nil && len(files[i].definitions) == 0 {
			files[i].before.text = ""
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(file *loss) bool { return file == nil })
	forgiveMoves(files)
	return slices.DeleteFunc(files, func(file *loss) bool { return len(file.definitions) == 0 }), nil
}

// compare gives nil for a file that is not checked. One that cannot be read is left to the driver, which reports it.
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
		file.definitions = append(file.definitions, definition{name: wholeModule})
	}
	// Even a file that never spells a name may define it, as by importing all of another's.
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
