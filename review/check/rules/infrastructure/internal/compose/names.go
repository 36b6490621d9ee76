package compose

import (
	"regexp"
	"slices"

	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/yamltree"
)

// plainName matches a name that is not a path and contains no variable. It needs at least two characters, so a Windows
// drive letter does not match.
var plainName = regexp.MustCompile(`^\w[\w.-]+$`)

// checkNames finds uses of services, volumes, networks, secrets and configs that are not defined.
func checkNames(faults *format.Faults, root yamltree.Node, services []service) {
	if root.Get("include").Exists() || slices.ContainsFunc(services, isPartial) {
		return
	}
	for _, kind := range []struct{ name, usedUnder, definedUnder string }{
		{"service", "depends_on", "services"},
		{"volume", "volumes", "volumes"},
		{"network", "networks", "networks"},
		{"secret", "secrets", "secrets"},
		{"config", "configs", "configs"},
	} {
		defined := map[string]bool{"default": kind.name == "network"}
		for _, entry := range root.Get(kind.definedUnder).Entries() {
			defined[entry.Key.Text()] = true
		}
		for _, s := range services {
			for _, use := range usesOf(s, kind.usedUnder) {
				if plainName.MatchString(use.name) && !defined[use.name] {
					faults.Add(undefinedName, use.line, s.subject+", "+format.Named(kind.name, use.name))
				}
			}
		}
	}
}

// isPartial reports whether another file must complete the service, and so may define more.
func isPartial(s service) bool {
	return !s.Get("image").Exists() && !s.Get("build").Exists() && !s.Get("extends").Exists()
}

type use struct {
	name string
	line int
}

// usesOf returns the names listed under one of a service's keys, in Compose's short or long syntax.
func usesOf(s service, key string) []use {
	var uses []use
	for _, entry := range s.Get(key).Entries() {
		if entry.Value.Get("required").Text() != "false" {
			uses = append(uses, use{entry.Key.Text(), entry.Key.Line()})
		}
	}
	for _, item := range s.Get(key).Items() {
		switch {
		case item.Get("type").Text() == "bind":
		case key == "volumes" || item.Text() == "":
			uses = append(uses, use{mountSource(item), item.Line()})
		default:
			uses = append(uses, use{item.Text(), item.Line()})
		}
	}
	return uses
}
