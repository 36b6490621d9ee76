// Package langversion distinguishes a real error from code that is only too new for the installed toolchain.
//
// A machine's Ruby, PHP or JDK is often older than the one that a project is written for, and then rejects valid code.
// So an error blocks only if the project declares a version that the toolchain covers, if no version of the language
// could accept the code, or if our own grammar rejects it too and it does not resemble recent syntax.
package langversion

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/internal/bom"
	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// Version is a release of a language. The zero value is an unknown one.
type Version struct{ Major, Minor int }

// parseVersion reads the start of a text such as "3.1.2".
func parseVersion(text string) Version {
	numbers := append(strings.Split(text, "."), "")
	major, _ := strconv.Atoi(numbers[0]) // a part that is missing counts as 0
	minor, _ := strconv.Atoi(numbers[1])
	return Version{major, minor}
}

func (v Version) compare(other Version) int {
	return cmp.Or(cmp.Compare(v.Major, other.Major), cmp.Compare(v.Minor, other.Minor))
}

// Language is what is known of the history of one language.
type Language struct {
	Name string
	// Extension picks its grammar, as in ".rb".
	Extension string
	// Declarations maps the name of each file that can state the project's language version to a pattern. The pattern's
	// first group is that version.
	Declarations map[string]*regexp.Regexp

	// Timeless matches the messages of the errors that every version reports.
	Timeless *regexp.Regexp
	// Recent matches an error's message or its line, if syntax that came after Oldest, up to Newest, could be the cause.
	Recent         *regexp.Regexp
	Oldest, Newest Version
}

// Settings matches the files that can state the project's version.
func (l *Language) Settings(file change.Side) bool {
	return l.Declarations[path.Base(file.Path)] != nil
}

// Project contains the versions that one side of a change declares, and that of the toolchain.
type Project struct {
	language  *Language
	in        *tool.Workspace
	installed Version
	// byFolder has the highest version that the files of each folder state.
	byFolder map[string]Version
}

// Read finds the versions that a workspace declares. The declarations of both the base and the change count, so a
// change can move to a later version and use it at once.
func (l *Language) Read(in *tool.Workspace) (*Project, error) {
	p := &Project{language: l, in: in, installed: parseVersion(in.ProgramVersion()), byFolder: map[string]Version{}}
	for _, file := range in.Files {
		if l.Declarations[path.Base(file)] == nil {
			continue
		}
		text, err := in.Read(file)
		if err != nil {
			return nil, err
		}
		p.declare(file, text)
	}
	for _, file := range slices.Sorted(maps.Keys(in.OwnSettings)) {
		p.declare(file, in.OwnSettings[file])
	}
	return p, nil
}

func (p *Project) declare(file string, text []byte) {
	folder, declaration := path.Dir(file), p.language.Declarations[path.Base(file)]
	if declaration == nil {
		return // the tool's Settings may match other files too
	}
	for _, match := range declaration.FindAllStringSubmatch(bom.Decode(text), -1) {
		p.byFolder[folder] = later(p.byFolder[folder], parseVersion(match[1]))
	}
}

func later(a, b Version) Version { return slices.MaxFunc([]Version{a, b}, Version.compare) }

// declared returns the highest version that a folder above the file states.
func (p *Project) declared(file string) (highest Version) {
	for folder := file; folder != "."; {
		folder = path.Dir(folder)
		highest = later(highest, p.byFolder[folder])
	}
	return highest
}

// Covers reports whether the toolchain is known to be new enough for a file.
func (p *Project) Covers(file string) bool {
	declared := p.declared(file)
	return declared != Version{} && declared.compare(p.installed) <= 0
}

// TooOld returns the reason for leaving a file unexamined when an old toolchain may be the cause of its error.
func (p *Project) TooOld() string {
	return fmt.Sprintf("The installed %s %s may be too old for it. Put the project's version first on the PATH, and have the project declare it.",
		p.language.Name, p.in.ProgramVersion())
}

// Reject records the error at which the toolchain gave up on a file. The error's Path is relative to the project's
// root. The file is always marked unread, and the error is reported unless the toolchain's age can explain it.
func (p *Project) Reject(output *tool.Output, failure tool.Diagnostic) error {
	data, err := p.in.Read(failure.Path)
	if err != nil {
		return err
	}
	source, declared := bom.Decode(data), p.declared(failure.Path)
	// An error at the end of the file may be placed below its last line.
	failure.Line = min(failure.Line, strings.Count(strings.TrimSuffix(source, "\n"), "\n")+1)
	isRecent := p.language.Recent.MatchString(failure.Message) || p.language.Recent.MatchString(LineOf(source, failure.Line))
	isKnownSpan := p.language.Oldest.compare(p.installed) <= 0 && declared.compare(p.language.Newest) <= 0
	switch {
	case p.language.Timeless.MatchString(failure.Message):
	// Tests are excluded: a library declares the oldest version that it supports, yet has tests for the syntax of later
	// ones.
	case p.Covers(failure.Path) && !testpath.IsTest(failure.Path):
		// A newer major release may have removed syntax that is valid in the declared version.
		failure.Doubtful = declared.Major < p.installed.Major && !p.grammarRejects(source)
	case isKnownSpan && !isRecent && p.grammarRejects(source):
	default:
		output.Unread[failure.Path] = p.TooOld()
		return nil
	}
	output.Unread[failure.Path] = "It has an error that hides any others."
	output.Diagnostics = append(output.Diagnostics, failure)
	return nil
}

func (p *Project) grammarRejects(source string) bool {
	tree, omission := parse.LanguageOf("source" + p.language.Extension).Syntax(source)
	return omission == "" && tree.HasError()
}

// LineOf returns a line of a text by its number, or "".
func LineOf(source string, number int) string {
	for line := range strings.Lines(source) {
		if number--; number == 0 {
			return strings.TrimRight(line, "\r\n")
		}
	}
	return ""
}
