package python

import "strings"

// version is a Python version, such as "3.12".
type version string

// The range of versions that the pinned tools know, and that projects still run on.
const (
	oldestPython version = "3.8"
	newestPython version = "3.14"
)

func knownPythons() []version {
	return []version{oldestPython, "3.9", "3.10", "3.11", "3.12", "3.13", newestPython}
}

func (v version) forRuff() string { return "py" + strings.ReplaceAll(string(v), ".", "") }
