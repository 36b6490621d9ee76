package shell

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// Outside finds installed programs while ignoring one working tree, where a change could have planted its own. Its
// value is that tree's real path, or "" to ignore nothing.
type Outside string

// Path is the user's PATH without the folders in the working tree, such as an active virtualenv's.
func (o Outside) Path() []string {
	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(folder string) bool {
		return !filepath.IsAbs(folder) || o.contains(folder)
	})
}

// LookUp returns the absolute path of a program on [Outside.Path], or "".
func (o Outside) LookUp(name string) string {
	for _, folder := range o.Path() {
		if program, err := exec.LookPath(filepath.Join(folder, name)); err == nil && !o.contains(program) {
			return program
		}
	}
	return ""
}

// contains reports whether a path lies in the working tree, or leads there through a link.
func (o Outside) contains(name string) bool {
	if o == "" {
		return false
	}
	for step := name; step != filepath.Dir(step); step = filepath.Dir(step) {
		resolved, err := filepath.EvalSymlinks(step)
		if relative, _ := filepath.Rel(string(o), resolved); err == nil && filepath.IsLocal(relative) {
			return true
		}
	}
	return false
}
