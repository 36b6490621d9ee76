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

// isOffered reports whether other files can always call the symbol, and would miss it.
func isOffered(file string, symbol parse.Symbol, lines []string) bool {
	start := strings.TrimSpace(lines[symbol.Line-1])
	above := strings.Join(lines[max(symbol.Line-3, 0):symbol.Line], "\n")
	switch familyOf(file) {
	case "c":
		return symbol.Kind == parse.Function && !strings.HasPrefix(start, "static")
	case "rust":
		// The methods of a trait, which a default or a derive may replace, are never marked pub.
		return strings.HasPrefix(start, "pub") && !strings.Contains(above, "#[cfg")
	default:
		// A class with no constructor has the default one.
		return symbol.Name != symbol.Owner && !strings.Contains(above, "@Override")
	}
}

// conditionalLines says of each line whether C's preprocessor has a condition open after it.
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

// outlineOffer also takes a macro, a re-export or Lombok for a definition.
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
	// indirect matches what defines a name and is no symbol: a macro or its use, a pointer, a constant or a re-export.
	indirect = regexp.MustCompile(`(?m)^\s*#\s*define\s+\w+|^[A-Z_]+\(.*\w|\(\*\w+\)\s*\(|^\w+!\s*[({][^)}]*|` +
		`\bpub(\([\w ]+\))?\s+(use\s[^;]*|(const|static)\s+\w+:)`)
	word = regexp.MustCompile(`\w+|\*$`)
)
