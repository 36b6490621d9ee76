package tool

// This file sets up a workspace in the sandbox for a tool that executes the project.

import (
	"context"
	"errors"
	"fmt"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/execute"
)

var errUnconfined = errors.New("a tool that executes the project must run in the sandbox")

// openInSandbox puts one side on the project's stage. The tests and other sandboxed tools wait for the stage until
// release is called.
func (a *analysis) openInSandbox(ctx context.Context, isBase bool) (_ *Workspace, release func(), err error) {
	if a.entireChange.Head.Files == nil {
		return nil, nil, errors.New("this change comes with no copy of its project")
	}
	version := a.entireChange.Base
	if !isBase {
		if version, err = a.headWithBaseSettings(ctx); err != nil {
			return nil, nil, err
		}
	}
	stage, err := execute.OpenStage(ctx, a.machine.Sandbox.Checkout)
	if err != nil {
		return nil, nil, err
	}
	release = func() { _ = stage.Close() } // the lock ends with the process at the latest
	confined, err := a.machine.Sandbox.Open(ctx, stage, version, change.PathsOf(a.entireChange.Items))
	if err != nil {
		release()
		return nil, nil, err
	}
	confined.IsBase, confined.Base = isBase, a.entireChange.Base
	return &Workspace{
		Dir: confined.Dir, Scratch: confined.Scratch, Checkout: a.machine.Checkout, Files: confined.Paths, Paths: confined.Paths,
		Changed: a.changed, IsBase: isBase, Sandbox: confined, program: a.program, base: a.base,
	}, release, nil
}

// headWithBaseSettings undoes what the change does to the tool's settings.
func (a *analysis) headWithBaseSettings(ctx context.Context) (execute.Version, error) {
	old, err := a.entireChange.Base.Files(ctx)
	if err != nil {
		return execute.Version{}, err
	}
	return a.entireChange.Head.With(a.entireChange.Base, func(path string) bool {
		before, after := a.base[path].Side, a.head[path].Side
		isSettings := a.tool.Settings.Has(before) || a.tool.Settings.Has(after)
		// A project that is reviewed in full may have no base to take the settings from.
		isOnlyInHead := before.Exists() && !old[path].Exists()
		return isSettings && !isOnlyInHead && !a.head.hasFileAbove(path)
	}), nil
}

// coverageOfSandboxError turns the sandbox's errors for a missing program or an exceeded limit into coverage.
func (t Tool) coverageOfSandboxError(err error) (_ check.Coverage, isFromSandbox bool) {
	if missing, isMissing := errors.AsType[execute.Missing](err); isMissing {
		return check.Coverage{Unavailable: string(missing)}, true
	}
	if stopped, isStopped := errors.AsType[execute.Stopped](err); isStopped {
		detail := fmt.Sprintf("%s did not finish: %v. Raise the limit in your orangu.conf.", t.Name, stopped)
		return check.Coverage{Gap: review.Gap{Reason: stopped.Reason(), Detail: detail}}, true
	}
	return check.Coverage{}, false
}
