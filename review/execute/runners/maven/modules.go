package maven

// This file reads the project's POMs, and follows dependencies from a changed file to the modules that it can affect.

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/execute"
)

const pomFile = "pom.xml"

// element is any part of a POM or of Maven's settings.
type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

// parse returns as much of the XML as it can decode. If the file is invalid, Maven will report that.
func parse(content []byte) (root element) {
	decoder := xml.NewDecoder(bytes.NewReader(content))
	decoder.CharsetReader, decoder.Entity = charset.NewReaderLabel, xml.HTMLEntity
	_ = decoder.Decode(&root)
	return root
}

func (e element) child(name string) element {
	for _, next := range e.Children {
		if next.XMLName.Local == name {
			return next
		}
	}
	return element{}
}

func (e element) text(name string) string { return strings.TrimSpace(e.child(name).Text) }

// artifact is a groupId and an artifactId from a POM. A ${property} in either acts as a wildcard.
type artifact struct{ group, id string }

var property = regexp.MustCompile(`\$\{[^}]*\}`)

func (a artifact) matches(other artifact) bool {
	isSameID := a.id == other.id
	if strings.Contains(a.id, "${") {
		isSameID, _ = path.Match(property.ReplaceAllString(a.id, "*"), other.id) // a malformed name matches nothing
	}
	return isSameID && (a.group == other.group || strings.Contains(a.group+other.group, "${"))
}

type module struct {
	artifact
	// isAggregate is set for a module with "pom" packaging, which has no code of its own.
	isAggregate bool
	parent      artifact
	// needs are the module's dependencies, plug-ins and imported POMs. needsTests are the ones whose test classes it
	// also uses.
	needs, needsTests []artifact
	// lister is the folder of the POM that lists this module under <modules>, or "".
	lister string
}

// modules maps each module's folder to the module.
type modules map[string]*module

func modulesIn(in *execute.Workspace) modules {
	all, listed := modules{}, map[string]string{}
	for _, file := range in.Paths {
		if path.Base(file) != pomFile || isInput(in, file) {
			continue
		}
		content, _ := in.Read(file)
		folder, pom := path.Dir(file), parse(content)
		parent := artifact{pom.child("parent").text("groupId"), pom.child("parent").text("artifactId")}
		all[folder] = &module{
			artifact: artifact{cmp.Or(pom.text("groupId"), parent.group), pom.text("artifactId")},
			parent:   parent, isAggregate: pom.text("packaging") == "pom",
		}
		all[folder].addNeeds(pom, false)
		for _, next := range pom.child("modules").Children {
			listed[path.Join(folder, strings.TrimSuffix(strings.TrimSpace(next.Text), pomFile))] = folder
		}
	}
	for folder, next := range all {
		next.lister = listed[folder]
	}
	return all
}

// isInput reports whether a POM is test input or a template, and not a real module. Any POM under another module's
// src/main, src/test or src/it is.
func isInput(in *execute.Workspace, file string) bool {
	for folder := path.Dir(path.Dir(file)); folder != "."; folder = path.Dir(folder) {
		name := path.Base(folder)
		if path.Base(path.Dir(folder)) == "src" && (name == "main" || name == "test" || name == "it") &&
			in.Has(path.Join(folder, "../..", pomFile)) {
			return true
		}
	}
	return testpath.IsFixture(file)
}

// addNeeds collects the artifacts that a POM uses, in all of its profiles. An entry under dependencyManagement only
// pins a version, so it does not count unless its scope is "import".
func (m *module) addNeeds(within element, isManaged bool) {
	for _, next := range within.Children {
		name := next.XMLName.Local
		if name == "parent" || name == "exclusions" {
			continue
		}
		if id := next.text("artifactId"); id != "" && (!isManaged || next.text("scope") == "import") {
			needed := artifact{next.text("groupId"), id}
			m.needs = append(m.needs, needed)
			if next.text("type") == "test-jar" || next.text("classifier") == "tests" {
				m.needsTests = append(m.needsTests, needed)
			}
		}
		m.addNeeds(next, isManaged || name == "dependencyManagement")
	}
}

// enclosing returns the folder of the innermost module that contains a file, or "".
func (all modules) enclosing(file string) string {
	for _, folder := range execute.FoldersAbove(file) {
		if all[folder] != nil {
			return folder
		}
	}
	return ""
}

// reactor returns the folder of the outermost POM that builds a module.
func (all modules) reactor(folder string) string {
	// The loop is bounded because POMs may list each other in a cycle.
	for range len(all) {
		folder = cmp.Or(all[folder].lister, folder)
	}
	return folder
}

// needsAnotherReactor reports whether a module depends on one of the project's modules that is outside its reactor.
// Maven would take that module from the local repository, in whatever version the user last installed.
func (all modules) needsAnotherReactor(folder string) bool {
	for other, built := range all {
		if slices.Contains(all[folder].needs, built.artifact) && all.reactor(other) != all.reactor(folder) {
			return true
		}
	}
	return false
}

// withUsers returns a module and the modules that depend on it, except aggregates. If ofTests is set, it follows
// dependencies on test classes instead of ordinary dependencies.
func (all modules) withUsers(first string, ofTests bool) (units []execute.Unit) {
	usersOf := func(usedFolder string) (users []string) {
		used := all[usedFolder]
		isUsed := func(needed artifact) bool { return needed.matches(used.artifact) }
		for folder, user := range all {
			needs := user.needs
			if ofTests {
				needs = user.needsTests
			}
			if user.lister == usedFolder || user.parent == used.artifact || slices.ContainsFunc(needs, isUsed) {
				users = append(users, folder)
			}
		}
		return users
	}
	for _, folder := range execute.Reachable(usersOf, first) {
		if !all[folder].isAggregate {
			units = append(units, execute.Unit(folder))
		}
	}
	slices.Sort(units)
	return units
}

func affected(_ context.Context, head *execute.Workspace) (map[string][]execute.Unit, error) {
	type cause struct {
		folder string
		isTest bool
	}
	all, byCause, units := modulesIn(head), map[cause][]execute.Unit{}, map[string][]execute.Unit{}
	for _, file := range head.Changed {
		folder := all.enclosing(file)
		if folder == "" || !all[folder].isBuiltFrom(strings.TrimPrefix(file, folder+"/")) {
			continue
		}
		key := cause{folder, isTest(file)}
		if byCause[key] == nil {
			byCause[key] = all.withUsers(folder, key.isTest)
		}
		units[file] = byCause[key]
	}
	return units, nil
}

// isBuiltFrom reports whether a file can affect the module's build. The path is relative to the module's folder.
func (m *module) isBuiltFrom(file string) bool {
	switch {
	case file == pomFile || file == "lombok.config" || strings.HasPrefix(file, ".mvn/") || strings.HasPrefix(file, "src/"):
		return true
	case m.isAggregate:
		return false
	}
	return !strings.HasPrefix(file, ".") && !change.IsDocument(file)
}
