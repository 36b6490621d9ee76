package python

// This file allows for the modules that a program finds because it adds folders to sys.path. ty looks only in the roots.

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

var extendsSearchPath = regexp.MustCompile(`(?m)^[^#\n]*(?:\bsys\.path(?:\.(?:insert|append|extend)\(|(?:\[[^\]]*\])?\s*\+?=[^=])|\baddsitedir\()`)

// pathExtenders returns the files that add to sys.path.
func (p *project) pathExtenders() []*source {
	return slices.DeleteFunc(slices.Concat(p.containing("sys.path"), p.containing("addsitedir")), func(file *source) bool {
		return !extendsSearchPath.MatchString(file.text)
	})
}

// maySearch reports whether a folder can be on sys.path when a file is imported. Code that extends sys.path usually
// computes the folder, so if that code runs before the importer, any folder is possible. Other such code must mention
// the folder's name.
func maySearch(extenders []*source, folder, importer string) bool {
	return slices.ContainsFunc(extenders, func(file *source) bool {
		name, home := path.Base(file.path), path.Dir(file.path)
		isAbove := home == "." || strings.HasPrefix(importer, home+"/")
		runsBefore := file.path == importer || isAbove && (name == "conftest.py" || name == "__init__.py")
		return runsBefore || mentions(file.text, path.Base(folder))
	})
}

// otherPlacesOf returns the places, besides the usual one, at which an import may find a module through sys.path.
func (p *project) otherPlacesOf(module, importer string) (places []string) {
	extenders := p.extenders()
	if len(extenders) == 0 || strings.HasPrefix(module, ".") {
		return nil
	}
	usual, ending := p.placeOf(module, importer), "/"+strings.ReplaceAll(module, ".", "/")
	for _, file := range p.in.Files {
		// The module is this file, or a folder that contains it.
		folder, _, isFound := strings.Cut("./"+strings.TrimSuffix(file, ".py")+"/", ending+"/")
		place := path.Clean(folder + ending)
		if isFound && hasPythonName(file) && place != usual && !slices.Contains(places, place) && maySearch(extenders, folder, importer) {
			places = append(places, place)
		}
	}
	return places
}

// allowForSearchPath returns an upper limit on a remark's certainty, given that ty may have found the wrong module or none.
func (j judge) allowForSearchPath(r remark) tool.Certainty {
	if len(j.extenders()) == 0 || len(r.quoted) == 0 {
		return tool.Certain
	}
	if r.code == "import-not-found" {
		return tool.CertainIf(len(j.otherPlacesOf(r.quoted[0], r.file.path)) == 0)
	}
	if module := r.module(); module != "" {
		return tool.CertainIf(!j.isInOtherModule(module, r.quoted[1], r.file.path))
	}
	name := r.call().lastName()
	if r.code == "missing-attribute" {
		name = r.quoted[len(r.quoted)-1]
	}
	if slices.ContainsFunc(r.file.importedModules(), func(module string) bool { return j.isInOtherModule(module, name, r.file.path) }) {
		return tool.Doubtful
	}
	return tool.Certain
}

// isInOtherModule reports whether a name occurs in one of the other modules that an import may find.
func (p *project) isInOtherModule(module, name, importer string) bool {
	return slices.ContainsFunc(p.otherPlacesOf(module, importer), func(place string) bool {
		return p.exists(place+"/"+name) || mentions(p.source(p.fileOf(place)).text, name)
	})
}

// importedModules returns the name of each module that the file imports, or imports from.
func (s *source) importedModules() (modules []string) {
	top := node{s, 0}
	for statement := range top.all("import_from_statement") {
		modules = append(modules, statement.field("module_name").text())
	}
	for statement := range top.all("import_statement") {
		for name := range statement.all("dotted_name") {
			modules = append(modules, name.text())
		}
	}
	return modules
}
