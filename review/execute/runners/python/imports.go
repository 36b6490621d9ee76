package python

// This file reads what a module may load. It goes by the text, which is much quicker than a parser. What it takes for
// an import in a comment or a string only makes more tests run.

import (
	"path"
	"slices"
	"strings"
)

// references are what one module may load. A module's name has slashes in place of dots.
type references struct {
	// names are those of modules, or of something in one. A relative one is given from the top of the repository.
	names []string
	// words are the strings that could be a module's dotted name or a file's path.
	words []string
	// loadsByName is set if it imports modules whose names it computes, and startsPrograms if it may start any script.
	loadsByName, startsPrograms bool
}

func referencesOf(file, text string) references {
	found := references{words: dottedStrings(text)}
	const keyword = "import"
	for rest := text; ; {
		before, after, isFound := strings.Cut(rest, keyword)
		if !isFound {
			break
		}
		rest = after
		switch {
		case strings.HasPrefix(after, "_module(") || strings.HasPrefix(after, "__("):
			found.loadsByName = true
		case after != "" && strings.IndexByte(" \t(*\\", after[0]) >= 0:
			var list string
			list, rest = cutImportList(after)
			found.addStatement(file, statementStart(before), list)
		}
	}
	found.loadsByName = found.loadsByName || slices.Contains(found.names, "pkgutil") || strings.Contains(text, "entry_points(")
	found.startsPrograms = slices.Contains(found.names, "subprocess") || slices.Contains(found.names, "runpy")
	return found
}

// statementStart gives the words of the last statement in a text.
func statementStart(text string) []string {
	start := strings.LastIndexAny(text, "\n;:")
	for start > 0 && strings.HasSuffix(strings.TrimSuffix(text[:start], "\r"), `\`) {
		start = strings.LastIndexAny(text[:start], "\n;:")
	}
	return strings.FieldsFunc(text[start+1:], isSeparator)
}

func isSeparator(r rune) bool { return r <= ' ' || r == ',' || r == '(' || r == ')' || r == '\\' }

// cutImportList splits the text that follows the keyword "import" at the end of the statement. It drops comments.
func cutImportList(text string) (list, rest string) {
	isInBrackets := strings.HasPrefix(strings.TrimLeft(text, " \t"), "(")
	var joined strings.Builder
	for line := range strings.Lines(text) {
		code, _, _ := strings.Cut(line, "#")
		if statement, _, hasNext := strings.Cut(code, ";"); hasNext {
			return joined.String() + statement, text[len(statement):]
		}
		joined.WriteString(code + " ")
		text = text[len(line):]
		if goesOn := isInBrackets && !strings.Contains(code, ")") || strings.HasSuffix(strings.TrimSpace(code), `\`); !goesOn {
			break
		}
	}
	return joined.String(), text
}

// addStatement takes the words before the keyword "import", and the text after it.
func (r *references) addStatement(file string, start []string, list string) {
	from := ""
	if count := len(start); count >= 2 && start[count-2] == "from" {
		from = moduleName(file, start[count-1])
		r.names = append(r.names, from)
	} else if count > 0 && start[count-1] != ">>>" {
		return
	}
	words := strings.FieldsFunc(list, isSeparator)
	for i, word := range words {
		if word != "as" && (i == 0 || words[i-1] != "as") {
			r.names = append(r.names, path.Join(from, slashed(word)))
		}
	}
}

func moduleName(importer, written string) string {
	name := strings.TrimLeft(written, ".")
	if name == written {
		return slashed(name)
	}
	return path.Join(path.Dir(importer), strings.Repeat("../", len(written)-len(name)-1), slashed(name))
}

func slashed(dotted string) string { return strings.ReplaceAll(dotted, ".", "/") }

// dottedStrings gives strings such as "shop.price", "shop.price:net" and "data/prices.csv", up to any colon.
func dottedStrings(text string) (words []string) {
	for _, quote := range []byte{'"', '\''} {
		for rest := text; ; {
			start := strings.IndexByte(rest, quote)
			if start < 0 {
				break
			}
			rest = rest[start+1:]
			end := 0
			for end < len(rest) && isInPath(rest[end]) {
				end++
			}
			if end < len(rest) && (rest[end] == quote || rest[end] == ':') && strings.Contains(rest[:end], ".") {
				words = append(words, rest[:end])
			}
		}
	}
	return words
}

func isInPath(b byte) bool {
	return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || b == '_' || b == '.' || b == '/' || b == '-' || b >= 0x80
}
