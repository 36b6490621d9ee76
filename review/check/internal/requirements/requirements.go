// Package requirements reads which packages a Python project says that it needs.
package requirements

import (
	"path"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

var (
	manifestPath = regexp.MustCompile(`(^|/)([^/]*requirements[^/]*(/[^/]+)?\.(txt|in|pip)|pyproject\.toml|setup\.(py|cfg)|environment\.ya?ml|` +
		`Pipfile|(Pipfile|poetry|uv|pdm|pixi)\.lock)$`)
	// listed matches a package name at the start of a line, a list item or a string, or after #egg= in a URL.
	listed = regexp.MustCompile(`(?m)(?:^\s*(?:- )?|["']|#egg=|_requires\s*=\s*)([A-Za-z][\w.-]*)`)
	// setupRequirements matches a setup.py or setup.cfg from its first mention of requirements to its end.
	setupRequirements = regexp.MustCompile(`(?is)(_require|\brequire(ment)?s\b|dependencies).*`)
	// locked matches a package in a lock file. The second group is set if uv marks it as the project's own package.
	locked = regexp.MustCompile(`(?m)^\s*(?:name = |name: )"?([\w.-]+)(?:.*\n.*\nsource = \{ (editable|virtual))?|^\s*"([\w.-]+)": \{`)
)

// IsManifest reports whether a file can name required packages.
func IsManifest(file string) bool { return manifestPath.MatchString(file) }

// Names is a set of required packages, each normalised to the spelling that an import would use.
type Names map[string]bool

// Add adds the packages that one manifest names.
// If the manifest is a program, such as setup.py, Add errs towards too many names.
func (n Names) Add(file, text string) {
	switch name := path.Base(file); {
	case name == "pyproject.toml" || name == "Pipfile":
		var document map[string]any
		_ = toml.Unmarshal([]byte(text), &document) // no installer can read a malformed one either
		n.addTables(document, name == "Pipfile")
	case path.Ext(name) == ".lock":
		for _, match := range locked.FindAllStringSubmatch(text, -1) {
			if isOwn := match[2] != ""; !isOwn {
				n[asImported(match[1]+match[3])] = true
			}
		}
	case name == "setup.py" || name == "setup.cfg":
		n.addListed(setupRequirements.FindString(text))
	default:
		n.addListed(text)
	}
}

func (n Names) addListed(text string) {
	for _, match := range listed.FindAllStringSubmatch(text, -1) {
		n[asImported(match[1])] = true
	}
}

// addTables adds the keys and list items nested under a TOML key such as "dependencies".
func (n Names) addTables(value any, isRequirements bool) {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			if isRequirements {
				n[asImported(key)] = true
			}
			n.addTables(inner, isRequirements || strings.Contains(key, "dependenc"))
		}
	case []any:
		for _, item := range value {
			if text, isText := item.(string); isText && isRequirements {
				n.addListed(text)
			}
		}
	}
}

func asImported(name string) string {
	return strings.NewReplacer("-", "_", ".", "_").Replace(strings.ToLower(name))
}

// Provide reports whether one of the packages is named after a top-level module, as PyYAML is after yaml.
func (n Names) Provide(module string) bool {
	module = asImported(module)
	return n[module] || n["py"+module] || n["python_"+module] || n[module+"_python"] || n[module+"_py"]
}
