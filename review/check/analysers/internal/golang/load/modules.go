package load

import (
	"cmp"
	"fmt"
	"go/version"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// Module is one go.mod of the project. The files that lie under none share a Module with no Path.
type Module struct {
	Path, Folder string
	// Language is the version of Go that it is written in, as in "go1.24".
	Language string
	// Unreadable says why its files cannot be analysed, if they cannot.
	Unreadable string

	file *modfile.File
	// sources maps the path of each module in this one's build to its folder, or to "" if it is missing.
	sources map[string]string
	// listsAll is set if sources is complete: a build can use no other module.
	listsAll bool
}

// ModuleOf returns the module that a folder of the project belongs to.
func (l *Loader) ModuleOf(folder string) *Module {
	found, isKnown := l.modules[folder]
	switch {
	case isKnown:
	case has(l.Paths, path.Join(folder, "go.mod")):
		found = l.readModule(folder)
	case folder == ".":
		found = &Module{Folder: folder}
	default:
		found = l.ModuleOf(path.Dir(folder))
	}
	l.modules[folder] = found
	return found
}

func (l *Loader) readModule(folder string) *Module {
	name := path.Join(folder, "go.mod")
	file, err := modfile.Parse(name, l.read(name), nil)
	if err != nil || file.Module == nil {
		return &Module{Folder: folder, Unreadable: name + " cannot be read. Run `go mod verify` to see why."}
	}
	// This is what the go command assumes where there is no go line.
	m := &Module{Path: file.Module.Mod.Path, Folder: folder, Language: "go1.16", file: file}
	if file.Go != nil {
		m.Language = version.Lang("go" + file.Go.Version)
	}
	if installed := languageOf(l.Go.Version); installed != "" && version.Compare(m.Language, installed) > 0 {
		m.Unreadable = fmt.Sprintf("%s needs %s, and %s is installed. Install a newer Go.", name, m.Language, installed)
	}
	if linked := languageOf(runtime.Version()); linked != "" && version.Compare(m.Language, linked) > 0 {
		m.Unreadable = fmt.Sprintf("%s needs %s, and this orangu reads only up to %s. Update orangu.", name, m.Language, linked)
	}
	return m
}

// languageOf returns "go1.26" for a release such as "go1.26.2 X:nodwarf5", and "" for a development build.
func languageOf(release string) string {
	number, _, _ := strings.Cut(release, " ")
	return version.Lang(number)
}

// ImportPath returns the path by which a folder of the project is imported. It is "" outside any module.
func (l *Loader) ImportPath(folder string) string {
	m := l.ModuleOf(folder)
	if m.Path == "" {
		return ""
	}
	rest, _ := within(folder, m.Folder)
	return path.Join(m.Path, rest)
}

// IsBuilt reports whether "go build ./..." or "go test ./..." in its module would look at a file.
func (l *Loader) IsBuilt(file string) bool {
	rest, _ := within(file, l.ModuleOf(path.Dir(file)).Folder)
	return !slices.Contains(strings.Split(file, "/"), "testdata") && !slices.ContainsFunc(strings.Split(rest, "/"), isIgnoredByGo)
}

// workspace is a module with those that a go.work joins to it.
type workspace struct {
	// folder is where the vendor folder would be.
	folder  string
	members []*Module
	// replacements are in order of precedence.
	replacements []replacement
	// hasOutsider is set if the go.work uses a module that cannot be read.
	hasOutsider bool
}

// replacement is a replace line, with the folder of the file that has it.
type replacement struct {
	*modfile.Replace
	folder string
}

func (w *workspace) replace(folder string, lines []*modfile.Replace) {
	// A line for one version beats a line for all.
	for _, isForOne := range []bool{true, false} {
		for _, line := range lines {
			if (line.Old.Version != "") == isForOne {
				w.replacements = append(w.replacements, replacement{line, folder})
			}
		}
	}
}

func (l *Loader) workspaceOf(m *Module) workspace {
	for _, folder := range Upward(m.Folder) {
		name := path.Join(folder, "go.work")
		if !has(l.Paths, name) {
			continue
		}
		if joined := l.readWorkspace(name); slices.Contains(joined.members, m) {
			return joined
		}
	}
	return workspace{folder: m.Folder, members: []*Module{m}}
}

func (l *Loader) readWorkspace(name string) workspace {
	joined := workspace{folder: path.Dir(name)}
	file, err := modfile.ParseWork(name, l.read(name), nil)
	if err != nil {
		return joined
	}
	joined.replace(joined.folder, file.Replace)
	for _, use := range file.Use {
		folder, isInside := localFolder(joined.folder, use.Path)
		if isInside && l.ModuleOf(folder).file != nil {
			joined.members = append(joined.members, l.ModuleOf(folder))
		} else {
			joined.hasOutsider = true
		}
	}
	return joined
}

// localFolder resolves a path written in a go.mod or a go.work. A path that leaves the project is never read.
func localFolder(from, written string) (folder string, isInside bool) {
	folder = path.Join(from, written)
	return folder, !path.IsAbs(written) && filepath.IsLocal(folder)
}

// findSources works out where the modules that a build uses are. Since Go 1.17 a go.mod names all of them,
// each at the version that is selected, so there is no need for the go.mod files of dependencies, or for go.sum.
func (l *Loader) findSources(m *Module) {
	m.sources = map[string]string{}
	if m.file == nil {
		return
	}
	joined := l.workspaceOf(m)
	m.listsAll = !joined.hasOutsider && version.Compare(m.Language, "go1.17") >= 0 && !l.ignored.Match(path.Join(m.Folder, "go.work"))
	selected := map[string]string{}
	for _, member := range joined.members {
		joined.replace(member.Folder, member.file.Replace)
		for _, required := range member.file.Require {
			if semver.Compare(required.Mod.Version, selected[required.Mod.Path]) >= 0 {
				selected[required.Mod.Path] = required.Mod.Version
			}
		}
	}
	vendored := l.vendored(joined.folder)
	for name, number := range selected {
		required := module.Version{Path: name, Version: number}
		m.sources[name] = l.sourceOf(required, joined.replacements)
		if _, isOwn := l.Relative(m.sources[name]); !isOwn {
			m.sources[name] = cmp.Or(vendored[required], m.sources[name])
		}
	}
	for _, member := range joined.members {
		m.sources[member.Path] = l.absolute(member.Folder)
	}
}

// sourceOf returns a module's folder in the project or in the module cache, or "".
func (l *Loader) sourceOf(required module.Version, replacements []replacement) string {
	for _, line := range replacements {
		if line.Old.Path != required.Path || line.Old.Version != "" && line.Old.Version != required.Version {
			continue
		}
		if line.New.Version != "" {
			return l.cached(line.New)
		}
		if folder, isInside := localFolder(line.folder, line.New.Path); isInside && has(l.Paths, path.Join(folder, "go.mod")) {
			return l.absolute(folder)
		}
		return ""
	}
	return l.cached(required)
}

func (l *Loader) cached(wanted module.Version) string {
	name, pathErr := module.EscapePath(wanted.Path)
	number, versionErr := module.EscapeVersion(wanted.Version)
	folder := filepath.Join(l.Go.ModuleCache, name+"@"+number)
	if pathErr != nil || versionErr != nil || l.Go.ModuleCache == "" || !isFolder(folder) {
		return ""
	}
	return folder
}

// vendored returns the folders of the modules that the checkout vendors. They are read where they lie,
// since a copy would take longer than the analysis.
func (l *Loader) vendored(folder string) map[module.Version]string {
	list := filepath.Join(l.Checkout, folder, "vendor", "modules.txt")
	if l.Checkout == "" || !l.staysInCheckout(list) {
		return nil
	}
	text, _ := os.ReadFile(list) // without it nothing is vendored
	folders := map[module.Version]string{}
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); len(words) >= 3 && words[0] == "#" && module.CheckImportPath(words[1]) == nil {
			folders[module.Version{Path: words[1], Version: words[2]}] = filepath.Join(filepath.Dir(list), words[1])
		}
	}
	return folders
}

