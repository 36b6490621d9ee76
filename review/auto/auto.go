// Package auto reviews a change with a language model: it splits each file
// into prompts, reads the replies, and hands the evidence to package review.
package auto

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// DefaultMaxTokens caps a reply unless the configuration says otherwise.
const DefaultMaxTokens = 512

// Model answers prompts. It must be safe for concurrent use.
type Model interface {
	// Endpoint names where the model runs, without credentials.
	Endpoint() string
	Discover(ctx context.Context) (inference.Profile, error)
	Complete(ctx context.Context, request inference.Request) (inference.Reply, error)
}

// Source gives the two sides of a changed file. It must be safe for concurrent use.
type Source interface {
	Load(entry change.Entry) (before, after change.Content, err error)
}

// Cache keeps values by the hash of all that went into them. It may forget any.
type Cache interface {
	Get(key string) ([]byte, bool)
	Put(key string, value []byte)
}

// Reviewer holds what stays the same from one review to the next.
type Reviewer struct {
	Model Model
	// Cache may be nil.
	Cache Cache
	// MaxTokens caps each reply; 0 leaves that to the server.
	MaxTokens  int
	Threshold  review.Threshold
	Techniques Techniques
	// Measured, when set, gives what is known of a reviewer, and Minimum what that must be.
	Measured func(review.Reviewer) *review.Measurement
	Minimum  review.Minimum
	// Summarise asks the model for closing commentary.
	Summarise bool
	// Observe, when set, receives each event, one at a time.
	Observe func(Event)
}

// Job is one change to review.
type Job struct {
	Scope  review.Scope
	Items  []change.Item
	Rules  change.Rules
	Source Source
	// Waivers name the findings that people have let through.
	Waivers review.Waivers
	// Deep, when set, picks the files whose prompts get what Related gives.
	Deep    func(path string) bool
	Related func(diff *change.Diff) []Related
	// Remarks, by path, join the first check of each file.
	Remarks map[string][]Remark
}

// Run reviews the job. Whatever goes wrong once it has begun, the end of ctx
// included, shows as incomplete checks in the report. The error is for a
// review that cannot begin because the model is not set up.
func (r Reviewer) Run(ctx context.Context, job Job) (*review.Report, error) {
	started := time.Now()
	report := &review.Report{Scope: job.Scope, StartedAt: started.UTC().Truncate(time.Second)}
	for _, item := range job.Items {
		report.Files = append(report.Files, review.NewFile(item))
	}
	run := &run{Reviewer: r, job: job, schema: findingsSchema(r.Techniques)}
	if slices.ContainsFunc(job.Items, func(item change.Item) bool { return len(item.Categories) > 0 }) {
		if err := run.connect(ctx); err != nil {
			return nil, err
		}
	}
	run.describe()
	run.emit(Planned{Files: slices.Clone(report.Files)})
	run.reviewFiles(ctx, report.Files)

	for _, file := range report.Files {
		report.Usage = report.Usage.Plus(file.Usage())
	}
	if r.Summarise {
		run.summarise(ctx, report)
	}
	report.Reviewer = run.described
	report.Reviewer.ContextSize = run.contextSize()
	report.Seconds = time.Since(started).Round(time.Millisecond).Seconds()
	return report, nil
}

// run is the state that the files of one review share.
type run struct {
	Reviewer
	job       Job
	schema    inference.Schema
	described review.Reviewer
	profile   inference.Profile
	slots     *semaphore.Weighted
	breaker   breaker
	// learnedContext is the window that the server named when it refused a prompt.
	learnedContext atomic.Int64
	observing      sync.Mutex
}

// connect learns about the model. If it is out of reach, answers that it gave
// before still count.
func (r *run) connect(ctx context.Context) error {
	profile, err := r.Model.Discover(ctx)
	_, isFault := errors.AsType[*inference.Error](err)
	switch {
	case err == nil:
		r.rememberModel(profile)
	case isFault || ctx.Err() != nil:
		r.breaker.halt(gapFor(ctx, err))
		profile = r.recallModel(profile)
	default:
		return err
	}
	profile.Slots = max(profile.Slots, 1)
	r.profile, r.slots = profile, semaphore.NewWeighted(int64(profile.Slots))
	return nil
}

func (r *run) describe() {
	const shortDigest = 16
	r.described = review.Reviewer{
		Model: r.profile.Model, Weights: hash(r.profile.Identity)[:shortDigest], Endpoint: r.Model.Endpoint(), PromptVersion: PromptVersion,
		Techniques: r.Techniques.String(), MaxTokens: r.MaxTokens, Blocks: r.Threshold,
	}
	if r.Measured != nil {
		r.described.Measured = r.Measured(r.described)
	}
}

// reviewFiles fills in files, in parallel. A lane holds one file at a time,
// which bounds memory and keeps that file's prefix in the server's cache.
func (r *run) reviewFiles(ctx context.Context, files []review.File) {
	var (
		lanes sync.WaitGroup
		next  atomic.Int64
	)
	for lane := range max(r.profile.Slots, 1) {
		lanes.Go(func() {
			for index := int(next.Add(1)) - 1; index < len(files); index = int(next.Add(1)) - 1 {
				files[index] = r.reviewFile(ctx, index, lane)
				r.emit(FileEnded{Index: index, File: files[index]})
			}
		})
	}
	lanes.Wait()
}

func (r *run) contextSize() int {
	if learned := r.learnedContext.Load(); learned > 0 {
		return int(learned)
	}
	return r.profile.ContextSize
}

func (r *run) emit(event Event) {
	if r.Observe == nil {
		return
	}
	r.observing.Lock()
	defer r.observing.Unlock()
	r.Observe(event)
}

func label(index int, path string, category change.Category) string {
	return fmt.Sprintf("%d %s %s", index+1, path, category)
}
