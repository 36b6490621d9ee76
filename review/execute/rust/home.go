package rust

// This file lets Cargo in the sandbox use the dependencies that the user has fetched, without exposing the user's
// tokens.

import (
	"bytes"
	"errors"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/orangu/orangu/internal/bom"
	"github.com/orangu/orangu/review/execute"
)

const lockFile = "Cargo.lock"

// downloads are the parts of Cargo's home that contain fetched crates. They are unpacked afresh in the sandbox, since
// CI keeps only the archives, and some build scripts write beside their source.
var downloads = []string{"registry/index", "registry/cache", "git"}

// sources is the only part of the user's Cargo configuration that the sandbox gets. Cargo needs it to match each
// dependency to its download.
type sources struct {
	Source     map[string]source   `toml:"source,omitempty"`
	Registries map[string]registry `toml:"registries,omitempty"`
}

type source struct {
	ReplaceWith   string `toml:"replace-with,omitempty"`
	Registry      string `toml:"registry,omitempty"`
	LocalRegistry string `toml:"local-registry,omitempty"`
	Directory     string `toml:"directory,omitempty"`
	Git           string `toml:"git,omitempty"`
	Branch        string `toml:"branch,omitempty"`
	Tag           string `toml:"tag,omitempty"`
	Rev           string `toml:"rev,omitempty"`
}

type registry struct {
	Index    string `toml:"index,omitempty"`
	Protocol string `toml:"protocol,omitempty"`
}

// makeHome creates a CARGO_HOME for the sandbox. It returns the user's folders that the new home refers to, which the
// sandbox must be able to read.
func makeHome(home string) (read []string, _ error) {
	users := userFolder("CARGO_HOME", ".cargo")
	if err := os.MkdirAll(filepath.Join(home, "registry"), 0o700); err != nil {
		return nil, err
	}
	for _, name := range downloads {
		folder := filepath.Join(users, name)
		if _, err := os.Stat(folder); err != nil {
			continue
		}
		if err := os.Symlink(folder, filepath.Join(home, name)); err != nil {
			return nil, err
		}
		read = append(read, folder)
	}
	configured, folders := sourcesIn(users)
	config, err := toml.Marshal(configured)
	if err != nil {
		return nil, err
	}
	return append(read, folders...), os.WriteFile(filepath.Join(home, "config.toml"), config, 0o600)
}

// sourcesIn reads the user's configuration, and lists the folders of crates that it names.
func sourcesIn(home string) (configured sources, folders []string) {
	content, err := os.ReadFile(filepath.Join(home, "config"))
	if err != nil {
		content, _ = os.ReadFile(filepath.Join(home, "config.toml")) // most users have neither
	}
	configured.Registries = map[string]registry{}
	_ = toml.Unmarshal([]byte(bom.Decode(content)), &configured) // Cargo itself reports an invalid file
	for _, variable := range os.Environ() {
		name, index, _ := strings.Cut(variable, "=")
		name, isRegistry := strings.CutPrefix(name, "CARGO_REGISTRIES_")
		if name, isIndex := strings.CutSuffix(name, "_INDEX"); isRegistry && isIndex {
			// An underscore in the variable's name may stand for a hyphen, so both names are registered.
			configured.Registries[strings.ToLower(name)] = registry{Index: index}
			configured.Registries[strings.ToLower(strings.ReplaceAll(name, "_", "-"))] = registry{Index: index}
		}
	}
	for name, next := range configured.Registries {
		next.Index = withoutSecrets(next.Index)
		configured.Registries[name] = next
	}
	for name, next := range configured.Source {
		next.Registry, next.Git = withoutSecrets(next.Registry), withoutSecrets(next.Git)
		for _, folder := range []*string{&next.Directory, &next.LocalRegistry} {
			if *folder == "" {
				continue
			}
			if !filepath.IsAbs(*folder) {
				*folder = filepath.Join(filepath.Dir(home), *folder)
			}
			folders = append(folders, *folder)
		}
		configured.Source[name] = next
	}
	return configured, folders
}

// withoutSecrets removes the credentials from a URL. Cargo then treats it as a different source, and reports its crates
// as missing.
func withoutSecrets(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	_, hasPassword := parsed.User.Password()
	if parsed.User == nil || parsed.Scheme == "ssh" && !hasPassword {
		return address
	}
	parsed.User = nil
	return parsed.String()
}

// addUntracked adds two things that git may ignore from the checkout to the workspace: Cargo.lock and a folder of
// vendored crates. It returns the checkout's folders that the sandbox must then be able to read.
func addUntracked(in *execute.Workspace, root string) (read []string, _ error) {
	// Skip a lock file that the change adds. It must not influence a build of the base, since that build is cached.
	if lock := path.Join(root, lockFile); !in.Has(lock) && !slices.Contains(in.Changed, lock) {
		if content := untrackedLock(in, lock); content != nil {
			if err := os.WriteFile(filepath.Join(in.Dir, lock), content, 0o600); err != nil {
				return nil, err
			}
		}
	}
	vendor := in.Installed(path.Join(root, "vendor"))
	if vendor == "" || !containsCrates(vendor) {
		return nil, nil
	}
	err := os.Symlink(vendor, filepath.Join(in.Dir, root, "vendor"))
	if errors.Is(err, os.ErrExist) {
		err = nil
	}
	return []string{vendor}, err
}

// untrackedLock returns the checkout's lock file, or nil unless it is a regular file that starts with Cargo's header.
func untrackedLock(in *execute.Workspace, lock string) []byte {
	content, err := in.ReadCheckout(lock)
	if err != nil || !bytes.HasPrefix(content, []byte("# This file is automatically @generated by Cargo.")) {
		return nil
	}
	return content
}

func containsCrates(folder string) bool {
	entries, _ := os.ReadDir(folder) // an unreadable folder counts as empty
	for _, entry := range entries {
		if _, err := os.Stat(filepath.Join(folder, entry.Name(), ".cargo-checksum.json")); err == nil {
			return true
		}
	}
	return false
}
