package workspace

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/auto"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/eval"
	"github.com/orangu/orangu/review/eval/mutate"
	"github.com/orangu/orangu/review/git"
)

// Trial is cases for a reviewer to be measured on.
type Trial struct {
	Source string
	Cases  []eval.Case
	Rules  change.Rules
	Policy config.Policy
	Runs   int
}

// ReadCases reads a file of labelled cases.
func ReadCases(path string, rules change.Rules) ([]eval.Case, error) {
	text, err := readText(path, eval.MaxBytes)
	if err != nil {
		return nil, err
	}
	cases, err := eval.ParseCases(text, rules)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return cases, nil
}

// TrialPolicy is the policy that reviews here would have, so that the measurement holds for them.
func (w *Workspace) TrialPolicy(ctx context.Context) (config.Policy, error) {
	return w.standingPolicy(ctx)
}

// Measure has a model review the cases in the way that it reviews a change, and stores how it did.
func (w *Workspace) Measure(ctx context.Context, trial Trial, server config.Server, options ReviewOptions) (eval.Result, error) {
	model, err := w.Connect(server, options.PromptDir)
	if err != nil {
		return eval.Result{}, err
	}
	defer func() { w.warnOn(model.Close(), "the prompts were not all saved") }()
	cache := w.Home.Cache()
	defer func() { w.warnOn(cache.Close(), "the answers were not all cached") }()

	reviewer, job := w.Reviewer(model, trial.Policy), eval.Job(trial.Cases, trial.Rules)
	reviewer.Observe, reviewer.Measured, reviewer.Minimum = options.Observe, nil, review.Minimum{}
	var reports []*review.Report
	fair := true
	for run := range trial.Runs {
		if !options.NoCache {
			reviewer.Cache = runCache{cache, run}
		}
		report, err := reviewer.Run(ctx, job)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return eval.Result{}, err
		}
		for _, check := range report.Checks() {
			if fair && (check.Reason.IsOutage() || check.Reason == review.Unauthorized || check.Reason == review.UnknownModel) {
				fair = false
				w.options.Warn("this result is not stored, as it measures the server and not the model. " + check.Detail)
			}
		}
		for _, cause := range export.Causes(report) {
			w.options.Warn(cause.String())
		}
		reports = append(reports, report)
		w.warnOn(w.Home.Log(store.Activity{
			Time: report.StartedAt, Workspace: w.Root, Command: "eval", Model: report.Reviewer.Model, Seconds: report.Seconds, Usage: report.Usage,
		}), "the run was not logged for statistics")
	}
	result := eval.Judge(trial.Cases, reports)
	// With only one kind of case, one of the two figures would be a 0 that means nothing.
	isClean := func(c eval.Case) bool { return len(c.Defects) == 0 }
	if fair && slices.ContainsFunc(trial.Cases, isClean) && slices.ContainsFunc(trial.Cases, func(c eval.Case) bool { return !isClean(c) }) {
		w.warnOn(w.keepMeasurement(result, trial), "the result was not stored")
	}
	return result, nil
}

// runCache gives each repeated run answers of its own.
type runCache struct {
	cache auto.Cache
	run   int
}

func (c runCache) key(key string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, c.run, key)))
}

func (c runCache) Get(key string) ([]byte, bool) { return c.cache.Get(c.key(key)) }
func (c runCache) Put(key string, value []byte)  { c.cache.Put(c.key(key), value) }

const measurementVersion = 1

type storedMeasurement struct {
	Version int    `json:"version"`
	Model   string `json:"model"`
	review.Measurement
}

func (w *Workspace) measurementPath(reviewer review.Reviewer) string {
	return w.Home.Data("measurements", reviewer.Key()+".json")
}

func (w *Workspace) keepMeasurement(result eval.Result, trial Trial) error {
	data, err := json.Marshal(storedMeasurement{measurementVersion, result.Reviewer.Model, review.Measurement{
		Recall: result.Recall, FalseAlarmRate: result.FalseAlarmRate, IncompleteRate: result.IncompleteRate,
		Cases: len(trial.Cases), Source: trial.Source, Categories: trial.Rules.Categories, Date: time.Now().UTC().Truncate(time.Second),
	}})
	if err != nil {
		return err
	}
	return store.WritePrivate(w.measurementPath(result.Reviewer), data)
}

func (w *Workspace) measurement(reviewer review.Reviewer) *review.Measurement {
	var stored storedMeasurement
	if data, err := os.ReadFile(w.measurementPath(reviewer)); err != nil || json.Unmarshal(data, &stored) != nil || stored.Version != measurementVersion {
		return nil
	}
	return &stored.Measurement
}

const (
	mostCommits     = 1000
	mostMutantLines = 1500
)

// Mutants makes twins from recent commits, newest first: each as it was, and
// with one planted defect. It reads only git's objects.
func (w *Workspace) Mutants(ctx context.Context, rules change.Rules, limit int, seed uint64) (cases []eval.Case, err error) {
	if w.repoErr != nil {
		return nil, w.repoErr
	}
	plan, err := w.Plan(ctx, git.Selection{Staged: true})
	if err != nil {
		return nil, err
	}
	defer plan.Close()
	for commit, err := range w.repo.RecentChanges(ctx, mostCommits) {
		if err != nil {
			return nil, err
		}
		sum := sha256.Sum256(fmt.Append(nil, seed, commit.ID))
		random := rand.New(rand.NewChaCha8(sum))
		items := plan.Rules.Plan(commit.Entries)
		random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
		for _, item := range items {
			if twins := plan.twins(item, commit.ID, rules, random); twins != nil {
				cases = append(cases, twins...)
				break
			}
		}
		if len(cases)+2 > limit && len(cases) > 0 {
			break
		}
	}
	if len(cases) == 0 {
		return nil, errors.New("no recent commit changes code in which a defect can be planted; measure on labelled cases with --cases FILE")
	}
	return cases, nil
}

func (p *Plan) twins(item change.Item, commit string, rules change.Rules, random *rand.Rand) []eval.Case {
	language := parse.LanguageOf(item.Path())
	if language == nil || item.Skip != "" || !item.New.Exists() || item.New.Kind == change.Symlink || rules.Plan([]change.Entry{item.Entry})[0].Skip != "" {
		return nil
	}
	before, after, err := p.Source.Load(item.Entry)
	diff, _, _ := change.Compare(item.Entry, before, after)
	if err != nil || diff == nil || len(diff.Lines) > mostMutantLines {
		return nil
	}
	var added []int
	for _, row := range diff.Rows {
		if row.Op == change.Add {
			added = append(added, row.New)
		}
	}
	clean := eval.Case{ID: commit[:12], Source: commit, Language: language.Name, Path: item.Path(), After: change.Decode(after.Data), Defects: []eval.Defect{}}
	if item.Old.Exists() {
		clean.Before = new(change.Decode(before.Data))
	}
	mutant, defect, ok := mutate.Plant(language, clean.After, added, random)
	// Undoing the whole commit would leave nothing to review.
	if !ok || mutant == change.Decode(before.Data) {
		return nil
	}
	planted := clean
	planted.ID, planted.After, planted.Defects = fmt.Sprintf("%s %s:%d %s", clean.ID, clean.Path, defect.StartLine, defect.Note), mutant, []eval.Defect{defect}
	return []eval.Case{planted, clean}
}
