package project

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check/repair"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/connect"
	"github.com/orangu/orangu/review/policy"
	"github.com/orangu/orangu/review/run"
)

// calibrationFor prefers the repository's calibration to the user's, and that to the one that comes
// with orangu. For a model that has none it gives the default model's, and calibrated is false.
func (p *Project) calibrationFor(
	model inference.Scoring, rules policy.Policy,
) (_ repair.Calibration, calibrated bool, _ error) {
	const advice = "run `orangu eval --calibrate` again, or remove it"
	if rules.Calibration != "" {
		const name = policy.CalibrationName + " on the base branch"
		committed, err := repair.ParseCalibration([]byte(rules.Calibration))
		switch {
		case errors.Is(err, repair.ErrStale):
			p.Warn(fmt.Sprintf("%s is not used, as %v; %s", name, err, advice))
		case err != nil:
			return repair.Calibration{}, false, fmt.Errorf("%s: %w; %s", name, err, advice)
		case committed.Fits(model):
			return committed, true, nil
		default:
			p.Warn(fmt.Sprintf("%s is not used, as it is for another model or form", name))
		}
	}
	path := p.calibrationPath(model)
	stored, err := readCalibration(path)
	if err == nil && stored.Fits(model) {
		return stored, true, nil
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		p.Warn(fmt.Sprintf("%s is not used (%v); %s", path, err, advice))
	}
	shipped, known := repair.Shipped(model)
	return shipped, known, nil
}

func readCalibration(path string) (repair.Calibration, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return repair.Calibration{}, err
	}
	return repair.ParseCalibration(data)
}

// calibrationPath is named by a hash, since a server chooses what its model is called.
func (p *Project) calibrationPath(model inference.Scoring) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", strings.ToLower(model.Model), model.Form))
	return p.home().Data("calibrations", fmt.Sprintf("%x.json", sum[:8]))
}

// KeepCalibration stores a calibration, and gives the file's path. Its model gets the repair pass from then on.
func (p *Project) KeepCalibration(calibration repair.Calibration) (string, error) {
	data, err := json.MarshalIndent(calibration, "", "  ")
	if err != nil {
		return "", err
	}
	path := p.calibrationPath(inference.Scoring{Model: calibration.Model, Form: calibration.Form})
	return path, store.WritePrivate(path, append(data, '\n'))
}

// Evidence is what the repair pass finds in a job, before any calibration.
type Evidence struct {
	Model inference.Scoring
	// Suspects go with the report's files by index. The report tells which files were scored whole.
	Suspects [][]repair.Suspect
	Report   *review.Report
}

// Gather runs the repair pass alone over a job, with the model that is configured for reviews.
func (p *Project) Gather(ctx context.Context, job run.Job, options RunOptions) (Evidence, error) {
	model, err := p.connectReviewer(options)
	if err != nil {
		return Evidence{}, err
	}
	cache := p.home().Cache()
	defer func() {
		p.WarnOn(model.Close(), "the prompts were not all saved")
		p.WarnOn(cache.Close(), "the answers were not all cached")
	}()
	profile, err := model.Discover(ctx)
	if err != nil {
		return Evidence{}, err
	}
	if profile.Scoring == (inference.Scoring{}) {
		return Evidence{}, cannotScore(model)
	}
	var scorer repair.Scorer = model
	if !options.NoCache {
		scorer = cachingScorer{model, cache, profile.Identity}
	}
	evidence := Evidence{Model: profile.Scoring, Suspects: make([][]repair.Suspect, len(job.Items()))}
	collect := func(file int, suspects []repair.Suspect) {
		evidence.Suspects[file-1] = append(evidence.Suspects[file-1], suspects...)
	}
	driver := run.Driver{
		Reviewer: repair.New(ctx, repair.Options{
			Model: scorer, Endpoint: model.Endpoint(), Profile: profile, Collect: collect, TokenLimit: options.TokenLimit,
		}),
		Keys: connect.Keys(p.settings), Observe: options.Observe,
	}
	evidence.Report, err = driver.Review(ctx, job)
	if err != nil {
		return Evidence{}, err
	}
	p.logCost(options.command(), evidence.Report.Reviewer, evidence.Report.Usage, evidence.Report.Seconds)
	return evidence, nil
}

func (p *Project) connectReviewer(options RunOptions) (*connect.Model, error) {
	server, err := p.settings.ServerFor(config.RoleReview)
	if err != nil {
		return nil, err
	}
	return connect.To(p.settings, server, options.PromptDir)
}

// cachingScorer keeps raw scores, so that an interrupted calibration goes on
// where it stopped, and another false alarm rate needs no model.
type cachingScorer struct {
	scorer   repair.Scorer
	cache    run.Cache
	identity string
}

func (c cachingScorer) Score(ctx context.Context, request inference.ScoreRequest) (inference.ScoreReply, error) {
	encoded, _ := json.Marshal(request) // plain values
	key := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "score %q %s", c.identity, encoded)))
	var reply inference.ScoreReply
	data, found := c.cache.Get(key)
	if found && json.Unmarshal(data, &reply) == nil && reply.Answers(request) {
		return inference.ScoreReply{Results: reply.Results}, nil
	}
	reply, err := c.scorer.Score(ctx, request)
	if err == nil {
		data, _ = json.Marshal(reply) // it was read from JSON
		c.cache.Put(key, data)
	}
	return reply, err
}
