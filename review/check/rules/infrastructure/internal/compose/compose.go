// Package compose finds mistakes in Docker Compose files.
package compose

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/yamltree"
)

// Format reads YAML that has services at its top level.
var Format = &format.Format{Name: "Compose mistakes", Rules: rules, Matches: matches, Find: find}

// mainFile matches the names that Compose reads first. A file of another name is mostly laid over one of those.
var mainFile = regexp.MustCompile(`^(?:docker-)?compose\.ya?ml$`)

// imageLine tells a Compose file of any name from other YAML that has services, as Symfony's does.
var imageLine = regexp.MustCompile(`^\s+(?:image|build):`)

func matches(file string, lines []string) bool {
	opensServices := func(line string) bool { return strings.HasPrefix(line, "services:") }
	return yamltree.IsYAML(file) && slices.ContainsFunc(lines, opensServices) &&
		(format.HasWord(file, "compose") || slices.ContainsFunc(lines, imageLine.MatchString))
}

// service is one entry under services.
type service struct {
	yamltree.Node
	name, subject string
}

// variableDefault matches ${NAME:-default}.
var variableDefault = regexp.MustCompile(`\$\{\w+:?-([^{}]*)\}`)

// image tells what the service runs. Where the file does not say, the service's name stands in.
func (s service) image() string {
	return cmp.Or(variableDefault.ReplaceAllString(s.Get("image").Text(), "$1"), s.name)
}

func find(file, text string) ([]format.Fault, error) {
	documents, err := yamltree.Parse(text)
	if err != nil {
		return nil, err
	}
	var faults format.Faults
	for _, root := range documents {
		var services []service
		for _, entry := range root.Get("services").Entries() {
			name := entry.Key.Text()
			services = append(services, service{Node: entry.Value, name: name, subject: format.Named("Service", name)})
		}
		for _, s := range services {
			checkHostAccess(&faults, s, isForDevelopment(file))
			checkDatabase(&faults, s, isForProduction(file))
		}
		checkPortConflicts(&faults, services)
		if mainFile.MatchString(path.Base(file)) {
			checkNames(&faults, root, services)
		}
	}
	return faults, nil
}

// isForDevelopment counts hidden folders, such as .devcontainer, which belong to developers' tools.
func isForDevelopment(file string) bool {
	folder, _ := path.Split(file)
	isInHiddenFolder := strings.Contains("/"+folder, "/.")
	return isInHiddenFolder || format.HasWord(file, "dev", "development", "local", "override", "ci", "debug")
}

// isForProduction goes by the path. Most Compose files that do not say so only ever run on a laptop.
func isForProduction(file string) bool {
	return format.HasWord(file, "prod", "production", "staging", "deploy") && !isForDevelopment(file)
}

// mountSource gives the host's path or the volume's name of an item under volumes. It is empty for an anonymous volume.
func mountSource(mount yamltree.Node) string {
	if source, _, hasSource := strings.Cut(mount.Text(), ":"); hasSource {
		return source
	}
	return mount.Get("source").Text()
}
