package lockfile

// This file reads which versions a lock file pins. The result feeds only a minor finding, so an unknown format simply
// yields no versions.

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/tidwall/pretty"

	"github.com/orangu/orangu/review/check/rules/internal/boundedtoml"
)

// pins maps each package to its locked versions.
type pins map[string][]string

func (p pins) add(name, version string) {
	version = strings.TrimPrefix(strings.TrimPrefix(version, "=="), "v")
	if name != "" && release.MatchString(version) {
		p[name] = append(p[name], version)
	}
}

var (
	// nameAtVersion is how pnpm, Bun and Deno write a package.
	nameAtVersion = regexp.MustCompile(`^(?:  '?/?)?(@?[\w./-]+)@(\d[\w.+-]*)`)
	// pinLines match a package and its version in go.sum, in Gemfile.lock and Podfile.lock, and in mix.lock.
	pinLines = []*regexp.Regexp{
		regexp.MustCompile(`^(\S+) (v[^\s/]+) h1:`),
		regexp.MustCompile(`^(?:    |  - )([\w./-]+) \((\d[^)]*)\)`),
		regexp.MustCompile(`^  "(\w+)": \{:hex, :\w+, "([^"]+)"`),
	}
	// In yarn.lock and pubspec.lock, the version is in an indented block below the package's name.
	blockHeader  = regexp.MustCompile(`^(?:"?(@?[\w./-]+)@.*|  (\w+)):$`)
	blockVersion = regexp.MustCompile(`^ +version:? "?([^"\s]+)"?$`)
)

func pinsOf(file lockFile) pins {
	found, text := pins{}, strings.Join(file.lines, "\n")
	var document map[string]any
	if strings.HasPrefix(strings.TrimSpace(text), "{") && json.Unmarshal(pretty.Spec([]byte(text)), &document) == nil {
		found.addBelow(document)
	} else if document, err := boundedtoml.Decode(text); err == nil {
		found.addBelow(document)
	} else {
		found.addLines(file)
	}
	return found
}

// addBelow adds the packages nested in a table. It ignores the table's own "version", which at the top of a file
// belongs to the project or the file format.
func (p pins) addBelow(table map[string]any) {
	for key, value := range table {
		p.addValue(key, value)
	}
}

func (p pins) addValue(key string, value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			if text, isText := item.(string); isText {
				p.addNameAtVersion(text)
			}
			p.addValue("", item)
		}
	case map[string]any:
		p.addNameAtVersion(key)
		name, isNamed := value["name"].(string)
		if !isNamed {
			const folder = "node_modules/"
			name = key
			if at := strings.LastIndex(key, folder); at >= 0 {
				name = key[at+len(folder):]
			}
		}
		version, _ := value["version"].(string)
		p.add(name, version)
		p.addBelow(value)
	}
}

func (p pins) addNameAtVersion(text string) {
	if match := nameAtVersion.FindStringSubmatch(text); match != nil {
		p.add(match[1], match[2])
	}
}

func (p pins) addLines(file lockFile) {
	block := ""
	for _, line := range file.lines {
		switch file.name {
		case "pnpm-lock.yaml":
			p.addNameAtVersion(line)
		case "yarn.lock", "pubspec.lock":
			if header := blockHeader.FindStringSubmatch(line); header != nil {
				block = header[1] + header[2]
			} else if version := blockVersion.FindStringSubmatch(line); version != nil {
				p.add(block, version[1])
				block = ""
			}
		default:
			p.addPinLine(line)
		}
	}
}

func (p pins) addPinLine(line string) {
	for _, pattern := range pinLines {
		if match := pattern.FindStringSubmatch(line); match != nil {
			p.add(match[1], match[2])
		}
	}
}
