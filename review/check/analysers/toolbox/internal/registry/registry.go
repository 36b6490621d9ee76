// Package registry finds where a wheel or an npm tarball can be downloaded: on the mirror that the user has set up for
// pip, uv or npm, or else on the public registry.
//
// pip.go and npm.go read those tools' settings, and index.go reads the list of a project's wheels.
package registry

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"gopkg.in/ini.v1"

	"github.com/orangu/orangu/internal/download"
	"github.com/orangu/orangu/internal/textfile"
)

const maxSettingsBytes = 1 << 20

// Mirror is a registry, public or not, with the user's credentials for it.
type Mirror struct {
	// Setting names the variable or the file that chose the mirror. It is empty for the public registry.
	Setting string

	// base may still contain a token in its path, so only its host may be shown.
	base          *url.URL
	authorization string
}

// newMirror parses a mirror's address, moving any credentials in it to the authorization field.
func newMirror(address, setting string) (Mirror, error) {
	base, err := url.Parse(strings.TrimSpace(address))
	if err != nil || !download.IsHTTP(base) {
		return Mirror{}, fmt.Errorf("the mirror in %s is not an http or https URL", setting)
	}
	mirror := Mirror{Setting: setting, base: base}
	if base.User != nil {
		password, _ := base.User.Password() // a token may come without a password
		mirror.authorization = basic(base.User.Username(), password)
		base.User = nil
	}
	return mirror, nil
}

func basic(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

// Host is the mirror's name, with any port.
func (m Mirror) Host() string { return m.base.Host }

// Authorize returns the client with the mirror's credentials, which it sends to no other server.
func (m Mirror) Authorize(client download.Client) download.Client {
	client.Origin = m.base.String()
	client.Authorization = m.authorization
	return client
}

// Locate returns the address of a project's wheel or tarball.
func (m Mirror) Locate(ctx context.Context, client download.Client, project, file string) (string, error) {
	if !isWheel(file) {
		// npm registries keep to this layout, since lock files rely on it.
		return m.base.JoinPath(project, "-", file).String(), nil
	}
	wheels, err := m.wheels(ctx, client, project)
	if err != nil {
		return "", err
	}
	address, isListed := wheels[file]
	if !isListed {
		return "", fmt.Errorf("%s does not list %s", m.Host(), file)
	}
	return address, nil
}

func isWheel(file string) bool { return strings.HasSuffix(file, ".whl") }

// Settings reads the user's choice of mirrors, from the environment and from the user's and the system's files.
type Settings struct {
	// WorkTree is the absolute path of the repository under review, if any. No file in it is read, even if it is the
	// user's home folder: an .npmrc can send any variable of the environment to a server of its choice.
	WorkTree string
}

// MirrorOf returns the mirror that should have a project's wheel or tarball.
func (s Settings) MirrorOf(project, file string) (Mirror, error) {
	if isWheel(file) {
		return s.pypi()
	}
	return s.npm(project)
}

// read parses an INI file. A file that is missing, unreadable or untrusted is treated as empty.
func (s Settings) read(path string, options ini.LoadOptions) (*ini.File, error) {
	// A relative path would start from the current folder, which is usually the repository.
	if !filepath.IsAbs(path) || s.isInWorkTree(path) {
		return ini.Empty(), nil
	}
	text, _ := textfile.Read(path, maxSettingsBytes) // pip and npm also ignore unreadable files
	options.SkipUnrecognizableLines = true
	options.IgnoreContinuation = true
	file, err := ini.LoadSources(options, []byte(text))
	if err != nil {
		// The parser's error quotes the line, which may contain a password.
		return nil, fmt.Errorf("%s is not a valid INI file", path)
	}
	return file, nil
}

// isInWorkTree looks both at where the path lies and at where its links lead.
func (s Settings) isInWorkTree(path string) bool {
	tree, err := os.Stat(s.WorkTree)
	if err != nil {
		return false
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return false // there is nothing to read
	}
	for _, name := range []string{path, resolved} {
		for ; name != filepath.Dir(name); name = filepath.Dir(name) {
			if folder, err := os.Stat(filepath.Dir(name)); err == nil && os.SameFile(folder, tree) {
				return true
			}
		}
	}
	return false
}

// inHome returns a path in the user's home folder. With no home folder the path is relative, which Settings.read ignores.
func inHome(path string) string {
	home, _ := os.UserHomeDir()
	return filepath.Join(home, path)
}
