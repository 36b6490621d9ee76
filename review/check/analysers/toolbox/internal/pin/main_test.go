package main

import (
	"os"
	"testing"

	"github.com/orangu/orangu/review/check/analysers/toolbox"
)

// The checksums are taken from the pins as they are, so this downloads nothing.
func TestThePinsAreThoseOfTheChosenVersions(t *testing.T) {
	packages := map[string]toolbox.Package{}
	for _, p := range toolbox.All() {
		packages[p.Name] = p
	}
	var all []pinned
	for _, tool := range tools {
		archives := map[string]toolbox.Archive{}
		for platform, constant := range platformConstants {
			pin, named := packages[tool.Name].Archives[platform], tool.archiveOf(tool.builds[platform])
			pin.Project, pin.File = named.Project, named.File
			archives[constant] = pin
		}
		all = append(all, pinned{tool, archives})
	}
	want, err := render(all)
	if got, _ := os.ReadFile("../../pins.go"); err != nil || string(got) != string(want) {
		t.Errorf("pins.go is out of date; run `go generate` in its folder (%v)", err)
	}
}
