package python

// This file finds what a module may load by scanning its text, which is much quicker than parsing. Mistaking a comment
// or a string for an import only makes more tests run.

import (
	"path"
	"slices"
	"strings"
)

// references are what one module may load. A module's name has slashes in place of dots.
type references struct {
	// names are imported modules, or members of modules. A relative import is resolved to a path from the repository's
	// root.
	names []string
	// words are the strings that could be a module's dotted name or a file's path.
	words []string
	// loadsByName is set if the module imports modules by computed names. startsPrograms is set if it may run any
	// script, as through subprocess.
	loadsByName, startsPrograms bool
}

func referencesOf(file, text string) references {
	found := references{words: dottedStrings(text)}
	parts := found.splitAtImports(text)
	for i := 1; i < len(parts); i++ {
		found.addStatement(file, statementStart(parts[i-1]), importList(parts[i]))
	}
	found.loadsByName = found.loadsByName || slices.Contains(found.names, "pkgutil") || strings.Contains(text, "entry_points(")
	found.startsPrograms = slices.Contains(found.names, "subprocess") || slices.Contains(found.names, "runpy")
	return found
}

// splitAtImports splits the text at each "import" keyword. It also sets loadsByName if it sees import_module( or
// __import__(.
func (r *references) splitAtImports(text string) (parts []string) {
	const keyword = "import"
	start := 0
	for end := 0; ; {
		at := strings.Index(text[end:], keyword)
		if at < 0 {
			return append(parts, text[start:])
		}
		at += end
		end = at + len(keyword)
		switch after := text[end:]; {
		case strings.HasPrefix(after, "_module(") || strings.HasPrefix(after, "__("):
			r.loadsByName = true
		case (at == 0 || !isInName(text[at-1])) && after != "" && !isInName(after[0]):
			parts, start = append(parts, text[start:at]), end
		}
	}
}

// statementStart returns the last statement in a text.
func statementStart(text string) string {
	start := strings.LastIndexAny(text, "\n;:")
	for start > 0 && strings.HasSuffix(strings.TrimSuffix(text[:start], "\r"), `\`) {
		start = strings.LastIndexAny(text[:start], "\n;:")
	}
	return text[start+1:]
}

func isSeparator(r rune) bool { return r <= ' ' || r == ',' || r == '(' || r == ')' || r == '\\' }

// importList returns the words from the start of a text to the end of that statement, without comments.
func importList(text string) (words []string) {
	isInBrackets := strings.HasPrefix(strings.TrimLeft(text, " \t"), "(")
	for line := range strings.Lines(text) {
		code, _, _ := strings.Cut(line, "#")
		code, _, hasNext := strings.Cut(code, ";")
		words = slices.AppendSeq(words, strings.FieldsFuncSeq(code, isSeparator))
		if goesOn := isInBrackets && !strings.Contains(code, ")") || strings.HasSuffix(strings.TrimSpace(code), `\`); hasNext || !goesOn {
			break
		}
	}
	return words
}

// addStatement records one import statement, given the text before the keyword "import" and the words after it.
func (r *references) addStatement(file, start string, words []string) {
	start = strings.TrimLeft(start, " \t>") // skip a doctest's ">>>" prompt
	prefix := ""
	if from, hasFrom := strings.CutPrefix(start, "from"); hasFrom {
		module := moduleName(file, strings.TrimFunc(from, isSeparator))
		r.names, prefix = append(r.names, module), strings.TrimPrefix(module+"/", "./")
	} else if start != "" {
		return
	}
	for i, word := range words {
		if word != "as" && (i == 0 || words[i-1] != "as") {
			r.names = append(r.names, prefix+slashed(word))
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

// dottedStrings returns strings such as "shop.price", "shop.price:net" and "data/prices.csv", up to any colon.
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

func isInName(b byte) bool {
	return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || b == '_' || b >= 0x80
}

func isInPath(b byte) bool { return isInName(b) || b == '.' || b == '/' || b == '-' }
