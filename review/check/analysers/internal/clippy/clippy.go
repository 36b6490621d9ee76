// Package clippy runs Rust's linter, which compiles the project and so executes its build scripts and macros.
package clippy

import (
	"context"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/rust"
)

// The codes are clippy's groups, since the lints in each differ from release to release. A message names its lint.
const (
	compile     = "compile"
	correctness = "correctness"
	suspicious  = "suspicious"
)

const install = "Run `rustup component add clippy`."

// Tool is clippy.
var Tool = tool.Tool{
	Name: "clippy", Version: 1, For: "Rust, under --run", Executes: true,
	Finds:    map[change.Category]string{change.Code: "compile errors"},
	Serves:   tool.Named("*.rs"),
	Reads:    tool.Named(rust.Manifest, "Cargo.lock", "rust-toolchain", "rust-toolchain.toml"),
	Settings: tool.Named("clippy.toml", ".clippy.toml"),
	Program: tool.Program{
		Command: "cargo-clippy", VersionArgs: []string{"--version"}, Install: install,
		Environment: []string{"CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "RUSTUP_AUTO_INSTALL"},
	},
	Affected: affected,
	Run:      run,
	Kinds: []tool.Kind{
		{Effect: tool.Blocks, About: "The Rust code does not compile.", Codes: []string{compile}},
		{Effect: tool.Blocks, About: "Clippy considers the code wrong or useless.", Codes: []string{correctness}},
		{Effect: tool.Advises, About: "Clippy considers the code most likely wrong or useless.", Codes: []string{suspicious}},
	},
	Suppression: regexp.MustCompile(`#!?\[.*\b(?:allow|expect)\s*\(.*\bclippy::`),
}

func affected(_ context.Context, head *tool.Workspace) (files []string, _ error) {
	packages, isAffected := rust.PackagesIn(head.Sandbox), map[string]bool{}
	for _, file := range head.Changed {
		for _, folder := range packages.AffectedBy(file) {
			isAffected[folder] = true
		}
	}
	for _, file := range head.Files {
		if path.Ext(file) == ".rs" && isAffected[packages.Holding(file)] {
			files = append(files, file)
		}
	}
	return files, nil
}

func run(ctx context.Context, in *tool.Workspace) (tool.Output, error) {
	output := tool.Output{Unread: map[string]string{}}
	packages, targets := rust.PackagesIn(in.Sandbox), map[string][]string{}
	job := rust.Job{Name: "clippy", Compile: []string{"check", "--all-targets"}}
	for _, file := range in.Targets {
		folder := packages.Holding(file)
		if !packages.Has(folder) {
			output.Foreign = append(output.Foreign, file)
			continue
		}
		if targets[folder] == nil {
			job.Folders = append(job.Folders, folder)
		}
		targets[folder] = append(targets[folder], file)
	}
	cargo, err := rust.Open(ctx, in.Sandbox, &rust.Toolchains{}, job)
	if err != nil {
		return tool.Output{}, err
	}
	l := linter{in: in, cargo: cargo, packages: packages, groups: map[rust.Toolchain]map[string]string{}}
	for _, folder := range job.Folders {
		if err := l.lint(ctx, folder, targets[folder], &output); err != nil {
			return tool.Output{}, err
		}
	}
	return output, cargo.Keep()
}

type linter struct {
	in       *tool.Workspace
	cargo    *rust.Cargo
	packages rust.Packages
	// groups maps, for each toolchain, the name of each lint that is reported to its code.
	groups map[rust.Toolchain]map[string]string
}

// needsMore matches the errors of code that needs a nightly toolchain, as benchmarks do, or an environment variable at
// build time.
var needsMore = regexp.MustCompile(`may not be used on the \w+ release channel|environment variable .* not defined`)

// lint adds what clippy says of one package.
func (l linter) lint(ctx context.Context, folder string, targets []string, output *tool.Output) error {
	groups, err := l.groupsOf(ctx, folder)
	if err != nil {
		return err
	}
	args := slices.Concat([]string{"clippy", "--all-targets", rust.JSON}, l.packages.Select(folder))
	if l.cargo.Toolchain(folder).IsAtLeast("1.74") {
		args = append(args, "--keep-going")
	}
	// A lint that is an error would keep the package's other targets from being checked.
	args = slices.Concat(args, []string{"--", "--cap-lints=warn"}, levels(l.in, folder, l.packages.Root(folder)))
	printed, err := l.cargo.Run(ctx, folder, "cargo", args...)
	if err != nil {
		return err
	}
	build := rust.ReadBuild(l.in.Sandbox, printed)
	for _, next := range build.Diagnostics {
		found := tool.Diagnostic{Path: next.Place.Path, Line: next.Place.Line, Code: groups[next.Code], Message: next.Message}
		if next.IsError {
			found.Code, found.Doubtful = compile, needsMore.MatchString(next.Message)
		}
		if next.Code != "" {
			found.Message += " (" + next.Code + ")"
		}
		output.Diagnostics = append(output.Diagnostics, found)
	}
	compiled := l.compiledFiles(build, folder)
	for _, file := range targets {
		switch {
		case compiled[file]:
		case !build.Succeeded:
			output.Unread[file] = whyNotBuilt(build)
		default:
			output.Unread[file] = "It is not part of a build for this platform with the default features."
		}
	}
	return nil
}

func whyNotBuilt(build rust.Build) string {
	if missing := build.Missing(); missing != "" {
		return string(missing)
	}
	first, _, _ := strings.Cut(strings.TrimSpace(build.Errors()), "\n")
	return fmt.Sprintf("It was not compiled, and a part of its package does not build: %s.", strings.TrimSuffix(first, "."))
}

// compiledFiles returns the source files that the compiler read, according to the .d dependency files beside its output.
func (l linter) compiledFiles(build rust.Build, folder string) map[string]bool {
	compiled := map[string]bool{}
	for _, artifact := range build.Artifacts {
		if artifact.Package != folder {
			continue
		}
		compiled[artifact.Source] = true
		for _, file := range artifact.Files {
			content, _ := l.in.Sandbox.ReadScratch(sourceListOf(strings.TrimPrefix(file, l.in.Scratch+"/"))) // not every output has one
			for line := range strings.Lines(string(content)) {
				if source, isSource := strings.CutSuffix(line, ":\n"); isSource {
					compiled[rust.Resolve(l.in.Sandbox, folder, strings.ReplaceAll(source, `\ `, " "))] = true
				}
			}
		}
	}
	return compiled
}

func sourceListOf(output string) string {
	folder, name := path.Split(output)
	if name == "build-script-build" {
		return folder + "build_script_build" + folder[max(strings.LastIndex(folder, "-"), 0):len(folder)-1] + ".d"
	}
	return folder + strings.TrimSuffix(strings.TrimPrefix(name, "lib"), path.Ext(name)) + ".d"
}

var (
	listedGroup = regexp.MustCompile(`(?m)^ *clippy::(` + correctness + `|` + suspicious + `) +(.+)$`)
	// deniedByCompiler matches the compiler's own lints that are errors in an ordinary build.
	deniedByCompiler = regexp.MustCompile(`(?m)^ *([\w-]+) +deny `)
)

// groupsOf asks a package's clippy which lints it has.
func (l linter) groupsOf(ctx context.Context, folder string) (map[string]string, error) {
	toolchain := l.cargo.Toolchain(folder)
	if groups, isKnown := l.groups[toolchain]; isKnown {
		return groups, nil
	}
	if _, err := os.Stat(toolchain.Program("clippy-driver")); err != nil {
		return nil, execute.Missing(fmt.Sprintf("Rust %s has no clippy. %s", toolchain.Version, install))
	}
	printed, err := l.cargo.Run(ctx, folder, "clippy-driver", "-W", "help")
	if err != nil {
		return nil, err
	}
	help, groups := strings.ReplaceAll(string(printed.Stdout), "-", "_"), map[string]string{}
	for _, match := range listedGroup.FindAllStringSubmatch(help, -1) {
		for name := range strings.SplitSeq(match[2], ", ") {
			groups[name] = match[1]
		}
	}
	if len(groups) == 0 {
		return nil, printed.Failure()
	}
	for _, match := range deniedByCompiler.FindAllStringSubmatch(help, -1) {
		groups[match[1]] = compile
	}
	l.groups[toolchain] = groups
	return groups, nil
}
