package build

import (
	"cmp"
	"encoding/json"
	"path/filepath"

	"github.com/orangu/orangu/internal/textfile"
)

const maxManifestBytes = 1 << 20

// manifest is what a build needs of package.json.
type manifest struct {
	Scripts                       map[string]string
	Dependencies, DevDependencies map[string]string
}

func (r Request) manifest() (manifest, error) {
	var parsed manifest
	text, err := textfile.Read(filepath.Join(r.Root, "package.json"), maxManifestBytes)
	if err == nil {
		err = json.Unmarshal([]byte(text), &parsed)
	}
	return parsed, err
}

func (r Request) scripts() map[string]string {
	parsed, _ := r.manifest() // the build reports a broken package.json
	return parsed.Scripts
}

// packageManager chooses the package manager by its lock file.
func (r Request) packageManager() string {
	switch {
	case r.has("pnpm-lock.yaml"):
		return "pnpm"
	case r.has("yarn.lock"):
		return "yarn"
	case r.has("bun.lock", "bun.lockb"):
		return "bun"
	}
	return "npm"
}

// node installs the packages if node_modules is missing. It then runs the target's script, or else the "build" script
// if there is one.
func (r Request) node() []Step {
	manager := r.packageManager()
	parsed, err := r.manifest()
	if err != nil {
		return []Step{run(manager, "run", "build")} // the package manager reports what is wrong with package.json
	}
	var steps []Step
	needsPackages := len(parsed.Dependencies)+len(parsed.DevDependencies) > 0
	switch {
	case !needsPackages || r.has("node_modules"):
	case manager == "npm" && r.has("package-lock.json"):
		steps = append(steps, run("npm", "ci"))
	default:
		steps = append(steps, run(manager, "install"))
	}
	if r.Target != "" || parsed.Scripts["build"] != "" {
		steps = append(steps, run(manager, "run", cmp.Or(r.Target, "build")))
	}
	return steps
}
