// Package java has the installed JDK's compiler analyse the files that a change can affect, with no build tool, no
// annotation processor and no class path.
//
// Most of what javac then reports only means that a dependency is missing. Analyse.java, which compile.go starts, keeps
// the errors that a missing dependency cannot explain, and missing.go decides about the classes that javac does not
// find. sources.go works out the source roots, and affected.go the files in which a change can cause an error.
package java

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/analysers/internal/langversion"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// Tool is the Java analyser.
var Tool = tool.Tool{
	Name: "javac", Version: 4, For: "Java",
	Finds:    map[change.Category]string{change.Code: "compile errors"},
	Serves:   isSource,
	Reads:    func(file change.Side) bool { return slices.Contains(otherExtensions, path.Ext(file.Path)) },
	Settings: tool.Any(language.Settings, tool.Named("*.versions.toml")),
	Program: tool.Program{
		Command: "javac", VersionArgs: []string{"-version"}, Environment: []string{"JAVA_HOME"},
		Install: install,
	},
	Affected: affected,
	Run:      run,
	Kinds: []tool.Kind{
		{Effect: tool.Blocks, Codes: []string{syntax}, About: "javac cannot parse the file."},
		{Effect: tool.BlocksUnlessHabit, Codes: []string{"unknown-name"}, About: "No method, field or variable has this name."},
		{Effect: tool.BlocksUnlessHabit, Codes: []string{missingImport}, About: "A class is used that is not imported."},
		{Effect: tool.Blocks, Codes: []string{missingClass}, About: "A class is used that the change removes, or that the JDK does not have."},
		{Effect: tool.Blocks, Codes: []string{"arguments"}, About: "No method or constructor of this name takes these arguments."},
		{Effect: tool.Blocks, Codes: []string{"type-mismatch"}, About: "A value has a type that does not fit where it is used."},
		{Effect: tool.Blocks, Codes: []string{"access"}, About: "A private or protected member is used from outside."},
		{Effect: tool.Blocks, Codes: []string{"override"}, About: "An abstract method is not implemented, or an @Override overrides nothing."},
		{Effect: tool.Blocks, Codes: []string{"unhandled-exception"}, About: "A checked exception is neither caught nor declared."},
		{Effect: tool.Blocks, Codes: []string{"missing-return"}, About: "A method can end without returning its value."},
		{Effect: tool.Blocks, Codes: []string{"uninitialized"}, About: "A local variable can be read before it is assigned."},
		{Effect: tool.Blocks, Codes: []string{"duplicate"}, About: "A local variable is declared twice."},
	},
}

const install = "Install a JDK of version 11 or later, such as one from https://adoptium.net."

// The codes that run handles specially. Analyse.java prints the first four.
const (
	syntax        = "syntax"
	crash         = "crash"
	tooNew        = "too-new"
	missingClass  = "missing-class"
	missingImport = "missing-import"
)

var (
	// otherExtensions are the extensions of non-Java sources that can declare classes for Java code to use.
	otherExtensions = []string{".kt", ".groovy", ".scala", ".proto", ".thrift", ".avsc", ".avdl", ".aidl", ".aj"}
	// notCompiled matches the folders in which builds keep templates and the input of tests.
	notCompiled = regexp.MustCompile(`(^|/)src/[^/]+/(resources|templates|java-templates)/`)
)

// isSource leaves out module-info.java, which would make javac insist on the modules that it requires.
func isSource(file change.Side) bool {
	// Below a source root, a folder named "fixtures" is a package like any other.
	outsideRoot, _, _ := strings.Cut(file.Path, "/java/")
	return path.Ext(file.Path) == ".java" && path.Base(file.Path) != "module-info.java" &&
		!notCompiled.MatchString(file.Path) && !testpath.IsFixture(outsideRoot)
}

// release captures a Java major version: the 8 of "1.8", or the 17 of "17.0.2".
const release = `(?:1[._])?(\d+)`

var gradleVersion = regexp.MustCompile(`(?:JavaLanguageVersion\.of|jvmToolchain|JavaVersion\.VERSION_|JavaVersion\.toVersion|` +
	`(?:source|target)Compatibility|options\.release(?:\.set)?)[\s=('"]*` + release)

var language = &langversion.Language{
	Name: "JDK", Extension: ".java",
	Declarations: map[string]*regexp.Regexp{
		"pom.xml": regexp.MustCompile(
			`<(?:(?:maven\.compiler\.)?(?:release|source|target|testRelease|testSource)|(?:java|jdk)\.version)>\s*` + release + `\s*<`),
		"build.gradle":     gradleVersion,
		"build.gradle.kts": gradleVersion,
		".java-version":    regexp.MustCompile(`^\s*(?:[a-z]+\d*-)*` + release),
		".sdkmanrc":        regexp.MustCompile(`(?m)^java=` + release),
		".tool-versions":   regexp.MustCompile(`(?m)^java\s+(?:[a-z]+\d*-)*` + release),
	},
	Timeless: regexp.MustCompile(`reached end of file while parsing|unclosed comment|'else' without 'if'|'catch' without 'try'`),
	Recent: regexp.MustCompile(strings.Join([]string{
		`\b(case|instanceof|default)\b`,       // 21 and later: patterns
		`\b_\b`,                               // 22: variables with no name
		`\bimport\s+module\b`,                 // 25
		`interface, enum, or record expected`, // 25: members outside any class
	}, "|")),
	Oldest: langversion.Version{Major: 17}, Newest: langversion.Version{Major: 25},
}

func run(ctx context.Context, in *tool.Workspace) (tool.Output, error) {
	project, err := language.Read(in)
	if err != nil {
		return tool.Output{}, err
	}
	all, err := readSources(in)
	if err != nil {
		return tool.Output{}, err
	}
	classes, err := newClassIndex(in, all)
	if err != nil {
		return tool.Output{}, err
	}
	reported, err := compile(ctx, in, all)
	if err != nil {
		return tool.Output{}, err
	}
	output := tool.Output{Unread: map[string]string{}}
	for _, next := range reported {
		switch {
		case next.Code == crash:
			output.Unread[next.Path] = "javac itself fails on it without the project's dependencies. A later JDK may not."
		case next.Code == syntax && !all.byPath[next.Path].isUTF8:
			output.Unread[next.Path] = "javac cannot parse it as UTF-8."
		case next.Code == syntax:
			next.Message = "Syntax error: " + next.Message
			err = project.Reject(&output, next.Diagnostic)
		case next.Code == tooNew, next.dependsOnJDK && !in.IsBase && !project.Covers(next.Path):
			output.Unread[next.Path] = project.TooOld()
		case next.Code == missingClass && !next.dependsOnJDK:
			output.Diagnostics = append(output.Diagnostics, classes.explain(next)...)
		default:
			output.Diagnostics = append(output.Diagnostics, next.Diagnostic)
		}
		if err != nil {
			return tool.Output{}, err
		}
	}
	return output, nil
}
