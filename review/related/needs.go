package related

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/review/change"
)

// shortestName is the minimum length of a name. Shorter words are mostly keywords and local variables.
const shortestName = 3

// maxNames limits each list of names, and so limits the work for a large new file.
const maxNames = 200

// needs lists the names in one changed file that are worth searching for in other files.
type needs struct {
	path, family string
	// touched are the changed lines, as numbered after the change.
	touched []int
	// changed names the definitions that contain those lines, and lost names the definitions that the change removes.
	changed, lost []string
	// redeclared is true for a changed definition whose first line, usually its signature, was touched.
	redeclared map[string]bool
	// vanished are the other words that the file no longer has, such as a field or a key.
	vanished []string
	// used are the words of the added lines of code, in order.
	used []string
	// words contains every word of the file after the change, in lower case.
	words map[string]bool
}

// needsOf returns the needs of a changed file, or nil if its language is not supported.
func needsOf(diff *change.Diff) *needs {
	name := diff.Entry.Path()
	language := parse.LanguageOf(name)
	if language == nil {
		return nil
	}
	n := &needs{
		path: name, family: familyOf(name), touched: diff.Touched(), words: map[string]bool{}, redeclared: map[string]bool{},
	}
	after := readSource(name, diff.Lines)
	for _, line := range n.touched {
		if around, found := after.definitionAt(line); found {
			n.changed = append(n.changed, around.usedAs())
			n.redeclared[around.usedAs()] = n.redeclared[around.usedAs()] || line == around.line
		}
	}
	var removed []string
	for _, row := range diff.Rows {
		isCode := row.Op != change.Keep && !notAUse.MatchString(row.Text)
		for word := range wordsIn(row.Text) {
			if row.Op != change.Remove {
				n.words[strings.ToLower(word)] = true
			}
			if isCode && row.Op == change.Add {
				n.used = append(n.used, word)
			} else if isCode {
				removed = append(removed, word)
			}
		}
	}
	if len(removed) > 0 {
		for _, former := range readSource(name, diff.Before()).definitions {
			if !after.defines(former.name) {
				n.lost = append(n.lost, former.name)
			}
		}
	}
	n.changed, n.lost, n.used = firstNames(n.changed), firstNames(n.lost), firstNames(n.used)
	n.vanished = firstNames(slices.DeleteFunc(removed, func(word string) bool {
		return n.words[strings.ToLower(word)] || slices.Contains(n.lost, word)
	}))
	return n
}

func firstNames(names []string) []string {
	names = slices.DeleteFunc(distinct(names), func(name string) bool { return len(name) < shortestName })
	return slices.Clone(names[:min(len(names), maxNames)])
}

// distinct removes repeats, keeping the first occurrence of each name.
func distinct(names []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		isRepeat := seen[name]
		seen[name] = true
		return isRepeat
	})
}

// wordsIn yields each run of letters, digits and underscores that may be a name.
// It works on bytes for speed, since it reads the entire project, and treats every non-ASCII byte as a letter.
func wordsIn(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for end := 0; end <= len(text); end++ {
			if end < len(text) && isWordByte(text[end]) {
				continue
			}
			if end-start >= shortestName && !yield(text[start:end]) {
				return
			}
			start = end + 1
		}
	}
}

func isWordByte(b byte) bool {
	return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || b == '_' || b >= 0x80
}

// families groups the languages whose files call each other.
var families = map[string]string{
	"cpp": "c", "typescript": "javascript", "tsx": "javascript", "kotlin": "java", "scala": "java",
}

// familyOf returns a file's language family, or "" if its language is not supported.
func familyOf(file string) string {
	if path.Base(file) == "go.mod" {
		return "go"
	}
	language := parse.LanguageOf(file)
	if language == nil {
		return ""
	}
	return cmp.Or(families[language.Name], language.Name)
}

// stemOf is a file's name without its extensions.
func stemOf(file string) string {
	stem, _, _ := strings.Cut(path.Base(file), ".")
	return stem
}

// importNames are the words by which other files import this one.
func importNames(file string) []string { return []string{stemOf(file), path.Base(path.Dir(file))} }
