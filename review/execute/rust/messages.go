package rust

// This file reads what Cargo prints with --message-format=json.

import (
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/execute"
)

// JSON is the option that [ReadBuild] needs.
const JSON = "--message-format=json"

// Build is the parsed output of one Cargo command.
type Build struct {
	// Succeeded is set once everything has compiled.
	Succeeded bool
	// Diagnostics and Artifacts cover only the project's own packages.
	Diagnostics []Diagnostic
	Artifacts   []Artifact
	// Words is Cargo's own plain-text output, without progress lines. After is everything printed after a successful
	// build, such as test output.
	Words, After string
}

// Diagnostic is a compiler's error or warning.
type Diagnostic struct {
	IsError bool
	// Code is such as "E0308" or "clippy::eq_op", and is "" for a syntax error.
	Code, Message, Rendered string
	// Place is empty if it lies outside the project.
	Place review.Location
}

// Artifact is a compiled target.
type Artifact struct {
	// Package is the package's folder, and Source is the target's main file, such as src/lib.rs.
	Package, Source string
	// Files are absolute paths. Executable is one of them, or "".
	Files      []string
	Executable string
}

type message struct {
	Reason       string
	Success      bool
	ManifestPath string `json:"manifest_path"`
	Target       struct {
		Source string `json:"src_path"`
	}
	Filenames  []string
	Executable string
	Message    struct {
		Level, Message, Rendered string
		Code                     struct{ Code string }
		Spans                    []span
	}
}

type span struct {
	File      string `json:"file_name"`
	Line      int    `json:"line_start"`
	IsPrimary bool   `json:"is_primary"`
	Expansion *struct{ Span span }
}

// ReadBuild reads the output of [Cargo.Run].
func ReadBuild(in *execute.Workspace, printed execute.Printed) (build Build) {
	var words strings.Builder
	for rest := string(printed.Stdout); rest != ""; {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		var next message
		if !strings.HasPrefix(line, "{") || json.Unmarshal([]byte(line), &next) != nil {
			if !progress.MatchString(line) {
				words.WriteString(line + "\n")
			}
			continue
		}
		if next.Reason == "build-finished" && next.Success {
			build.Succeeded, build.After = true, rest
			break
		}
		build.add(in, next)
	}
	build.Words = words.String()
	return build
}

var progress = regexp.MustCompile(`^ +(?:Compiling|Checking|Locking|Adding|Blocking) `)

func (b *Build) add(in *execute.Workspace, next message) {
	if !in.Has(in.Relative(next.ManifestPath)) {
		return
	}
	folder := path.Dir(in.Relative(next.ManifestPath))
	switch said := next.Message; next.Reason {
	case "compiler-artifact":
		b.Artifacts = append(b.Artifacts, Artifact{
			Package: folder, Source: in.Relative(next.Target.Source), Files: next.Filenames, Executable: next.Executable,
		})
	case "compiler-message":
		found := Diagnostic{IsError: said.Level == "error", Code: said.Code.Code, Message: said.Message, Rendered: said.Rendered}
		for _, at := range said.Spans {
			if at.IsPrimary && found.Place.Path == "" {
				found.Place = at.place(in, folder)
			}
		}
		b.Diagnostics = append(b.Diagnostics, found)
	}
}

// place returns the span's location. Inside a macro expansion it returns the outermost macro call, since that is the
// line which the author wrote.
func (s span) place(in *execute.Workspace, folder string) review.Location {
	for s.Expansion != nil {
		s = s.Expansion.Span
	}
	if file := Resolve(in, folder, s.File); file != "" {
		return review.Location{Path: file, Line: s.Line}
	}
	return review.Location{}
}

// Resolve converts a file name that the compiler printed for a package to a path in the project, or returns "". The
// printed name is relative to the Cargo workspace's root, which is the package's folder or one above it.
func Resolve(in *execute.Workspace, folder, printed string) string {
	if filepath.IsAbs(printed) {
		folder, printed = ".", in.Relative(printed)
	}
	for _, above := range execute.FoldersAbove(path.Join(folder, Manifest)) {
		if file := path.Join(above, printed); in.Has(file) {
			return file
		}
	}
	return ""
}

var (
	notFetched = regexp.MustCompile(`--offline|offline mode|failed to read root of directory source|registry index was not found|` +
		`failed to (?:download|load source for dependency .*(?s:.*)Read-only file system)|directory source .*\(which is replacing`)
	tooOld   = regexp.MustCompile(`requires rustc \d|is not supported by the following package|not stabilized in this version of Cargo`)
	noLinker = regexp.MustCompile("linker `(.+)` not found")
	// failedScript matches a failed build script of a dependency only. For the project's own packages, Cargo prints a
	// folder after the version.
	failedScript = regexp.MustCompile("failed to run custom build command for `([\\w-]+) v[^ `]+`")
)

// Missing returns an error if the build failed because this machine lacks something. It returns "" for a success, or a
// fault in the project.
func (b Build) Missing() execute.Missing {
	said := b.Errors()
	switch {
	case b.Succeeded:
		return ""
	case notFetched.MatchString(b.Words):
		return "Some crates are not downloaded. Run `cargo fetch`."
	case tooOld.MatchString(b.Words):
		return "The project needs a newer Rust. Run `rustup update`."
	case noLinker.MatchString(said):
		return "Rust's linker is not installed. Install a C compiler, or the linker that the project names."
	}
	if match := failedScript.FindStringSubmatch(b.Words); match != nil {
		return execute.Missing(fmt.Sprintf("The crate %s does not build in the sandbox. Install the system libraries that it needs.", match[1]))
	}
	return ""
}

// Errors returns the compiler's rendered error messages, followed by Cargo's own output.
func (b Build) Errors() string {
	var all strings.Builder
	isSaid := map[string]bool{}
	for _, next := range b.Diagnostics {
		// Skip duplicates: a library is compiled a second time for its tests.
		if next.IsError && !isSaid[next.Rendered] {
			isSaid[next.Rendered] = true
			all.WriteString(next.Rendered)
		}
	}
	return all.String() + b.Words
}
