package python

// This file reads what a project's ruff settings turn off or declare. They cannot turn a rule on.

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"

	"github.com/orangu/orangu/internal/bom"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// ruffSettings apply to one folder, and to every folder below it that has no settings of its own.
type ruffSettings struct {
	folder        string
	targetVersion string
	builtins      []string
	ignored       []string
	excluded      []pattern
	ignoredIn     map[pattern][]string
}

// pattern is a glob, relative to the folder of the settings file that contains it.
type pattern struct{ folder, glob string }

// isAbove reports whether a path lies below the pattern's folder.
func (p pattern) isAbove(file string) bool {
	return p.folder == "." || strings.HasPrefix(file, p.folder+"/")
}

// matches tests a file's own name and its path, as ruff does.
func (p pattern) matches(file string) bool {
	glob, isNegated := strings.CutPrefix(p.glob, "!")
	byName := doublestar.MatchUnvalidated(glob, path.Base(file))
	// Ruff's star also crosses folders.
	fullGlob := path.Join(p.folder, glob)
	byPath := doublestar.MatchUnvalidated(fullGlob, file) || doublestar.MatchUnvalidated(strings.Replace(fullGlob, "/*", "/**/*", 1), file)
	return (byName || byPath) != isNegated
}

func (s ruffSettings) excludes(file string) bool {
	for step := file; step != "."; step = path.Dir(step) {
		if slices.ContainsFunc(s.excluded, func(p pattern) bool { return p.isAbove(step) && p.matches(step) }) {
			return true
		}
	}
	return false
}

func (s ruffSettings) ignores(file, code string) bool {
	// "B0" names B006, but "B" does not name BLE001, nor "F" FURB.
	names := func(selector string) bool {
		rest, isPrefix := strings.CutPrefix(code, selector)
		return code != syntaxError && (selector == "ALL" || isPrefix && (selector == "PL" || strings.Trim(rest, "0123456789") == ""))
	}
	for where, selectors := range s.ignoredIn {
		if slices.ContainsFunc(selectors, names) && where.matches(file) {
			return true
		}
	}
	return slices.ContainsFunc(s.ignored, names)
}

// ruffFile is a ruff.toml, or the table for ruff in a pyproject.toml.
type ruffFile struct {
	Extend        string
	TargetVersion string `toml:"target-version"`
	Builtins      []string
	ExtendExclude []string `toml:"extend-exclude"`
	// Older projects have the linter's settings at the top.
	ruffLint
	Lint ruffLint
}

type ruffLint struct {
	Exclude, Ignore      []string
	ExtendIgnore         []string            `toml:"extend-ignore"`
	PerFileIgnores       map[string][]string `toml:"per-file-ignores"`
	ExtendPerFileIgnores map[string][]string `toml:"extend-per-file-ignores"`
}

// ruffFinder reads each folder's settings once.
type ruffFinder struct {
	in       *tool.Workspace
	byFolder map[string]ruffSettings
}

func newRuffFinder(in *tool.Workspace) ruffFinder {
	return ruffFinder{in: in, byFolder: map[string]ruffSettings{}}
}

func (f ruffFinder) settingsFor(file string) ruffSettings { return f.settingsIn(path.Dir(file)) }

func (f ruffFinder) settingsIn(folder string) ruffSettings {
	if known, isKnown := f.byFolder[folder]; isKnown {
		return known
	}
	settings := ruffSettings{folder: folder, ignoredIn: map[pattern][]string{}}
	hasOwn := slices.ContainsFunc([]string{".ruff.toml", "ruff.toml", "pyproject.toml"}, func(name string) bool {
		return f.add(&settings, path.Join(folder, name), nil)
	})
	if !hasOwn && folder != "." {
		settings = f.settingsIn(path.Dir(folder))
	}
	// A package in a larger repository may name its own Python and builtins, and share the rest.
	version, builtins := f.oldestPython(folder), f.flake8Builtins(folder)
	if version != "" || len(builtins) > 0 {
		settings.folder = folder
		settings.targetVersion = cmp.Or(version, settings.targetVersion)
		settings.builtins = slices.Concat(settings.builtins, builtins)
	}
	f.byFolder[folder] = settings
	return settings
}

// add takes in a file and those that it extends, and reports whether it has settings for ruff.
func (f ruffFinder) add(settings *ruffSettings, file string, extendedBy []string) bool {
	own := f.read(file)
	if own == nil || slices.Contains(extendedBy, file) {
		return false
	}
	folder := path.Dir(file)
	if own.Extend != "" {
		f.add(settings, path.Join(folder, own.Extend), append(extendedBy, file))
	}
	if _, isProposed := f.in.OwnSettings[file]; !isProposed && slices.ContainsFunc(knownPythons(), func(v version) bool { return v.forRuff() == own.TargetVersion }) {
		settings.targetVersion = own.TargetVersion
	}
	settings.builtins = append(settings.builtins, own.Builtins...)
	for _, lint := range []ruffLint{own.ruffLint, own.Lint} {
		settings.ignored = slices.Concat(settings.ignored, lint.Ignore, lint.ExtendIgnore)
		for _, glob := range slices.Concat(lint.Exclude, own.ExtendExclude) {
			settings.excluded = append(settings.excluded, pattern{folder, glob})
		}
		for _, table := range []map[string][]string{lint.PerFileIgnores, lint.ExtendPerFileIgnores} {
			for glob, selectors := range table {
				where := pattern{folder, glob}
				settings.ignoredIn[where] = append(settings.ignoredIn[where], selectors...)
			}
		}
	}
	return true
}

// read returns nil for a file that is missing or malformed, so that the defaults apply.
func (f ruffFinder) read(file string) *ruffFile {
	content, err := f.in.Read(file)
	if err != nil {
		return nil
	}
	var project struct{ Tool struct{ Ruff *ruffFile } }
	text := []byte(bom.Decode(content))
	if path.Base(file) == "pyproject.toml" {
		err = toml.Unmarshal(text, &project)
	} else {
		project.Tool.Ruff = &ruffFile{}
		err = toml.Unmarshal(text, project.Tool.Ruff)
	}
	if err != nil {
		return nil
	}
	return project.Tool.Ruff
}

var requiresPython = regexp.MustCompile(`(?m)^requires-python\s*=\s*["'][^"'\n]*?(?:>=|~=|==)\s*(3\.\d+)`)

// oldestPython returns the version that a folder's project says it needs on this side of the change, or "".
func (f ruffFinder) oldestPython(folder string) string {
	file := path.Join(folder, "pyproject.toml")
	content, isProposed := f.in.OwnSettings[file]
	if !isProposed {
		content, _ = f.in.Read(file) // most folders have none
	}
	if match := requiresPython.FindSubmatch(content); match != nil && slices.Contains(knownPythons(), version(match[1])) {
		return version(match[1]).forRuff()
	}
	return ""
}

var (
	flake8Setting = regexp.MustCompile(`(?m)^builtins\s*[=:](.*(?:\n[ \t]+\S.*)*)`)
	identifier    = regexp.MustCompile(`[A-Za-z_]\w*`)
)

// flake8Builtins returns the names that a project which has not moved to ruff declares to be always there.
func (f ruffFinder) flake8Builtins(folder string) (names []string) {
	for _, name := range []string{".flake8", "setup.cfg", "tox.ini"} {
		content, _ := f.in.Read(path.Join(folder, name)) // most folders have none
		if match := flake8Setting.FindStringSubmatch(string(content)); match != nil {
			names = append(names, identifier.FindAllString(match[1], -1)...)
		}
	}
	return names
}
