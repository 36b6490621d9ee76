package project

import (
	"context"
	"fmt"
	"slices"

	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/analysers"
	"github.com/orangu/orangu/review/check/tests"
	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/runners"
	"github.com/orangu/orangu/review/execute/runners/custom"
)

// Runs reports whether the user has asked for the project's code to be run: by choice or, if choice is nil, in their
// own orangu.conf. Nothing in the repository can turn this on.
func (p *Project) Runs(choice *bool) bool {
	if choice != nil {
		return *choice
	}
	return p.settings.File.Run.Always
}

// Sandbox returns the sandbox that runs the project's code, or an error that says what to enable.
func (p *Project) Sandbox(ctx context.Context) (*execute.Machine, error) {
	private, guarded := p.Protected(ctx)
	machine, err := execute.OpenMachine(ctx, p.root, slices.Concat(private, guarded)...)
	if err != nil {
		return nil, fmt.Errorf("--run: %w", err)
	}
	bounds := p.settings.File.Run
	machine.Limits = execute.Limits{Time: bounds.Timeout, Memory: bounds.Memory, Disk: bounds.Disk}
	machine.Toolchains = bounds.Toolchains
	return machine, nil
}

// sandbox returns nil unless the user has asked for code to be run.
func (p *Plan) sandbox(ctx context.Context, options ReviewOptions) (*execute.Machine, error) {
	if !p.project.Runs(options.Run) {
		return nil, nil
	}
	// This is quick, so ignore cancellation: an early interrupt then still produces a report.
	return p.project.Sandbox(context.WithoutCancel(ctx))
}

// checkersOn returns the plan's checkers. Those that run the project's code get the machine, if there is one.
func (p *Plan) checkersOn(machine *execute.Machine) []check.Checker {
	checkers := slices.Clone(p.loaded.Checkers)
	if machine == nil {
		return checkers
	}
	forAnalysers := p.project.machine()
	forAnalysers.Sandbox = machine
	for _, able := range append(analysers.Checkers(forAnalysers), tests.Checker(machine, p.runners()...)) {
		idle := slices.IndexFunc(checkers, func(checker check.Checker) bool { return checker.Name == able.Name })
		checkers[idle] = able
	}
	return checkers
}

// runners returns the command that the base's policy names, or else the built-in runners.
func (p *Plan) runners() []execute.Runner {
	if rules := p.loaded.Policy; rules.JUnitCommand != "" {
		return []execute.Runner{custom.Runner(rules.JUnitCommand, rules.JUnitDependencies)}
	}
	return runners.All()
}
