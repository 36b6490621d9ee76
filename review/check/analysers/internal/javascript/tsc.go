package javascript

import (
	"context"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/orangu/orangu/internal/ignore"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/analysers/internal/javascript/tsapi"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
	"github.com/orangu/orangu/review/check/analysers/toolbox"
	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/nodejs"
)

// Our rules for the compiler's errors. Each covers several error numbers, which vary with details such as whether the
// compiler has a spelling to suggest.
const (
	syntaxError     = "syntax"
	invalidCode     = "invalid-code"
	undefinedName   = "undefined-name"
	missingModule   = "missing-module"
	missingExport   = "missing-export"
	missingProperty = "missing-property"
	argumentCount   = "argument-count"
	typeMismatch    = "type-mismatch"
	possiblyNull    = "possibly-null"
)

// Compiler is the TypeScript compiler, which also resolves the names and imports of JavaScript.
var Compiler = tool.Tool{
	Name: "tsc", Version: 4, For: "TypeScript and JavaScript",
	Finds:      map[change.Category]string{change.Code: "compile errors"},
	Serves:     isSource,
	Recognises: isRunByNode,
	Reads:      describesProject,
	Settings:   isCompilerSettings,
	Program:    tool.Program{Package: &toolbox.TypeScript},
	Affected:   affected,
	Run:        compile,
	Kinds: []tool.Kind{
		{Effect: tool.Blocks, Codes: []string{syntaxError}, About: "The file cannot be parsed."},
		{Effect: tool.Blocks, Codes: []string{invalidCode}, About: "The language forbids this, as with a name that is declared twice, or await outside an async function."},
		{Effect: tool.BlocksUnlessHabit, Codes: []string{undefinedName}, About: "This name is neither declared nor imported."},
		{Effect: tool.Blocks, Codes: []string{missingModule}, About: "The project has no file at the path that is imported."},
		{Effect: tool.Blocks, Codes: []string{missingExport}, About: "The module does not export the name that is taken from it."},
		{Effect: tool.BlocksUnlessHabit, Codes: []string{missingProperty}, About: "The value's type has no property of this name."},
		{Effect: tool.Blocks, Codes: []string{argumentCount}, About: "The call has more or fewer arguments than the function takes."},
		{Effect: tool.Blocks, Codes: []string{typeMismatch}, About: "The value does not have the expected type."},
		{Effect: tool.Blocks, Codes: []string{possiblyNull}, About: "The value is used where it may be null or undefined."},
	},
	Suppression: regexp.MustCompile(`(//|/\*)\s*@ts-(ignore|expect-error|nocheck)\b`),
}

// describesProject matches the files that say which packages, generated files and globals a project has.
// All are only read as text.
func describesProject(file change.Side) bool {
	return tool.Named(nodejs.ManifestName, ".gitignore", ".eslintrc*", ".oxlintrc.json", ".jshintrc", "biome.json*")(file) && !nodejs.IsInstalled(file.Path)
}

func compile(ctx context.Context, in *tool.Workspace) (tool.Output, error) {
	root, err := os.OpenRoot(in.Dir)
	if err != nil {
		return tool.Output{}, err
	}
	defer root.Close()
	ending := newCommandEnding()
	if in, err = ending.addTo(in, root); err != nil {
		return tool.Output{}, err
	}
	c := &compilation{
		in: in, root: root, packages: readPackages(in), output: tool.Output{Unread: map[string]string{}},
		ignored: ignore.New(in.Text), texts: map[string]string{},
	}
	if err := c.packages.install(root); err != nil {
		return tool.Output{}, err
	}
	err = in.Converse(ctx, tool.Command{Args: tsapi.Arguments}, func(stream io.ReadWriteCloser) error {
		c.session = tsapi.Open(ctx, stream, c.mayRead)
		return c.checkAll()
	})
	return ending.removeFrom(c.output), err
}

// compilation is the compiler's work on one side of a change.
type compilation struct {
	in       *tool.Workspace
	root     *os.Root
	session  *tsapi.Session
	packages *packages
	ignored  ignore.Rules
	// texts caches the files of the copy that have been read.
	texts  map[string]string
	output tool.Output
	// errs lists the failures to write a configuration.
	errs []error
}

// mayRead confines the compiler to the copy, its own library and the installed dependencies.
// An import, a reference or a tsconfig.json can name any path.
func (c *compilation) mayRead(file string) bool {
	isIn := func(folder, file string) bool { return strings.HasPrefix(file+"/", folder+"/") }
	if has(c.in.Files, c.in.Relative(file)) || isIn(filepath.Dir(c.in.Program()), filepath.Clean(file)) {
		return true
	}
	resolved, err := filepath.EvalSymlinks(file)
	return err == nil && (isIn(c.in.Dir, resolved) || c.packages.isDependency(resolved))
}

