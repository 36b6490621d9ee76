package python

// This file distinguishes a missing dependency from a fault in the change.

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/execute"
)

var (
	noModule    = regexp.MustCompile(`(?m)^(?:E +)?(?:ModuleNotFoundError|ImportError|\S*python[\d.]*): (?:.*: )?No module named '?([\w.]+)`)
	aboutImport = regexp.MustCompile(`ImportError|ModuleNotFoundError|\binstall`)
	noPlugin    = regexp.MustCompile(`error: unrecognized arguments: \S+|Missing required plugins: .*|Unknown config option: \w+|requires pytest-[\d.]+`)
	// outdated matches errors that a missing or outdated package can cause, but so can a fault in the change. They
	// count only if the change edits the project's dependencies.
	outdated = regexp.MustCompile(`fixture '\w+' not found|async def functions are not natively supported|not found in .markers.|` +
		`cannot import name '\w+' from '[\w.]+' \(\S*-packages/|No package metadata was found`)
)

// missingIn returns a Missing error if a failure's output shows that something is not installed, and otherwise "".
func (l launch) missingIn(output string) execute.Missing {
	if output == "" {
		return ""
	}
	// Code may have coped with a missing module, and then failed for a reason of its own.
	if at := strings.LastIndex(output, "During handling of the above exception"); at >= 0 && !aboutImport.MatchString(output[at:]) {
		output = output[at:]
	}
	if match := noModule.FindStringSubmatch(output); match != nil {
		switch module := match[1]; {
		case module == "pytest":
			return execute.Missing(fmt.Sprintf("pytest is not installed for %s. Install it, as with `pip install pytest`.", l.interpreterName()))
		case !l.isOwn(module):
			return execute.Missing(fmt.Sprintf("The module %s is not installed for %s. %s", module, l.interpreterName(), l.howToInstall()))
		}
	}
	if noPlugin.MatchString(output) || outdated.MatchString(output) && slices.ContainsFunc(l.in.Changed, listsDependencies) {
		return execute.Missing(fmt.Sprintf("A package that the tests need is not installed for %s, or is too old. %s", l.interpreterName(), l.howToInstall()))
	}
	return ""
}

func (l launch) interpreterName() string {
	if relative, isInside := inCheckout(l.in, l.environment.program); isInside {
		return relative
	}
	return "Python " + l.environment.version
}

// isOwn reports whether a module's top-level name belongs to the repository, before or after the change.
func (l launch) isOwn(module string) bool {
	top, _, _ := strings.Cut(module, ".")
	return slices.ContainsFunc(slices.Concat(l.in.Paths, l.in.Changed), func(file string) bool {
		above, _, isNamed := strings.Cut("/"+strings.TrimSuffix(file, ".py")+"/", "/"+top+"/")
		// A match inside a package does not count: shop/yaml.py is not the top-level module yaml.
		return isModule(file) && isNamed && (above == "" || !isPackage(l.in, above[1:]))
	})
}

// installers maps a dependency file to the command that installs from it. Lock files come first, since they are the
// most exact.
var installers = []struct{ file, command string }{
	{"uv.lock", "uv sync --all-extras"},
	{"poetry.lock", "poetry install"},
	{"pdm.lock", "pdm install"},
	{"Pipfile", "pipenv install --dev"},
	{"requirements-dev.txt", "pip install -r requirements-dev.txt"},
	{"requirements.txt", "pip install -r requirements.txt"},
}

// howToInstall returns a sentence that says how to install the project's dependencies. It never suggests installing a
// module by name: the change controls that name, and on PyPI it could belong to an attacker.
func (l launch) howToInstall() string {
	for folder := l.project.folder; ; folder = path.Dir(folder) {
		for _, next := range installers {
			if l.in.Has(path.Join(folder, next.file)) {
				return "Run `" + execute.CommandLine(folder, strings.Fields(next.command)...) + "`."
			}
		}
		if folder == "." {
			break
		}
	}
	if l.project.hasManifest {
		return "Run `" + execute.CommandLine(l.project.folder, "pip", "install", "-e", ".") + "`, with the extras that the tests need."
	}
	return "Install the project's dependencies."
}
