package tool

import (
	"path"
	"regexp"
	"slices"

	"github.com/orangu/orangu/review/change"
)

// Match picks files by their path and kind. A nil Match picks none.
type Match func(file change.Side) bool

// Has reports whether the file exists and is picked.
func (m Match) Has(file change.Side) bool { return m != nil && file.Exists() && m(file) }

// Named matches the files whose own name fits one of the patterns, such as "*.py", in whatever folder.
func Named(patterns ...string) Match {
	return func(file change.Side) bool {
		name := path.Base(file.Path)
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			fits, _ := path.Match(pattern, name) // a malformed pattern matches nothing, which the tool's tests would reveal
			return fits
		})
	}
}

// Any matches the files that one of these does.
func Any(matches ...Match) Match {
	return func(file change.Side) bool {
		return slices.ContainsFunc(matches, func(match Match) bool { return match.Has(file) })
	}
}

// IsCommand matches the files with no extension that may be scripts. Only their first line says in which language. A
// script committed on Windows is not executable, so any such file in bin/ or scripts/ matches too.
func IsCommand(file change.Side) bool {
	folder := path.Base(path.Dir(file.Path))
	isAmongCommands := file.Kind == change.Regular && (folder == "bin" || folder == "scripts")
	return path.Ext(file.Path) == "" && (file.Kind == change.Executable || isAmongCommands)
}

// RunBy returns a [Tool.Recognises] that takes any file with an extension, and a command whose #! line names
// an interpreter that fits the pattern.
func RunBy(interpreter string) func(file, firstLine string) bool {
	shebang := regexp.MustCompile(`^#!\s*\S*/(?:env\s+(?:-\S+\s+|\w+=\S*\s+)*)?(?:` + interpreter + `)(?:\s|$)`)
	return func(file, firstLine string) bool { return path.Ext(file) != "" || shebang.MatchString(firstLine) }
}

// NothingElse is the value of Tool.Reads for a tool that looks across the files that it serves, and needs no others.
func NothingElse(change.Side) bool { return false }
