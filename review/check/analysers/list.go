package analysers

// This file says which tools a machine has, and which of them can be fetched.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/check/analysers/internal/tool"
	"github.com/orangu/orangu/review/check/analysers/toolbox"
)

// State says whether a tool would run on a machine.
type State string

// The states of a tool.
const (
	Ready State = "ready"
	// NotFetched means that the tool is not downloaded yet. A review fetches it on first use.
	NotFetched   State = "not_fetched"
	NotInstalled State = "not_installed"
)

// Status describes one tool on a machine.
type Status struct {
	// Name is the name of the tool's checker. For names what it reads, such as "Python".
	Name, For string
	// Versions names each of its parts with its version, as far as that is known.
	Versions []string
	State    State
	// Advice says how to get a tool that is not ready.
	Advice string
}

// List describes every tool. It fetches nothing.
func List(ctx context.Context, on Machine) ([]Status, error) {
	return list(ctx, table, on)
}

func list(ctx context.Context, tools []tool.Tool, on Machine) ([]Status, error) {
	var all []Status
	for _, analyser := range tools {
		versions, err := analyser.Versions(ctx, on)
		status := Status{Name: analyser.Name, For: analyser.For, Versions: versions, State: Ready}
		missing, isMissing := errors.AsType[tool.Unavailable](err)
		switch pinned := analyser.Program.Package; {
		case isMissing:
			status.State, status.Advice = NotInstalled, string(missing)
		case err != nil:
			return nil, err
		case pinned != nil && !slices.Contains(pinned.Platforms(), toolbox.ThisPlatform):
			status.State, status.Advice = NotInstalled, fmt.Sprintf("%s is not available for %s.", pinned, toolbox.ThisPlatform)
		case pinned != nil && !on.Box.Has(*pinned):
			status.State, status.Advice = NotFetched, fmt.Sprintf("Get it now with `orangu analysers pull %s`.", pinned.Name)
		}
		all = append(all, status)
	}
	return all, nil
}

// Packages returns the packages to fetch for the named tools, or for all tools if names is empty. A name may be a
// tool's or its package's, in any letter case.
func Packages(names []string) ([]toolbox.Package, error) {
	return packages(table, names)
}

func packages(tools []tool.Tool, names []string) ([]toolbox.Package, error) {
	if len(names) == 0 {
		return toolbox.All(), nil
	}
	var wanted []toolbox.Package
	for _, name := range names {
		next, err := packageNamed(tools, strings.ToLower(name))
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(wanted, func(other toolbox.Package) bool { return other.Name == next.Name }) {
			wanted = append(wanted, next)
		}
	}
	return wanted, nil
}

func packageNamed(tools []tool.Tool, name string) (toolbox.Package, error) {
	var known []string
	for _, pinned := range toolbox.All() {
		if pinned.Name == name {
			return pinned, nil
		}
		known = append(known, pinned.Name)
	}
	index := slices.IndexFunc(tools, func(analyser tool.Tool) bool { return analyser.Name == name })
	if index < 0 {
		return toolbox.Package{}, fmt.Errorf("there is no analyser %q; those that can be pulled are %s", name, strings.Join(known, ", "))
	}
	switch program := tools[index].Program; {
	case program.Package != nil:
		return *program.Package, nil
	case program.Command != "":
		return toolbox.Package{}, fmt.Errorf("%s cannot be pulled, as it uses the installed %s. %s", name, program.Command, program.Install)
	}
	return toolbox.Package{}, fmt.Errorf("%s is a part of orangu, and needs no pull", name)
}
