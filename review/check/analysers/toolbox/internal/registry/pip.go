package registry

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"gopkg.in/ini.v1"
)

const publicPyPI = "https://pypi.org/simple"

// systemPipFile is a variable so that tests do not depend on the machine's own.
var systemPipFile = "/etc/pip.conf"

// indexName is the name that uv lets a user put before an index's address.
var indexName = regexp.MustCompile(`^[\w.-]+=`)

// pypi returns the index that pip or uv would use.
func (s Settings) pypi() (Mirror, error) {
	for _, variable := range []string{"PIP_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL"} {
		if address := os.Getenv(variable); address != "" {
			return newMirror(indexName.ReplaceAllString(address, ""), variable)
		}
	}
	// As in pip, the [install] section of any file overrides [global] in all of them.
	for _, section := range []string{"install", "global"} {
		for _, path := range pipFiles() {
			file, err := s.read(path, ini.LoadOptions{InsensitiveKeys: true, IgnoreInlineComment: true, AllowPythonMultilineValues: true})
			if err != nil {
				return Mirror{}, err
			}
			keys := file.Section(section).KeysHash()
			if address := strings.TrimSpace(cmp.Or(keys["index-url"], keys["index_url"])); address != "" {
				return newMirror(address, path)
			}
		}
	}
	return newMirror(publicPyPI, "")
}

// pipFiles lists pip's configuration files, highest precedence first. It leaves out a virtual environment's file, which
// belongs to a project.
func pipFiles() []string {
	named := os.Getenv("PIP_CONFIG_FILE")
	if named == os.DevNull {
		return nil
	}
	user := []string{filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), inHome(".config")), "pip/pip.conf"), inHome(".pip/pip.conf")}
	system := []string{systemPipFile}
	for _, folder := range filepath.SplitList(cmp.Or(os.Getenv("XDG_CONFIG_DIRS"), "/etc/xdg")) {
		system = append(system, filepath.Join(folder, "pip/pip.conf"))
	}
	if runtime.GOOS == "darwin" {
		const inLibrary = "/Library/Application Support/pip/pip.conf"
		user = slices.Insert(user, 0, inHome(inLibrary))
		system = slices.Insert(system, 0, inLibrary)
	}
	if _, err := os.Stat(named); err == nil {
		user = []string{named}
	}
	return slices.Concat(user, system)
}
