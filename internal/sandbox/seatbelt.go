package sandbox

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file is built everywhere, so that the profile is tested on Linux too.

//go:embed seatbelt.sb
var seatbeltBase string

// seatbeltProfile returns the profile for a plan, whose launcher is the given program.
func seatbeltProfile(p *plan, program string) (string, error) {
	links := slices.Sorted(maps.Keys(p.Links))
	rules := []struct {
		operations, filter string
		paths              []string
	}{
		{"file-read* file-map-executable process-exec", "literal", []string{program}},
		{"file-read* file-map-executable process-exec", "subpath", slices.Concat(p.Read, p.Write)},
		// Seatbelt treats Unix sockets as network access. They are the only sockets with a path, so this allows no others.
		{"file-write* file-link network-bind network-inbound network-outbound", "subpath", p.Write},
		// Resolving a path looks at each folder and link on the way.
		{"file-read-metadata", "literal", withAncestors(slices.Concat(p.Read, p.Write, links, []string{program}))},
	}
	var profile strings.Builder
	profile.WriteString(seatbeltBase)
	for _, rule := range rules {
		if len(rule.paths) == 0 {
			continue // a rule without a filter would allow everything
		}
		fmt.Fprintf(&profile, "(allow %s", rule.operations)
		for _, path := range rule.paths {
			quoted, err := seatbeltString(path)
			if err != nil {
				return "", err
			}
			fmt.Fprintf(&profile, "\n  (%s %s)", rule.filter, quoted)
		}
		profile.WriteString(")\n")
	}
	// The last rule that matches wins.
	profile.WriteString("(deny file-write-setugid file-write-flags)\n")
	return profile.String(), nil
}

// seatbeltString quotes a path for the profile's language, Scheme. It refuses control characters and invalid UTF-8,
// which have no reliable escape there.
func seatbeltString(path string) (string, error) {
	if !utf8.ValidString(path) || strings.ContainsFunc(path, unicode.IsControl) {
		return "", fmt.Errorf("the path %q cannot be written in a Seatbelt profile", path)
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(path) + `"`, nil
}

// withAncestors returns the paths and every folder above them but the root, sorted.
func withAncestors(paths []string) []string {
	found := map[string]bool{}
	for _, path := range paths {
		for ; len(path) > 1; path = path[:strings.LastIndexByte(path, '/')] {
			found[path] = true
		}
	}
	return slices.Sorted(maps.Keys(found))
}
