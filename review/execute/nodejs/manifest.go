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
	// These hold those tools' settings, if they are kept here.
	Jest, ESLintConfig json.RawMessage
}

// ParseManifest takes what it can, since projects keep broken manifests as fixtures.
func ParseManifest(text string) (m Manifest) {
	_ = json.Unmarshal([]byte(text), &m)
	return m
}

// ManifestIn reads that of an installed package. It is empty if there is none.
func ManifestIn(folder string) Manifest {
	file := filepath.Join(folder, ManifestName)
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return Manifest{}
	}
	content, _ := os.ReadFile(file)
	return ParseManifest(bom.Decode(content))
}

// Wanted gives the range of versions of each dependency.
func (m Manifest) Wanted() map[string]string {
	all := map[string]string{}
	for _, some := range []map[string]string{m.PeerDependencies, m.OptionalDependencies, m.DevDependencies, m.Dependencies} {
		maps.Copy(all, some)
	}
	return all
}

var simpleRange = regexp.MustCompile(`^([~^]?)(\d+\.\d+\.\d+(?:-[\w.-]+)?)$`)

// IsCurrent reports whether the package that is installed in a folder can be the one that is wanted.
// It is not if it was installed for another commit, as before a change that upgrades it.
func IsCurrent(folder, versions string) bool {
	match := simpleRange.FindStringSubmatch(versions)
	if match == nil {
		return true
	}
	installed, least := "v"+ManifestIn(folder).Version, "v"+match[2]
	// This gives the part of a version that the range fixes.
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

// IsPackageName reports whether a name is one that a node_modules can hold.
func IsPackageName(name string) bool { return packageName.MatchString(name) }

// IsInstalled reports whether a path lies in a node_modules.
func IsInstalled(file string) bool { return strings.Contains("/"+file+"/", "/"+ModulesName+"/") }
