package project

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/review/check/analysers"
	"github.com/orangu/orangu/review/check/analysers/toolbox"
	"github.com/orangu/orangu/review/run"
)

// Analyser is a compiler, a type checker or a linter that reviews run, with its state on this machine.
type Analyser struct {
	// Name is the name of the analyser's checker. For names what it reads, such as "Python".
	Name string `json:"name"`
	For  string `json:"for"`
	// Versions names each of its parts with its version, as far as that is known.
	Versions []string      `json:"versions"`
	State    AnalyserState `json:"state"`
	// Advice says how to get the analyser, if it is not fetched or not installed.
	Advice string `json:"advice,omitempty"`
}

// AnalyserState says whether a review would run an analyser.
type AnalyserState string

// The states of an analyser. An analyser that is not fetched is downloaded when a change first needs it.
const (
	AnalyserReady                      = AnalyserState(analysers.Ready)
	AnalyserNotFetched                 = AnalyserState(analysers.NotFetched)
	AnalyserNotInstalled               = AnalyserState(analysers.NotInstalled)
	AnalyserOff          AnalyserState = "off"
)

// Analysers lists the analysers, under the policy of the default branch. It fetches nothing.
func (p *Project) Analysers(ctx context.Context) ([]Analyser, error) {
	basePolicy, err := p.Policy(ctx)
	if err != nil {
		return nil, err
	}
	basePolicy = run.ByChecker(basePolicy, analysers.Checkers(p.machine()))
	statuses, err := analysers.List(ctx, p.machine())
	if err != nil {
		return nil, err
	}
	all := []Analyser{}
	for _, status := range statuses {
		next := Analyser{Name: status.Name, For: status.For, Versions: append([]string{}, status.Versions...), State: AnalyserOff}
		if basePolicy.Runs(status.Name, false) {
			next.State, next.Advice = AnalyserState(status.State), status.Advice
		}
		all = append(all, next)
	}
	return all, nil
}

// PullOptions say which analysers to fetch.
type PullOptions struct {
	// Names lists the analysers. If it is empty, all that can be fetched are.
	Names []string
	// Platform, such as "linux-arm64", is the platform of the machine that will run them.
	// The default is this machine's.
	Platform string
}

// Pulled is what a pull of analysers has done.
type Pulled struct {
	// Ready names each package that is now stored, with its version.
	Ready []string
	// Removed names the folders of the versions that are no longer used.
	Removed []string
}

// PullAnalysers fetches analysers ahead of their use. A failed download does not stop the others, so it may return both
// a result and an error. If all succeed, it removes the versions that this orangu does not use.
func (p *Project) PullAnalysers(ctx context.Context, options PullOptions) (Pulled, error) {
	wanted, err := analysers.Packages(options.Names)
	if err != nil {
		return Pulled{}, err
	}
	box := p.machine().Box
	box.Platform = toolbox.Platform(options.Platform)
	if box.Platform != "" && !slices.Contains(toolbox.Platforms(), box.Platform) {
		return Pulled{}, fmt.Errorf("there are no analysers for the platform %q; choose from %v", box.Platform, toolbox.Platforms())
	}
	// Download concurrently, so that a dead network costs one timeout instead of one for each analyser.
	failures := make([]error, len(wanted))
	var pulls sync.WaitGroup
	for i, pinned := range wanted {
		pulls.Go(func() { failures[i] = box.Pull(ctx, pinned) })
	}
	pulls.Wait()
	var pulled Pulled
	for i, pinned := range wanted {
		if failures[i] == nil {
			pulled.Ready = append(pulled.Ready, pinned.String())
		}
	}
	if err := errors.Join(failures...); err != nil {
		return pulled, err
	}
	pulled.Removed, err = box.Prune(toolbox.All())
	return pulled, err
}

// machine describes this computer to the analysers: where their tools are stored, and where the checkout is.
func (p *Project) machine() analysers.Machine {
	box := toolbox.Box{Dir: filepath.Join(p.settings.Home, "data", "analysers"), Offline: p.options.Offline}
	// Outside a repository the root is just the folder that was opened, which may well be the user's home.
	if p.repoErr == nil {
		box.WorkTree = p.root
	}
	if pulling := p.settings.Pulling; pulling != nil {
		box.Progress = func(progress toolbox.Progress) { pulling(models.Progress(progress)) }
	}
	return analysers.Machine{Box: box, Checkout: p.root}
}
