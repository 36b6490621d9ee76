package tool

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/shell"
	"github.com/orangu/orangu/review/check/analysers/toolbox"
	"github.com/orangu/orangu/review/execute"
)

// Machine is what the tools get from the computer that runs the review.
type Machine struct {
	Box toolbox.Box
	// Checkout is the project's working tree, where its dependencies may be installed. It is "" if there is none.
	// No program is ever taken from it.
	Checkout string
	// Sandbox is set only if the user has asked for the project's code to be run.
	Sandbox *execute.Machine
}

// Program says how a tool is obtained. At most one of Package and Command is set.
type Program struct {
	// Package is fetched on first use.
	Package *toolbox.Package

	// Command is looked for on the PATH. VersionArgs make it print its version.
	Command     string
	VersionArgs []string
	// Install says how to get the command, as in "Install Go from https://go.dev/dl."
	Install string
	// Environment names the user's variables that the command gets, besides [userVariables]. None may contain a credential.
	Environment []string

	// Linked are the Go modules that do the work, or a part of it, inside orangu.
	Linked []Module
}

// Module is a linked Go module, and the name by which people know it.
type Module struct{ Name, Path string }

// TreeSitter is the parser of the tools that read code through package parse.
var TreeSitter = Module{Name: "tree-sitter", Path: "github.com/smacker/go-tree-sitter"}

// userVariables are all that an installed command gets of the user's environment, with a PATH.
// The shims of version managers need these to find the real program.
var userVariables = []string{"HOME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "ASDF_DATA_DIR", "MISE_DATA_DIR"}

// found is a program that is ready to run.
type found struct {
	// path is "" for a tool that is only linked.
	path        string
	environment []string
	// version is set for an installed command.
	version string
	// versions names each part with its version, as in "ruff 0.15.0".
	versions []string
}

// find returns the tool's program, fetching it if necessary. The error is [Unavailable] if it cannot be obtained.
func (p Program) find(ctx context.Context, on Machine) (found, error) {
	program := found{environment: []string{"PATH=" + strings.Join(shell.Outside(on.Checkout).Path(), string(os.PathListSeparator)), "LC_ALL=C", "NO_COLOR=1"}}
	var err error
	switch {
	case p.Package != nil:
		program.path, err = on.Box.Program(ctx, *p.Package)
		program.versions = []string{p.Package.Name + " " + p.Package.Version}
		if err != nil && ctx.Err() == nil {
			err = whyNotFetched(err)
		}
	case p.Command != "":
		program, err = p.findInstalled(ctx, on, program)
	}
	for _, module := range p.Linked {
		program.versions = append(program.versions, strings.TrimSpace(module.Name+" "+module.version()))
	}
	return program, err
}

// whyNotFetched explains a failed fetch. It does not name the tool, so that a report can merge identical reasons.
func whyNotFetched(err error) Unavailable {
	if errors.Is(err, toolbox.ErrOffline) {
		return "Nothing is fetched with --offline. Run `orangu analysers pull` where there is a network."
	}
	if failed, isFailedFetch := errors.AsType[*toolbox.FetchError](err); isFailedFetch {
		return Unavailable(fmt.Sprintf("The download failed: %v. `orangu analysers pull` tries again.", failed.Cause))
	}
	return Unavailable(err.Error() + ".")
}

var versionNumber = regexp.MustCompile(`\d+(\.\d+)+|\d+`)

func (p Program) findInstalled(ctx context.Context, on Machine, program found) (found, error) {
	program.path = shell.Outside(on.Checkout).LookUp(p.Command)
	if program.path == "" {
		return found{}, Unavailable(fmt.Sprintf("%s is not installed. %s", p.Command, p.Install))
	}
	for _, name := range slices.Concat(userVariables, p.Environment) {
		if value, isSet := os.LookupEnv(name); isSet {
			program.environment = append(program.environment, name+"="+value)
		}
	}
	printed, err := program.run(ctx, "", Command{Args: p.VersionArgs, Outside: true})
	version := versionNumber.Find(slices.Concat(printed.Stdout, printed.Stderr))
	if ctx.Err() != nil {
		return found{}, ctx.Err()
	}
	// macOS and version managers have stubs that only say that the program is missing.
	if err != nil || printed.Status != 0 || version == nil {
		return found{}, Unavailable(fmt.Sprintf("%s does not start. %s", p.Command, p.Install))
	}
	program.version = string(version)
	program.versions = []string{p.Command + " " + program.version}
	return program, nil
}

// version is "" in a test, whose build records no modules.
func (m Module) version() string {
	if build, isKnown := debug.ReadBuildInfo(); isKnown {
		for _, linked := range build.Deps {
			if linked.Path == m.Path {
				return strings.TrimPrefix(linked.Version, "v")
			}
		}
	}
	return ""
}

// Versions names a tool's parts with their versions. It fetches nothing.
// The error is [Unavailable] if the tool needs a command that this machine lacks.
func (t Tool) Versions(ctx context.Context, on Machine) ([]string, error) {
	if fetched := t.Program.Package; fetched != nil {
		return []string{fetched.Name + " " + fetched.Version}, nil
	}
	program, err := t.Program.find(ctx, on)
	return program.versions, err
}
