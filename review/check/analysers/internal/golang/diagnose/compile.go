package diagnose

// This file reports what would stop a build.

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check/analysers/internal/golang/load"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// The codes of the errors that stop a build.
const (
	SyntaxError = "syntax-error"
	TypeError   = "type-error"
	Unused      = "unused"
	BadImport   = "bad-import"
	BadEmbed    = "bad-embed"
)

func (j *job) compile() error {
	if err := j.Check(); err != nil {
		return err
	}
	for _, next := range j.SyntaxErrors {
		file, _ := j.loader.Relative(next.Pos.Filename)
		j.report(tool.Diagnostic{Path: file, Line: next.Pos.Line, Code: SyntaxError, Message: next.Msg})
		j.leaveUnread(file, "It has a syntax error.")
	}
	for _, file := range j.Syntax {
		j.checkImports(file)
	}
	j.checkTypes()
	j.checkUsesOfTests()
	if !j.isChanged {
		// Free the syntax and the types. From here on only the analyzers need them, and they skip unchanged packages.
		j.Package = nil
	}
	return nil
}

func (j *job) at(position token.Pos, code, message string) tool.Diagnostic {
	file, line := j.place(position)
	return tool.Diagnostic{Path: file, Line: line, Code: code, Message: message}
}

func (j *job) checkImports(file *ast.File) {
	for _, spec := range file.Imports {
		name := load.PathOf(spec)
		var message string
		switch {
		case slices.Contains(j.Unknown, name):
			message = "package %s is not in the standard library, in this project, or in a module that go.mod requires"
		case slices.Contains(j.Cyclic, name):
			message = "import cycle: %s imports this package, directly or through others"
		case j.Imported[name] != nil && !j.maySee(name):
			message = "use of internal package %s is not allowed here"
		case name == "C":
			source, _ := j.place(spec.Pos())
			j.leavePartlyRead(source, "It uses cgo, which is never run, so what it takes from C is not checked.")
			continue
		default:
			continue
		}
		j.report(j.at(spec.Pos(), BadImport, fmt.Sprintf(message, name)))
	}
}

// maySee applies the rule that a folder named internal is private to its parent.
func (j *job) maySee(importPath string) bool {
	at := strings.LastIndex("/"+importPath+"/", "/internal/")
	if at < 0 || j.Module.Path == "" {
		return true
	}
	return at > 0 && strings.HasPrefix(strings.TrimSuffix(j.PkgPath, "_test")+"/", importPath[:at])
}

func (j *job) checkEmbeds() {
	for _, pattern := range slices.Sorted(maps.Keys(j.Embeds)) {
		if j.loader.CanEmbed(j.Folder, pattern) {
			continue
		}
		for _, place := range j.Embeds[pattern] {
			file, _ := j.loader.Relative(place.Filename)
			j.report(tool.Diagnostic{
				Path: file, Line: place.Line, Code: BadEmbed, Message: fmt.Sprintf("go:embed pattern %s matches no file in git", pattern),
				// A build step may generate the folder's files even if .gitignore does not list them.
				Doubtful: path.Ext(pattern) == "" || len(j.loader.Below(path.Join(j.Folder, path.Dir(pattern)))) == 0,
			})
		}
	}
}

// mentionedPlace matches a file position within a message. It is removed because it would differ between the base and
// the head.
var mentionedPlace = regexp.MustCompile(` \(declared at /.*\.go:\d+:\d+\)| at /.*\.go:\d+:\d+`)

func (j *job) checkTypes() {
	isLoose := j.isLoose()
	for i, next := range j.TypeErrors {
		if isContinuation(next) || j.isExplained(next) {
			continue
		}
		j.hasErrors = true
		// The type checker puts what it has and what it wants on lines of their own.
		message := strings.ReplaceAll(mentionedPlace.ReplaceAllString(next.Msg, ""), "\n\t", "; ")
		diagnostic := j.at(next.Pos, TypeError, message)
		diagnostic.Doubtful = isLoose
		if unusedMessage.MatchString(next.Msg) {
			diagnostic.Code = Unused
			diagnostic.Fix = j.removalOfImport(next.Pos)
		}
		for _, more := range j.TypeErrors[i+1:] {
			if !isContinuation(more) {
				break
			}
			file, line := j.place(more.Pos)
			diagnostic.Related = append(diagnostic.Related, review.Location{Path: file, Line: line, Message: strings.TrimSpace(more.Msg)})
		}
		j.report(diagnostic)
	}
}

// isContinuation reports whether an error only adds a place to the one before it.
func isContinuation(err types.Error) bool { return strings.HasPrefix(err.Msg, "\t") }

// isLoose reports whether the files look like separate programs or samples that share a folder, and are never built together.
func (j *job) isLoose() bool {
	mains := 0
	for _, file := range j.Syntax {
		for _, declaration := range file.Decls {
			if function, isFunction := declaration.(*ast.FuncDecl); isFunction && function.Recv == nil && function.Name.Name == "main" {
				mains++
				break
			}
		}
	}
	return mains > 1 || j.Module.Path == "" && len(j.Syntax) < len(j.Files)
}

// checkUsesOfTests reports non-test code that uses a name declared in a test file. The type checker misses this,
// because the package is checked together with its tests.
func (j *job) checkUsesOfTests() {
	if !slices.ContainsFunc(j.Files, load.IsTest) {
		return
	}
	isInTest := func(at token.Pos) bool { return at.IsValid() && load.IsTest(j.Fset.File(at).Name()) }
	for name, object := range j.TypesInfo.Uses {
		if object.Pkg() == j.Types && isInTest(object.Pos()) && !isInTest(name.Pos()) {
			j.report(j.at(name.Pos(), TypeError, fmt.Sprintf("undefined: %s (only a test file declares it)", name.Name)))
		}
	}
}

func (j *job) fileAt(position token.Pos) *ast.File {
	for _, file := range j.Syntax {
		if file.FileStart <= position && position <= file.FileEnd {
			return file
		}
	}
	return nil
}

// removalOfImport returns the fix for an unused import that has its line to itself, or none.
func (j *job) removalOfImport(position token.Pos) []review.Edit {
	spec := importAt(j.fileAt(position), position)
	if spec == nil {
		return nil
	}
	file, number := j.place(position)
	text, err := j.workspace().Read(file)
	lines := strings.SplitAfter(string(text), "\n")
	if err != nil || number > len(lines) {
		return nil
	}
	words := slices.DeleteFunc(strings.Fields(lines[number-1]), func(word string) bool {
		return word == "import" || spec.Name != nil && word == spec.Name.Name
	})
	if !slices.Equal(words, []string{spec.Path.Value}) {
		return nil
	}
	return []review.Edit{{Path: file, Line: number, Old: lines[number-1]}}
}

func (j *job) workspace() *tool.Workspace { return &tool.Workspace{Dir: j.loader.Dir} }

func importAt(file *ast.File, position token.Pos) *ast.ImportSpec {
	for _, spec := range file.Imports {
		if encloses(spec, position) {
			return spec
		}
	}
	return nil
}

func encloses(node ast.Node, position token.Pos) bool {
	return node.Pos() <= position && position < node.End()
}
