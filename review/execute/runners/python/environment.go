package python

// This file finds a Python interpreter and its installed packages. It inspects their files instead of running the
// interpreter, because starting it runs code from the installed packages.

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/orangu/orangu/review/execute"
)

// environment is an interpreter with its packages. Its paths are absolute.
type environment struct {
	program, version string
	// installed are the entries of its site-packages folders.
	installed []string
	// visible are the paths that the sandbox may read, and variables are the environment variables that it must set.
	visible, variables []string
}

const virtualSettings = "pyvenv.cfg"

// findEnvironments returns each project's environment, by folder: the nearest virtual environment in the checkout, or
// else the user's.
func findEnvironments(ctx context.Context, head *execute.Workspace, all projects) map[string]*environment {
	users := sync.OnceValue(func() *environment { return usersEnvironment(ctx, head) })
	byFolder, byProgram := map[string]*environment{}, map[string]*environment{}
	for folder := range all {
		program := programInCheckout(head, folder)
		if program == "" {
			byFolder[folder] = users()
			continue
		}
		if byProgram[program] == nil {
			byProgram[program] = environmentOf(program)
		}
		byFolder[folder] = byProgram[program]
	}
	return byFolder
}

func programInCheckout(head *execute.Workspace, folder string) string {
	for ; ; folder = path.Dir(folder) {
		for _, name := range []string{".venv", "venv", "env"} {
			if program := programIn(head.Installed(path.Join(folder, name))); program != "" {
				return program
			}
		}
		if folder == "." {
			return ""
		}
	}
}

// programIn returns the interpreter of an environment, or "".
func programIn(prefix string) string {
	if program := filepath.Join(prefix, "bin", "python"); filepath.IsAbs(prefix) && exists(program) {
		return program
	}
	return ""
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// usersEnvironment returns the activated environment, or else the environment of the interpreter on PATH, or nil.
func usersEnvironment(ctx context.Context, head *execute.Workspace) *environment {
	for _, variable := range []string{"VIRTUAL_ENV", "CONDA_PREFIX"} {
		prefix := os.Getenv(variable)
		if folder, isInside := inCheckout(head, prefix); isInside {
			prefix = head.Installed(folder)
		}
		if program := programIn(prefix); program != "" {
			return environmentOf(program)
		}
	}
	for _, name := range []string{"python3", "python"} {
		program := head.LookUp(name)
		if program == "" {
			continue
		}
		if found := environmentOf(program); found != nil {
			return found
		}
		// The program is a shim, such as pyenv's, so ask it for the real interpreter. With -I and -S, Python loads no
		// package's code.
		if printed, err := execute.Ask(ctx, nil, program, "-I", "-S", "-c", "import sys; print(sys.executable)"); err == nil {
			return environmentOf(strings.TrimSpace(string(printed)))
		}
	}
	return nil
}

// inCheckout converts an absolute path to one relative to the checkout, and reports whether it is inside.
func inCheckout(in *execute.Workspace, name string) (relative string, isInside bool) {
	if in.Checkout == "" || !filepath.IsAbs(name) {
		return "", false
	}
	for _, pair := range [][2]string{{in.Checkout, name}, {resolved(in.Checkout), resolved(name)}} {
		if relative, err := filepath.Rel(pair[0], pair[1]); err == nil && filepath.IsLocal(relative) {
			return relative, true
		}
	}
	return "", false
}

// resolved follows the links in a path, if it can.
func resolved(name string) string {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		return target
	}
	return name
}

func prefixOf(program string) string { return filepath.Dir(filepath.Dir(program)) }

var (
	homeSetting    = regexp.MustCompile(`(?m)^home\s*=\s*(/.*?)\s*$`)
	systemSetting  = regexp.MustCompile(`(?mi)^include-system-site-packages\s*=\s*true`)
	versionedName  = regexp.MustCompile(`^(?:python|pypy)(3\.\d+t?)$`)
	pytestMetadata = regexp.MustCompile(`^pytest-(\d[\w.]*)\.(?:dist|egg)-info$`)
)

