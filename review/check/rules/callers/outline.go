package callers

// The definitions of Java, Rust and C are those of the graph's outline.

import (
	"regexp"
	"strings"

	"github.com/orangu/orangu/graph/parse"
)

func outlineDefinitions(file source) []definition {
	read := parse.LanguageOf(file.path).Read(file.text)
	if read.Dialect != "" {
		return nil
	}
	lines := strings.Split(file.text, "\n")
	var all []definition
	for _, symbol := range read.Symbols {
		if symbol.Line <= len(lines) && isOffered(file.path, symbol, lines) {
			all = append(all, definition{owner: symbol.Owner, name: symbol.Name, line: symbol.Line})
		}
	}
	return all
}

// isOffered reports whether other files can always call the symbol, and would miss it.
func isOffered(file string, symbol parse.Symbol, lines []string) bool {
	start := strings.TrimSpace(lines[symbol.Line-1])
	above := strings.Join(lines[max(symbol.Line-3, 0):symbol.Line], "\n")
	switch familyOf(file) {
	case "c":
		return symbol.Kind == parse.Function && !strings.HasPrefix(start, "static") && !isUnderIf(lines[:symbol.Line])
	case "rust":
		// The methods of a trait, which a default or a derive may replace, are never marked pub.
		return strings.HasPrefix(start, "pub") && !strings.Contains(above, "#[cfg")
	default:
		// A class with no constructor has the default one.
		return symbol.Name != symbol.Owner && !strings.Contains(above, "@Override")
	}
}

// isUnderIf reports whether C's preprocessor has a condition open after these lines.
func isUnderIf(lines []string) bool {
	open := 0
	for _, line := range lines {
		directive, isDirective := strings.CutPrefix(strings.TrimSpace(line), "#")
		directive = strings.TrimSpace(directive)
		switch {
		case isDirective && strings.HasPrefix(directive, "if"):
			open++
		case isDirective && strings.HasPrefix(directive, "endif"):
			open--
		}
	}
	return open > 0
}

// outlineMayDefine also takes a macro, a re-export or Lombok for a definition.
func outlineMayDefine(file source) func(definition) bool {
	read := parse.LanguageOf(file.path).Read(file.text)
	if read.Omitted != "" || strings.Contains(file.text, "import lombok.") {
		return anyDefinition
	}
	names := map[string]bool{}
	for _, symbol := range read.Symbols {
		names[symbol.Name] = true
	}
	for _, binding := range read.Bindings {
		names[binding.Name] = names[binding.Name] || familyOf(file.path) != "c" // a prototype defines nothing
	}
	for _, statement := range indirect.FindAllString(file.text, -1) {
		for _, name := range word.FindAllString(statement, -1) {
			names[name] = true
		}
	}
	return func(d definition) bool { return names[d.name] || names[parse.Wildcard] }
}

var (
	// indirect matches what defines a name and is no symbol: a macro or its use, a pointer, a constant or a re-export.
	indirect = regexp.MustCompile(`(?m)^\s*#\s*define\s+\w+|^[A-Z_]+\(.*\w|\(\*\w+\)\s*\(|^\w+!\s*[({][^)}]*|` +
		`\bpub(\([\w ]+\))?\s+(use\s[^;]*|(const|static)\s+\w+:)`)
	word = regexp.MustCompile(`\w+|\*$`)
)
