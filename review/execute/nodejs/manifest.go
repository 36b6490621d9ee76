package nodejs

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/orangu/orangu/internal/bom"
)

// The names of a package's manifest, and of the folder of its dependencies.
const (
	ManifestName = "package.json"
	ModulesName  = "node_modules"
)

// Manifest is a package.json.
type Manifest struct {
	Name, Version, Type                                                   string
	Dependencies, DevDependencies, PeerDependencies, OptionalDependencies map[string]string
	Scripts                                                               map[string]string
	// Jest and ESLintConfig are those tools' settings, if package.json contains them.
	Jest, ESLintConfig json.RawMessage
}

// ParseManifest returns whatever it can decode and ignores errors, since projects keep broken manifests as fixtures.
func ParseManifest(text string) (m Manifest) {
	_ = json.Unmarshal([]byte(text), &m)
	return m
}

// ManifestIn reads the package.json in a folder. It returns an empty Manifest if there is none.
func ManifestIn(folder string) Manifest {
	file := filepath.Join(folder, ManifestName)
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return Manifest{}
	}
	content, _ := os.ReadFile(file)
	return ParseManifest(bom.Decode(content))
}

// Wanted returns the range of versions of each dependency.
func (m Manifest) Wanted() map[string]string {
	all := map[string]string{}
	for _, some := range []map[string]string{m.PeerDependencies, m.OptionalDependencies, m.DevDependencies, m.Dependencies} {
		maps.Copy(all, some)
	}
	return all
}

var simpleRange = regexp.MustCompile(`^([~^]?)(\d+\.\d+\.\d+(?:-[\w.-]+)?)$`)

// IsCurrent reports whether the package installed in a folder may satisfy the version range. It is false if the package
// was installed for another commit, as before a change that upgrades it. Only exact, ^ and ~ ranges are checked.
func IsCurrent(folder, versions string) bool {
	match := simpleRange.FindStringSubmatch(versions)
	if match == nil {
		return true
	}
	installed, least := "v"+ManifestIn(folder).Version, "v"+match[2]
	// fixed returns the part of a version that the range does not allow to vary.
	fixed := semver.Canonical
	switch operator := match[1]; {
	case operator == "^" && semver.Major(least) != "v0":
		fixed = semver.Major
	case operator == "~", operator == "^" && semver.MajorMinor(least) != "v0.0":
		fixed = semver.MajorMinor
	}
	return fixed(installed) == fixed(least) && semver.Compare(installed, least) >= 0
}

var packageName = regexp.MustCompile(`^(@[\w][\w.-]*/)?\w[\w.-]*$`)

// IsPackageName reports whether a name is a valid name for a package in node_modules.
func IsPackageName(name string) bool { return packageName.MatchString(name) }

// IsInstalled reports whether a path lies in a node_modules.
func IsInstalled(file string) bool { return strings.Contains("/"+file+"/", "/"+ModulesName+"/") }