// environmentOf returns the environment of an interpreter, or nil if the program is not a Python 3 with a lib folder
// beside it.
func environmentOf(program string) *environment {
	settings, err := os.ReadFile(filepath.Join(prefixOf(program), virtualSettings))
	isVirtual := err == nil
	if !isVirtual {
		program = resolved(program)
	}
	prefix, base := prefixOf(program), basePrefix(program)
	library := libraryIn(prefix, filepath.Base(resolved(program)))
	if library == "" || !isVirtual && !exists(filepath.Join(prefix, "lib", library, "os.py")) {
		return nil
	}
	e := &environment{program: program, version: versionedName.FindStringSubmatch(library)[1], visible: []string{program}}
	e.showPrefix(prefix, library)
	e.showPrefix(base, library)
	e.addPackages(prefix, library)
	if isVirtual && !systemSetting.Match(settings) {
		return e
	}
	if isVirtual {
		e.addPackages(base, library)
	}
	if home, err := os.UserHomeDir(); err == nil {
		own := filepath.Join(home, ".local")
		e.addPackages(own, library)
		e.show(own, filepath.Join("lib", library, "site-packages"))
		e.variables = append(e.variables, "PYTHONUSERBASE="+own)
	}
	return e
}

// basePrefix returns the prefix of the Python installation that has the standard library. A virtual environment links
// to its interpreter or copies it, and may itself have been made from another virtual environment.
func basePrefix(program string) string {
	const maxSteps = 4
	for range maxSteps {
		program = resolved(program)
		settings, _ := os.ReadFile(filepath.Join(prefixOf(program), virtualSettings)) // only a virtual environment has this file
		home := homeSetting.FindSubmatch(settings)
		if home == nil {
			break
		}
		program = filepath.Join(string(home[1]), "python3")
	}
	return prefixOf(program)
}

// libraryIn returns the name of the folder in lib that serves a program, such as "python3.12", or "".
func libraryIn(prefix, program string) (library string) {
	entries, _ := os.ReadDir(filepath.Join(prefix, "lib")) // a shim has no lib folder
	for _, entry := range entries {
		if !entry.IsDir() || !versionedName.MatchString(entry.Name()) {
			continue
		}
		library = entry.Name()
		if library == program {
			break
		}
	}
	return library
}

// show makes the named parts of a prefix visible in the sandbox. The prefix itself is never shown, since pip.conf and
// .condarc are at its top level and may contain tokens.
func (e *environment) show(prefix string, names ...string) {
	for _, name := range names {
		e.visible = append(e.visible, filepath.Join(prefix, name))
	}
}

func (e *environment) showPrefix(prefix, library string) {
	home, _ := os.UserHomeDir() // without a home folder, there is nothing to hide
	switch {
	case resolved(prefix) == resolved(home) || resolved(prefix) == resolved(filepath.Join(home, ".local")):
		// The user's own files are next to Python's here, so show as little as possible.
		e.show(prefix, virtualSettings, filepath.Join("lib", library), filepath.Join("lib", "lib"+library+".so.1.0"))
	case exists(filepath.Join(prefix, virtualSettings)):
		e.show(prefix, virtualSettings, "bin", "lib", "lib64", "include", "share", "src")
	case exists(filepath.Join(prefix, "conda-meta")):
		e.show(prefix, "bin", "lib", "include", "share", "ssl")
	default:
		// "Python" and "Resources" are for macOS framework builds.
		e.show(prefix, "bin", "lib", "lib64", "include", "Python", "Resources")
	}
}

func (e *environment) addPackages(prefix, library string) {
	// The last two are Debian's.
	for _, name := range []string{"lib/" + library + "/site-packages", "local/lib/" + library + "/dist-packages", "lib/python3/dist-packages"} {
		folder := filepath.Join(prefix, name)
		entries, _ := os.ReadDir(folder) // most of these do not exist
		for _, entry := range entries {
			e.installed = append(e.installed, filepath.Join(folder, entry.Name()))
		}
	}
}

func (e *environment) tools(f framework) []string {
	tools := []string{"python " + e.version}
	for _, entry := range e.installed {
		if match := pytestMetadata.FindStringSubmatch(filepath.Base(entry)); match != nil && f == pytest {
			return append(tools, "pytest "+match[1])
		}
	}
	return tools
}

// stamp returns a fingerprint of the installed packages. It changes with each installation, since that rewrites the
// package's metadata.
func (e *environment) stamp() string {
	return stampOf(append(slices.DeleteFunc(slices.Clone(e.installed), func(entry string) bool {
		return !strings.HasSuffix(entry, "-info") && !strings.HasSuffix(entry, ".pth")
	}), e.program))
}

func stampOf(files []string) string {
	var stamp strings.Builder
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			fmt.Fprintf(&stamp, "%q %d %d\n", file, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp.String()
}