// staysInCheckout reports whether a path exists, and no link takes it out of the working tree.
func (p Project) staysInCheckout(name string) bool {
	top, topErr := filepath.EvalSymlinks(p.Checkout)
	resolved, err := filepath.EvalSymlinks(name)
	_, isInside := within(resolved, top)
	return topErr == nil && err == nil && isInside
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// locate returns the folder of a package that a build of the module imports. If there is none, isUnknown is true for a
// package that no build could find, and false for one that is merely missing on this machine.
func (l *Loader) locate(m *Module, importPath string) (folder string, isUnknown bool) {
	if importPath == "C" || module.CheckImportPath(importPath) != nil {
		return "", false
	}
	if m.sources == nil {
		l.findSources(m)
	}
	if folder := filepath.Join(l.standardLibrary(), importPath); looksStandard(importPath) && hasGoFiles(folder) {
		return folder, false
	}
	isUnknown = m.listsAll
	for _, prefix := range Upward(importPath) {
		source, isUsed := m.sources[prefix]
		if !isUsed {
			continue
		}
		rest, _ := within(importPath, prefix)
		folder := filepath.Join(source, rest)
		if source != "" && hasGoFiles(folder) {
			return folder, false
		}
		own, isOwn := l.Relative(folder)
		// A vendor folder contains only the packages that were in use when it was made.
		if source == "" || isOwn && l.LacksFiles(own) || !isOwn && l.isVendored(folder) {
			isUnknown = false
		}
	}
	return "", isUnknown
}

func (l *Loader) isVendored(folder string) bool {
	rest, isInCheckout := within(folder, l.Checkout)
	_, isCopied := l.Relative(folder)
	return l.Checkout != "" && isInCheckout && !isCopied && slices.Contains(strings.Split(rest, "/"), "vendor")
}

func (l *Loader) standardLibrary() string { return filepath.Join(l.Go.Root, "src") }

func looksStandard(importPath string) bool {
	first, _, _ := strings.Cut(importPath, "/")
	return !strings.Contains(first, ".")
}

func hasGoFiles(folder string) bool {
	entries, _ := os.ReadDir(folder) // a folder that is missing has none
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return strings.HasSuffix(entry.Name(), ".go") })
}
