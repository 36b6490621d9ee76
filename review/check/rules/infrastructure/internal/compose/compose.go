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

// mainFile matches the file names that Compose loads by default. A file with another name is usually an override of one
// of these, and so may be incomplete.
var mainFile = regexp.MustCompile(`^(?:docker-)?compose\.ya?ml$`)

// imageLine distinguishes a Compose file from other YAML with a services key, such as Symfony's.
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

// image returns the service's image, with variables replaced by their defaults, or the service's name if it has no
// image.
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

// isForDevelopment guesses from the path whether the file is for development. Hidden folders such as .devcontainer
// count, since they belong to developers' tools.
func isForDevelopment(file string) bool {
	folder, _ := path.Split(file)
	isInHiddenFolder := strings.Contains("/"+folder, "/.")
	return isInHiddenFolder || format.HasWord(file, "dev", "development", "local", "override", "ci", "debug")
}

// isForProduction is true only if the path says so. Most other Compose files only ever run on a laptop.
func isForProduction(file string) bool {
	return format.HasWord(file, "prod", "production", "staging", "deploy") && !isForDevelopment(file)
}

// mountSource returns the host's path or the volume's name of an item under volumes. It is empty for an anonymous
// volume.
func mountSource(mount yamltree.Node) string {
	if source, _, hasSource := strings.Cut(mount.Text(), ":"); hasSource {
		return source
	}
	return mount.Get("source").Text()
}
