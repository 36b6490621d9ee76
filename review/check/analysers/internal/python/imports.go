package python

// This file decides how certain ty's diagnostics about a missing module, or a name missing from a module, are.

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/bom"
	"github.com/orangu/orangu/review/check/analysers/internal/spelling"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
	"github.com/orangu/orangu/review/check/internal/requirements"
)

func (j judge) missingModule(r remark) tool.Certainty {
	if len(r.quoted) == 0 {
		return tool.Unfounded
	}
	place := j.placeOf(r.quoted[0], r.file.path)
	switch {
	case r.at().within("try_statement").exists():
		return tool.Unfounded
	case place == "" && j.isMistyped(r):
		return tool.Certain
	case place == "" || j.exists(place) || j.mayBeBuilt(place):
		return tool.Unfounded
	case j.mayBeNewlyRequired(r, place):
		return tool.Doubtful
	case j.isRemoved(place):
		return tool.Certain
	}
	// Other distributions can add modules to a namespace package, and code can register a module under any name.
	for parent := parentOf(place); parent != ""; parent = parentOf(parent) {
		if file := j.fileOf(parent); file != "" && openPackage.MatchString(j.source(file).text) {
			return tool.Unfounded
		}
	}
	if parent := parentOf(place); parent != "" && j.fileOf(parent) == "" && !strings.HasPrefix(r.quoted[0], ".") && j.isNamespace(r) {
		return tool.Doubtful
	}
	return tool.Certain
}

// isMistyped reports whether a missing module is a typo for a standard module or one of the project's, rather than a
// library that is not installed.
func (j judge) isMistyped(r remark) bool {
	top, _, _ := strings.Cut(r.quoted[0], ".")
	isKnown := func(name string) bool { return isStandard(name) || j.fileOf(j.placeOf(name, r.file.path)) != "" }
	isInProject := len(j.startingWith(top+"/")) > 0 || j.exists(top)
	return !isKnown(top) && !isInProject && !j.required().names.Provide(top) && slices.ContainsFunc(spelling.Untwisted(top), isKnown)
}

// mayBeNewlyRequired reports whether the change deletes an entire top-level module and adds a dependency, which may
// replace it. Any new dependency counts, since a package's name need not match its module's: Pillow provides PIL.
func (j judge) mayBeNewlyRequired(r remark, place string) bool {
	top, inside, _ := strings.Cut(r.quoted[0], ".")
	topPlace := strings.TrimSuffix(place, "/"+strings.ReplaceAll(inside, ".", "/"))
	return top != "" && j.isRemoved(topPlace) && j.required().hasNew
}

// required is what the project's manifests say after the change.
type required struct {
	names requirements.Names
	// hasNew is set if the change adds any name.
	hasNew bool
}

func (p *project) readManifests() required {
	before, after := requirements.Names{}, requirements.Names{}
	for _, file := range p.in.Paths {
		if requirements.IsManifest(file) {
			old, _ := p.in.Before(file) // a new one has required nothing
			before.Add(file, bom.Decode(old))
			after.Add(file, p.in.OwnText(file))
		}
	}
	isNew := func(name string) bool { return !before[name] }
	return required{names: after, hasNew: slices.ContainsFunc(slices.Collect(maps.Keys(after)), isNew)}
}

// isNamespace reports whether the project is one of several distributions that share a top-level name, as Google's do.
// The folder of that name then contains only other folders.
func (j judge) isNamespace(r remark) bool {
	top, _, _ := strings.Cut(r.quoted[0], ".")
	place := j.placeOf(top, r.file.path)
	holdsModules := slices.ContainsFunc(j.startingWith(place+"/"), func(file string) bool { return parentOf(file) == place })
	return !holdsModules
}

func parentOf(place string) string { return place[:max(strings.LastIndexByte(place, '/'), 0)] }

var (
	openPackage = regexp.MustCompile(`__path__|declare_namespace|sys\.modules|sys\.meta_path`)
	openModule  = regexp.MustCompile(`import \*|(?:globals|locals|vars)\(\)|sys\.modules|\bexec\(|__getattr__|(?m:^\s+global )`)
)

// module returns the module that a remark says lacks a member, or "" if the remark is about something else.
func (r remark) module() string {
	if len(r.quoted) != 2 || !strings.HasPrefix(r.message, "Module ") {
		return ""
	}
	if r.code != "missing-module-member" {
		return r.quoted[0]
	}
	// Prefer the name in the import statement: for a relative import, ty's name depends on whichever root it found.
	return cmp.Or(r.at().within("import_from_statement").field("module_name").text(), r.quoted[0])
}

// dependsOnVersion reports whether a remark is about a member missing from a module outside the project. Another
// version of Python may have that member.
func (j judge) dependsOnVersion(r remark) bool {
	module := r.module()
	return module != "" && j.placeOf(module, r.file.path) == ""
}

func (j judge) missingInModule(r remark, module, member string) tool.Certainty {
	if r.code == "missing-module-member" && r.at().within("try_statement").exists() {
		return tool.Unfounded
	}
	top, _, _ := strings.Cut(module, ".")
	place := j.placeOf(module, r.file.path)
	switch {
	case j.isSetElsewhere(member):
		return tool.Unfounded
	case place == "" && isStandard(top) && !strings.HasPrefix(member, "_"):
		return tool.Certain
	case place == "" && installedPackages(j.project) == "":
		return tool.Unfounded // ty mistook a folder of the project for the library of the same name
	case place == "":
		return j.typoOnly(member)
	case j.exists(place + "/" + member):
		return tool.Unfounded // it is a submodule, which some other file may have imported
	case !strings.HasSuffix(j.fileOf(place), place+".py") && j.mayBeBuilt(place+"/"+member):
		return tool.Unfounded
	case j.fileOf(place) != "" && openModule.MatchString(j.source(j.fileOf(place)).text):
		return j.typoOnly(member)
	default:
		return tool.Certain
	}
}

// standardModules are the commonly used ones of the standard library that get no members while a program runs.
var standardModules = strings.Fields("abc argparse asyncio base64 bisect calendar collections concurrent configparser contextlib " +
	"contextvars copy csv dataclasses datetime decimal difflib enum fnmatch fractions functools glob gzip hashlib heapq hmac " +
	"html http inspect io ipaddress itertools json logging math mimetypes operator os pathlib pickle pprint queue random re " +
	"secrets shlex shutil sqlite3 statistics string struct subprocess tarfile tempfile textwrap threading time traceback " +
	"typing unicodedata unittest urllib uuid warnings weakref zipfile zlib zoneinfo")

func isStandard(module string) bool { return slices.Contains(standardModules, module) }
