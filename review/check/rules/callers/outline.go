package callers

// Definitions in Java, Rust and C are taken from the symbols that package parse extracts for the graph.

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
	conditional := conditionalLines(lines)
	var all []definition
	for _, symbol := range read.Symbols {
		if symbol.Line > len(lines) || familyOf(file.path) == "c" && conditional[symbol.Line-1] {
			continue
		}
		if isOffered(file.path, symbol, lines) {
			all = append(all, definition{owner: symbol.Owner, name: symbol.Name, line: symbol.Line})
		}
	}
	return all
}

// isOffered reports whether other files can call the symbol in every build, and would break without it.
func isOffered(file string, symbol parse.Symbol, lines []string) bool {
	start := strings.TrimSpace(lines[symbol.Line-1])
	above := strings.Join(lines[max(symbol.Line-3, 0):symbol.Line], "\n")
	switch familyOf(file) {
	case "c":
		return symbol.Kind == parse.Function && !strings.HasPrefix(start, "static")
	case "rust":
		// Requiring pub also excludes trait methods, which a default or a derive may replace.
		return strings.HasPrefix(start, "pub") && !strings.Contains(above, "#[cfg")
	default:
		// Skip constructors, since a class without one gets the default, and overrides, since the inherited method
		// remains.
		return symbol.Name != symbol.Owner && !strings.Contains(above, "@Override")
	}
}

// conditionalLines reports, for each line, whether a preprocessor #if is still open at the end of the line.
func conditionalLines(lines []string) []bool {
	conditional := make([]bool, len(lines))
	open := 0
	for i, line := range lines {
		directive, isDirective := strings.CutPrefix(strings.TrimSpace(line), "#")
		directive = strings.TrimSpace(directive)
		switch {
		case isDirective && strings.HasPrefix(directive, "if"):
			open++
		case isDirective && strings.HasPrefix(directive, "endif"):
			open--
		}
		conditional[i] = open > 0
	}
	return conditional
}

// outlineOffer returns the names that a Java, Rust or C file might define, including those from macros and re-exports.
// A file that uses Lombok might define any name.
func outlineOffer(file source) offer {
	read := parse.LanguageOf(file.path).Read(file.text)
	if read.Omitted != "" || strings.Contains(file.text, "import lombok.") {
		return offerOfAnything
	}
	offered := newOffer()
	for _, symbol := range read.Symbols {
		offered.add(anyOwner, symbol.Name)
	}
	// In C a binding is a prototype, which defines nothing.
	if familyOf(file.path) != "c" {
		for _, binding := range read.Bindings {
			offered.add(anyOwner, binding.Name)
		}
	}
	for _, statement := range indirect.FindAllString(file.text, -1) {
		for _, name := range word.FindAllString(statement, -1) {
			if name == parse.Wildcard {
				return offerOfAnything
			}
			offered.add(anyOwner, name)
		}
	}
	return offered
}

var (
	// indirect matches code that defines a name without being a symbol: a macro definition or call, a function pointer,
	// a constant or a re-export.
	indirect = regexp.MustCompile(`(?m)^\s*#\s*define\s+\w+|^[A-Z_]+\(.*\w|\(\*\w+\)\s*\(|^\w+!\s*[({][^)}]*|` +
		`\bpub(\([\w ]+\))?\s+(use\s[^;]*|(const|static)\s+\w+:)`)
	word = regexp.MustCompile(`\w+|\*$`)
)
