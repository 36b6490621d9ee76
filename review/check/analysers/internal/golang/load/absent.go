package load

// This file works out which files a real build has that the copy lacks: generated code, submodules, and files that are
// too large.

import (
	"bytes"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// Omissions describe the declarations that a real build of a package may have but the loaded package lacks.
type Omissions struct {
	// IsPartial is set if some of its files are missing or cannot be read.
	IsPartial bool
	// excluded are the folder's files that build constraints exclude on this platform. Only those in packageName count.
	excluded    []string
	packageName string
}

func (l *Loader) omissionsOf(listed *build.Package) Omissions {
	own, isOwn := l.Relative(listed.Dir)
	return Omissions{
		IsPartial: isOwn && l.LacksFiles(own), excluded: inFolder(listed.Dir, listed.IgnoredGoFiles), packageName: listed.Name,
	}
}

// Excludes reports whether a file for another platform, or with other tags, declares a name. It may be a field's or a method's.
func (o Omissions) Excludes(name string, withTests bool) bool {
	isIt := func(declared *ast.Ident) bool { return declared.Name == name }
	for _, excluded := range o.excluded {
		if IsTest(excluded) && !withTests {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), excluded, nil, parser.SkipObjectResolution)
		if err != nil || o.packageName != "" && strings.TrimSuffix(file.Name.Name, "_test") != o.packageName {
			continue
		}
		for _, declaration := range file.Decls {
			if function, isFunction := declaration.(*ast.FuncDecl); isFunction {
				if isIt(function.Name) {
					return true
				}
				continue
			}
			for node := range ast.Preorder(declaration) {
				if field, isField := node.(*ast.Field); isField && slices.ContainsFunc(field.Names, isIt) {
					return true
				}
			}
			if slices.Contains(owners(declaration), name) {
				return true
			}
		}
	}
	return false
}

// generatorInputs are the extensions of files from which Go is commonly generated beside them.
var generatorInputs = []string{".proto", ".templ", ".y", ".peg", ".rl", ".qtpl", ".thrift", ".fbs", ".capnp", ".graphqls", ".sql"}

// LacksFiles reports whether a build may have Go files in a folder of the project that the copy does not.
func (l *Loader) LacksFiles(folder string) bool {
	lacks, isKnown := l.lacking[folder]
	if !isKnown {
		lacks = l.hasUncopied(folder) || l.isInSubmodule(folder) || l.mayBeBuilt(folder)
		l.lacking[folder] = lacks
	}
	return lacks
}

func (l *Loader) filesIn(folder string) []string {
	return slices.DeleteFunc(slices.Clone(l.Below(folder)), func(file string) bool { return path.Dir(file) != folder })
}

func isSource(file string) bool {
	return strings.HasSuffix(file, ".go") && !isIgnoredByGo(path.Base(file))
}

func isProto(file string) bool { return path.Ext(file) == ".proto" }

func (l *Loader) hasUncopied(folder string) bool {
	return slices.ContainsFunc(l.filesIn(folder), func(file string) bool {
		_, err := os.Stat(l.absolute(file))
		return isSource(file) && err != nil
	})
}

// untrackedIn lists the Go files that only the working tree has in a folder. They are not used, since they may be out of date.
func (l *Loader) untrackedIn(folder string) (files []string) {
	if l.Checkout == "" {
		return nil
	}
	entries, _ := os.ReadDir(filepath.Join(l.Checkout, folder)) // a folder that is missing has none
	for _, entry := range entries {
		if file := path.Join(folder, entry.Name()); isSource(file) && !has(l.Paths, file) && !has(l.Changed, file) {
			files = append(files, file)
		}
	}
	return files
}

func (l *Loader) isForgotten(file string) bool { return tool.IsForgotten(l.Checkout, file, l.ignored) }

// mayBeBuilt reports whether a build may generate Go files in the folder, or has already done so in the working tree.
func (l *Loader) mayBeBuilt(folder string) bool {
	untracked := l.untrackedIn(folder)
	if slices.ContainsFunc(untracked, func(file string) bool { return !l.isForgotten(file) }) {
		return true
	}
	isForgottenPackage := len(untracked) > 0 && !slices.ContainsFunc(l.filesIn(folder), isSource)
	return !isForgottenPackage && l.mayBeGenerated(folder)
}

