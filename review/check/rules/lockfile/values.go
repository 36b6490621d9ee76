package lockfile

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/pretty"
	"go.yaml.in/yaml/v3"

	"github.com/orangu/orangu/review/check/rules/internal/boundedtoml"
)

// Every value counts as a possible download unless its field is listed here, so an unknown field cannot hide a host.
var (
	// proseFields are skipped only when their value is a single string. In Dart, description is a table that contains
	// the download URL.
	proseFields = strings.Fields("description summary deprecated homepage notification-url abandoned author")
	// linkFields are skipped together with everything nested in them.
	linkFields = strings.Fields("funding license licenses licence support bugs authors keywords suggest " +
		"extra extras scripts engines _readme")
	// rLinkFields are the fields that renv copies from an R package's DESCRIPTION file.
	rLinkFields = strings.Fields("URL BugReports Title Description Author Authors@R Maintainer License")
	// packageTables are tables keyed by package name. The lists above do not apply to their keys, since a package may
	// be named "funding".
	packageTables = strings.Fields("packages requires default develop specs snapshots overrides")
)

var (
	quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	// npm reads a bare owner/name as a repository on GitHub.
	bareRepository = regexp.MustCompile(`^[\w-][\w.-]*/[\w.-]+(?:#.*)?$`)
)

// downloadValues returns the unescaped strings of a lock file that may name a download. A file that no parser here
// reads, such as a Gemfile.lock, is scanned line by line.
func downloadValues(name, text string) []string {
	var found collector
	if found.readJSON(text) || isYAML(name, text) && found.readYAML(text) || found.readTOML(text) {
		return found.values
	}
	var values []string
	for line := range strings.Lines(text) {
		values = append(values, lineValues(line)...)
	}
	return values
}

func isYAML(name, text string) bool {
	if name == "yarn.lock" {
		return strings.Contains("\n"+text, "\n__metadata:")
	}
	return slices.Contains([]string{"pnpm-lock.yaml", "pubspec.lock", "podfile.lock", "pixi.lock", "chart.lock"}, name)
}

// lineValues returns the quoted strings of a line, and what lies around them.
func lineValues(line string) []string {
	line = strings.TrimSpace(line)
	if strings.HasPrefix(line, "#") {
		return nil
	}
	values := quoted.FindAllString(line, -1)
	for i, value := range values {
		values[i] = unquote(value)
	}
	return append(values, quoted.Split(line, -1)...)
}

// unquote decodes a quoted string as JSON, or else with Go's escapes, which cover the common ones of YAML and TOML. If
// both fail, it returns the string unchanged.
func unquote(literal string) string {
	var value string
	err := json.Unmarshal([]byte(literal), &value)
	if err != nil {
		value, err = strconv.Unquote(literal)
	}
	if err != nil {
		return literal
	}
	return value
}

// collector gathers the values of a parsed file.
type collector struct{ values []string }

// readJSON collects the values of a JSON file, and reports whether it parsed. It accepts the trailing commas that Bun
// writes.
func (c *collector) readJSON(text string) bool {
	var document map[string]any
	if !strings.HasPrefix(strings.TrimSpace(text), "{") || json.Unmarshal(pretty.Spec([]byte(text)), &document) != nil {
		return false
	}
	c.walk("", document)
	return true
}

func (c *collector) readTOML(text string) bool {
	document, err := boundedtoml.Decode(text)
	if err != nil {
		return false
	}
	c.walk("", document)
	return true
}

func (c *collector) walk(field string, value any) {
	switch value := value.(type) {
	case string:
		c.values = append(c.values, value)
	case []any:
		for _, item := range value {
			c.walk("", item)
		}
	case map[string]any:
		resolved, _ := value["resolved"].(string)
		if value["link"] != true && bareRepository.MatchString(resolved) {
			c.values = append(c.values, "github:"+resolved)
		}
		for key, item := range value {
			_, isString := item.(string)
			if mayDownload(field, key, isString) {
				c.values = append(c.values, key)
				c.walk(key, item)
			}
		}
	}
}

func (c *collector) readYAML(text string) bool {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if err != nil {
			return errors.Is(err, io.EOF)
		}
		c.walkYAML("", &document, map[*yaml.Node]bool{})
	}
}

// walkYAML collects the values under a node. It follows aliases, since one can copy a URL from a skipped field into a
// download field. It follows each anchor only once, since a few lines of aliases can expand to billions of values.
func (c *collector) walkYAML(field string, node *yaml.Node, followed map[*yaml.Node]bool) {
	if node.Anchor != "" {
		if followed[node] {
			return
		}
		followed[node] = true
	}
	switch node.Kind {
	case yaml.ScalarNode:
		c.values = append(c.values, node.Value)
	case yaml.AliasNode:
		c.walkYAML(field, node.Alias, followed)
	case yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			key, item := pair[0], pair[1]
			if mayDownload(field, key.Value, item.Kind == yaml.ScalarNode) {
				c.walkYAML("", key, followed)
				c.walkYAML(key.Value, item, followed)
			}
		}
	default:
		for _, item := range node.Content {
			c.walkYAML("", item, followed)
		}
	}
}

func mayDownload(table, key string, isString bool) bool {
	// In renv's list of repositories, URL is the download address and must not be skipped. The items of that list have
	// no table name, which is how they are told from a package's fields.
	if slices.Contains(rLinkFields, key) && isString && table != "" {
		return false
	}
	if slices.Contains(linkFields, key) || isString && slices.Contains(proseFields, key) {
		return slices.Contains(packageTables, table) || strings.HasSuffix(strings.ToLower(table), "dependencies")
	}
	return true
}
