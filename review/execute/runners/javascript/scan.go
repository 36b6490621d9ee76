package javascript

// This file finds a script's imports by searching for keywords. That is many times quicker than parsing, and errs
// towards finding extra imports, as in comments.

import (
	"slices"
	"strings"
)

// imported is what a script loads.
type imported struct {
	names []string
	// isOpen is set if the script may also load files that its text does not name, as with a computed import.
	isOpen bool
}

// keywords are the texts that precede a module's name. Mock calls count, since they load or replace the module.
var keywords = []string{"from", "import", "require", "Actual", ".mock", ".doMock", "require.resolve", "new URL"}

// openModules run code, or find it, by a path that no import shows.
var openModules = []string{"child_process", "worker_threads", "execa", "tinyexec", "cross-spawn"}

func scan(text string) (found imported) {
	for _, keyword := range keywords {
		for rest := text; ; {
			_, after, isThere := strings.Cut(rest, keyword)
			if !isThere {
				break
			}
			rest = after
			name, isCall := nameAtStartOf(rest)
			switch {
			case keyword == "from" && isCall, keyword == "new URL" && !strings.HasPrefix(name, "."):
			case name != "":
				found.names = append(found.names, name)
				found.isOpen = found.isOpen || slices.Contains(openModules, strings.TrimPrefix(name, "node:"))
			case isCall && (keyword == "import" || keyword == "require"):
				found.isOpen = true
			}
		}
	}
	found.isOpen = found.isOpen || strings.Contains(text, "import.meta.glob")
	return found
}

// nameAtStartOf reads the string literal that follows a keyword, either directly or as a call's first argument. name is
// "" if there is none.
func nameAtStartOf(text string) (name string, isCall bool) {
	const spaces, longestName = " \t\r\n", 512
	text, isCall = strings.CutPrefix(strings.TrimLeft(text, spaces), "(")
	text = strings.TrimLeft(text, spaces)
	if text == "" || !strings.ContainsAny(text[:1], "'\"`") || text[0] == '`' && !isCall {
		return "", isCall
	}
	name, after, isClosed := strings.Cut(text[1:min(len(text), longestName)], text[:1])
	if !isClosed || strings.ContainsAny(name, "\n{ ") || strings.HasPrefix(strings.TrimLeft(after, spaces), "+") {
		return "", isCall
	}
	// Vite takes options after the name, as in "./logo.svg?raw".
	name, _, _ = strings.Cut(name, "?")
	return name, isCall
}