// isInSubmodule reports whether the folder, or one above it, is an entry of its own in git and is not in the copy.
func (l *Loader) isInSubmodule(folder string) bool {
	return slices.ContainsFunc(Upward(folder), func(above string) bool {
		return has(l.Paths, above) && !isFolder(l.absolute(above))
	})
}

// mayBeGenerated reports whether a build may write Go files in the folder, mainly judging by .gitignore. A project-wide
// pattern such as "*.pb.go" matches every folder, so it counts only where there is another sign of a generator.
func (l *Loader) mayBeGenerated(folder string) bool {
	files := l.filesIn(folder)
	// Bazel writes what it generates outside the working tree, so git has nothing to ignore.
	hasOnlyInputs := slices.ContainsFunc(files, isProto) && !slices.ContainsFunc(files, isSource)
	if hasOnlyInputs || l.ignored.Match(path.Join(folder, "any.go")) {
		return true
	}
	for _, above := range Upward(folder) {
		for _, pattern := range l.ignored.Lines(above) {
			pattern = strings.TrimSpace(pattern)
			sample := sampleName(pattern)
			if !isSource(sample) || has(l.Paths, path.Join(folder, sample)) || !l.ignored.Match(path.Join(folder, sample)) {
				continue
			}
			isForThisFolder := above == folder && folder != "." || strings.Contains(strings.TrimPrefix(pattern, "**/"), "/")
			if isForThisFolder || l.hasSignOfGenerator(folder, path.Base(pattern)) {
				return true
			}
		}
	}
	return false
}

// sampleName returns a file name that matches a pattern, ending in .go if the pattern allows.
func sampleName(pattern string) string {
	name := path.Base(pattern)
	switch {
	case strings.HasSuffix(name, ".*"):
		name = strings.TrimSuffix(name, "*") + "go"
	case strings.HasSuffix(name, "*"):
		name += ".go"
	}
	return strings.NewReplacer("*", "x", "?", "x").Replace(name)
}

func (l *Loader) hasSignOfGenerator(folder, pattern string) bool {
	isJustUntracked := slices.ContainsFunc(l.Changed, func(file string) bool {
		fits, _ := path.Match(pattern, path.Base(file)) // a malformed pattern matches nothing
		return fits && path.Dir(file) == folder
	})
	files := l.filesIn(folder)
	return isJustUntracked || !slices.ContainsFunc(files, isSource) || slices.ContainsFunc(files, func(file string) bool {
		text := l.read(file)
		return slices.Contains(generatorInputs, path.Ext(file)) ||
			bytes.Contains(text, []byte("//go:generate")) || bytes.Contains(text, []byte("wireinject")) ||
			bytes.Contains(text, []byte("+kubebuilder:")) || bytes.Contains(text, []byte("+k8s:"))
	})
}

// CanEmbed reports whether a go:embed pattern in a folder matches a file of the project, or one that a build may put there.
func (l *Loader) CanEmbed(folder, pattern string) bool {
	pattern = strings.TrimPrefix(pattern, "all:")
	fits := func(name string) bool {
		matches, _ := path.Match(pattern, name) // a malformed pattern matches nothing
		return matches
	}
	for _, file := range l.Below(folder) {
		if rest, _ := within(file, folder); slices.ContainsFunc(Upward(rest), fits) {
			return true
		}
	}
	sample := path.Join(folder, strings.NewReplacer("*", "x", "?", "x").Replace(pattern))
	return filepath.IsLocal(sample) && (l.ignored.Match(path.Join(sample, "any")) || l.isInSubmodule(sample) || l.isBuiltOnDisk(sample))
}

func (l *Loader) isBuiltOnDisk(file string) bool {
	return l.Checkout != "" && l.staysInCheckout(filepath.Join(l.Checkout, file)) && !l.isForgotten(file)
}