func (c *compilation) text(file string) string {
	text, isKnown := c.texts[file]
	if !isKnown {
		text = c.in.Text(file)
		c.texts[file] = text
	}
	return text
}

// isOwn reports whether a path from the compiler is a file of the project.
func (c *compilation) isOwn(file string) bool { return filepath.IsLocal(c.in.Relative(file)) }

func (c *compilation) checkAll() error {
	programs, err := planPrograms(c.session, c.in, c.root)
	if err != nil {
		return err
	}
	for _, planned := range programs {
		check := newProgramCheck(c, planned.setup, c.load(planned))
		for _, target := range planned.targets {
			check.checkFile(target)
		}
		check.program.Release()
	}
	return errors.Join(append(c.errs, c.session.Err())...)
}

func (c *compilation) load(planned *program) *tsapi.Program {
	configFile, err := planned.write(c.in, c.root)
	c.errs = append(c.errs, err)
	return c.session.Load(configFile)
}

// programCheck judges the errors of one program.
type programCheck struct {
	*compilation
	setup
	options options
	program *tsapi.Program

	// These cache results that many errors need.
	globals, witnessed map[string]bool
	completeTypes      map[int]bool
	resolvedScopes     map[tsapi.Node]bool
	closedModules      map[string]bool
	missingTypes       map[string]missingGlobalTypes
	globalPackages     func() []string
}

func newProgramCheck(c *compilation, s setup, loaded *tsapi.Program) *programCheck {
	check := &programCheck{
		compilation: c, setup: s, options: s.options(), program: loaded,
		globals: map[string]bool{}, witnessed: map[string]bool{},
		completeTypes: map[int]bool{}, resolvedScopes: map[tsapi.Node]bool{}, closedModules: map[string]bool{},
		missingTypes: map[string]missingGlobalTypes{},
	}
	check.globalPackages = sync.OnceValue(check.findGlobalPackages)
	return check
}

func (c *programCheck) checkFile(file string) {
	absolute := filepath.Join(c.in.Dir, file)
	if syntaxErrors := c.program.SyntaxErrors(absolute); len(syntaxErrors) > 0 && !c.handleSyntaxErrors(file, syntaxErrors) {
		return
	}
	// Most projects have the compiler skip their declaration files, so errors in those break no build.
	if declarationFile.MatchString(file) {
		return
	}
	source := newSource(file, c.text(file))
	for _, next := range c.program.Check(absolute) {
		rule, judge := c.ruleFor(next.Code)
		if judge == nil {
			continue
		}
		// Keep every error on the base. Those are never reported, and each one stops the same error on the head from
		// looking new.
		certainty := tool.Certain
		if !c.in.IsBase {
			certainty = judge(fault{Diagnostic: next, source: source, program: c.program})
		}
		if certainty == tool.Certain && (rule == typeMismatch || rule == possiblyNull || rule == missingProperty) && c.shipsTypeErrors(file) {
			certainty = tool.Doubtful
		}
		c.report(rule, next, certainty)
	}
}

var ignoresBuildErrors = regexp.MustCompile(`(?m)^[^/\n]*\bignoreBuildErrors\s*:\s*true`)

// shipsTypeErrors reports whether the base configures Next.js to build a file despite type errors. Such a project's
// types drift from its real values, so correct code often violates them.
func (c *compilation) shipsTypeErrors(file string) bool {
	for _, folder := range execute.FoldersAbove(file) {
		for _, name := range []string{"next.config.js", "next.config.mjs", "next.config.ts"} {
			if settings, err := c.in.Before(path.Join(folder, name)); err == nil && ignoresBuildErrors.Match(settings) {
				return true
			}
		}
	}
	return false
}

// longType matches an object type that would push the point of a message out of sight, and captures its first members.
var longType = regexp.MustCompile(`'\{ ([^']{1,60};) [^']{40,}\}'`)

func (c *compilation) report(rule string, d tsapi.Diagnostic, certainty tool.Certainty) {
	message := d.Text
	if cause := d.Cause(); cause.Text != d.Text {
		message += " " + cause.Text
	}
	reported := tool.Diagnostic{
		Path: d.FileName, Line: d.StartPosition.Line + 1, Code: rule,
		Message: longType.ReplaceAllString(message, "'{ $1 … }'"),
	}
	for _, place := range d.RelatedInformation {
		reported.Related = append(reported.Related, review.Location{Path: place.FileName, Line: place.StartPosition.Line + 1, Message: place.Text})
	}
	c.output.Add(reported, certainty)
}
