// Package rust runs Cargo in the sandbox, for the test runner and for clippy.
//
// It finds the packages that a change can affect (packages.go) and an installed toolchain (toolchain.go). Cargo runs
// offline, with a CARGO_HOME of its own (home.go), and starts from what was last compiled on the base (cache.go).
package rust

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/orangu/orangu/review/execute"
)

// Job describes Cargo work, such as testing or linting, on some of a project's packages.
type Job struct {
	// Name names the job's build cache.
	Name string
	// Folders are the folders of the packages.
	Folders []string
	// Compile is the Cargo arguments that build all the dependencies which the job needs for one package.
	Compile []string
}

// Cargo runs commands on one workspace.
type Cargo struct {
	in         *execute.Workspace
	job        Job
	toolchains map[string]Toolchain
	read       []string
}

// Open prepares a workspace in which nothing has run yet. It may first switch the stage to the base, to compile and
// cache the dependencies. Call [Cargo.Keep] after the last command.
func Open(ctx context.Context, in *execute.Workspace, installed *Toolchains, job Job) (*Cargo, error) {
	c := &Cargo{in: in, job: job, toolchains: map[string]Toolchain{}}
	var err error
	for _, folder := range job.Folders {
		if c.toolchains[folder], err = installed.For(ctx, in, folder); err != nil {
			return nil, err
		}
	}
	packages := PackagesIn(in)
	if err := c.warm(ctx, packages, installed); err != nil {
		return nil, err
	}
	if c.read, err = makeHome(c.home()); err != nil {
		return nil, err
	}
	var roots []string
	for _, folder := range job.Folders {
		roots = append(roots, packages.Root(folder))
	}
	for _, root := range slices.Compact(slices.Sorted(slices.Values(roots))) {
		vendored, err := addUntracked(in, root)
		if err != nil {
			return nil, err
		}
		c.read = append(c.read, vendored...)
	}
	return c, c.restore()
}

func (c *Cargo) home() string   { return filepath.Join(c.in.Scratch, "cargo") }
func (c *Cargo) target() string { return filepath.Join(c.in.Scratch, "target") }

// Toolchain returns the toolchain for one of the job's packages.
func (c *Cargo) Toolchain(folder string) Toolchain { return c.toolchains[folder] }

// Run starts a program of the toolchain in a package's folder. Standard error is merged into Stdout in order, because
// Cargo names a test program on one stream and the program prints its results on the other.
//
// Cargo is given one package at a time. With several it would unify their features, and one package's results would
// depend on which others were selected.
func (c *Cargo) Run(ctx context.Context, folder, program string, args ...string) (execute.Printed, error) {
	toolchain := c.toolchains[folder]
	return c.in.Run(ctx, execute.Command{
		Args: append([]string{"sh", "-c", `exec "$@" 2>&1`, "sh", toolchain.Program(program)}, args...),
		Dir:  folder,
		Path: []string{filepath.Dir(toolchain.Program(program))},
		Read: slices.Concat(toolchain.folders(), c.read),
		Environment: []string{
			"CARGO_HOME=" + c.home(), "CARGO_TARGET_DIR=" + c.target(), "CARGO_NET_OFFLINE=true",
			"CARGO_TERM_COLOR=never", "CARGO_TERM_QUIET=false", "CARGO_TERM_VERBOSE=false",
			// Incremental builds and debug information would only make the build slower, and its cache larger.
			"CARGO_INCREMENTAL=0", "CARGO_PROFILE_DEV_DEBUG=0", "CARGO_PROFILE_TEST_DEBUG=0",
		},
	})
}
