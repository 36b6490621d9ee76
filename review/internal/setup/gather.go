package setup

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check/repair"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/connect"
	"github.com/orangu/orangu/review/run"
)

// Evidence is what the repair pass finds in a job, before any calibration.
type Evidence struct {
	Model inference.Scoring
	// Suspects[i] belongs to Report.Files[i]. The report shows which files were scored completely.
	Suspects [][]repair.Suspect
	Report   *review.Report
}

// Gather runs the repair pass alone over a job, with the model that is configured for reviews.
func Gather(ctx context.Context, settings config.Settings, job run.Job, options Options) (Evidence, error) {
	model, cache, release, err := open(settings, options)
	if err != nil {
		return Evidence{}, err
	}
	defer release()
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
		Keys: connect.Keys(settings), Observe: options.Observe,
	}
	evidence.Report, err = driver.Review(ctx, job)
	if err != nil {
		return Evidence{}, err
	}
	return evidence, nil
}

// cachingScorer caches raw scores, so that an interrupted calibration resumes where it stopped, and recalibrating for a
// different false alarm rate needs no model.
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
