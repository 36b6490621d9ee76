package python

// This file writes the only settings that ty sees. A project's own settings could name an interpreter to run, or any
// folder on the machine.

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/orangu/orangu/internal/bom"
	"github.com/orangu/orangu/review/change"
)

// tySettings is the part of a ty.toml that is written.
type tySettings struct {
	Environment struct {
		Python   string   `toml:"python"`
		Version  version  `toml:"python-version"`
		Platform string   `toml:"python-platform"`
		Root     []string `toml:"root"`
	} `toml:"environment"`
	tyRules
}

// tyFile is the part of a project's settings that is honoured.
type tyFile struct {
	tyRules
	Src struct{ Exclude []string }
}

func (f tyFile) excludes(file string) bool {
	return slices.ContainsFunc(f.Src.Exclude, func(text string) bool {
		// ty's patterns are those of .gitignore, but always start at the top.
		glob, err := change.ParseGlob("/" + strings.TrimPrefix(text, "./"))
		return err == nil && glob.Match(file)
	})
}

// tyRules is the part that is passed on to ty.
type tyRules struct {
	Rules     map[string]string `toml:"rules,omitempty"`
	Overrides []struct {
		Include []string          `toml:"include,omitempty"`
		Exclude []string          `toml:"exclude,omitempty"`
		Rules   map[string]string `toml:"rules,omitempty"`
	} `toml:"overrides,omitempty"`
}

func writeTySettings(files *project, python version) (path string, _ error) {
	prefix, err := writePrefix(files, python)
	if err != nil {
		return "", err
	}
	settings := tySettings{tyRules: projectSettings(files).tyRules}
	settings.Environment.Python, settings.Environment.Version = prefix, python
	settings.Environment.Platform, settings.Environment.Root = "all", files.roots()
	text, err := toml.Marshal(settings)
	if err != nil {
		return "", err
	}
	path = filepath.Join(files.in.Scratch, "ty.toml")
	return path, os.WriteFile(path, text, 0o600)
}

// projectSettings returns the project's settings for ty, which are empty if they are missing or malformed.
func projectSettings(files *project) tyFile {
	var own struct{ Tool struct{ Ty tyFile } }
	var err error
	if text := files.source("ty.toml").text; text != "" {
		err = toml.Unmarshal([]byte(bom.Decode([]byte(text))), &own.Tool.Ty)
	} else {
		err = toml.Unmarshal([]byte(bom.Decode([]byte(files.source("pyproject.toml").text))), &own)
	}
	if err != nil {
		return tyFile{}
	}
	return own.Tool.Ty
}

// writePrefix creates a fake Python installation with no interpreter, and with the project's installed packages if
// there are any. Otherwise ty would use the packages of whichever Python the machine has.
func writePrefix(files *project, python version) (prefix string, _ error) {
	prefix = filepath.Join(files.in.Scratch, "python"+string(python))
	packages := filepath.Join(prefix, "lib", "python"+string(python), "site-packages")
	if err := os.MkdirAll(filepath.Dir(packages), 0o700); err != nil {
		return "", err
	}
	if installed := installedPackages(files); installed != "" {
		return prefix, os.Symlink(installed, packages)
	}
	return prefix, os.Mkdir(packages, 0o700)
}

// installedPackages returns the site-packages folder of the project's virtual environment, or else of the active one, or "".
func installedPackages(files *project) string {
	if files.in.Checkout == "" {
		return ""
	}
	var environments []string
	for _, name := range []string{".venv", "venv", "env"} {
		// Skip an environment that git tracks: the change controls it, and could make any name appear to exist.
		if !files.has(name) && len(files.startingWith(name+"/")) == 0 {
			environments = append(environments, filepath.Join(files.in.Checkout, name))
		}
	}
	if active := os.Getenv("VIRTUAL_ENV"); filepath.IsAbs(active) {
		environments = append(environments, active)
	}
	for _, environment := range environments {
		versions, _ := os.ReadDir(filepath.Join(environment, "lib")) // most of these do not exist
		for _, next := range slices.Backward(versions) {
			packages := filepath.Join(environment, "lib", next.Name(), "site-packages")
			if _, err := os.Stat(packages); err == nil {
				return packages
			}
		}
	}
	return ""
}
