// Package ask is the reviewer that asks a language model to list its findings.
//
// A file is shown as a numbered listing (listing.go), in as many windows as the model's context needs (budget.go).
// Each window is put to the model once for each category, in an order that lets the server reuse their common
// start (file.go). An exchange gets one usable reply and asks again where that may help (exchange.go). A reply
// counts only if the server is known to have held its prompt (context.go), and only if it can be read whole (reply.go).
// Whatever stays unanswered is a gap in the coverage (gaps.go).
//
// The prompts are the text files in prompts/, and the replies' schemas are the types in schema.go.
package ask

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/internal/faults"
)

const (
	// Version goes up with each change to what the model is asked or to how its reply is read.
	// A stored measurement holds for one version only.
	Version = 1
	// DefaultMaxTokens caps a reply unless the configuration says otherwise.
	DefaultMaxTokens = 512

	maxNameBytes = 200
)

// Model answers prompts. It must be safe for concurrent use.
type Model interface {
	// Endpoint names where the model runs, without credentials.
	Endpoint() string
	Complete(ctx context.Context, request inference.Request) (inference.Reply, error)
}

// Options set up a reviewer.
type Options struct {
	Model Model
	// Profile is what the model's server has said of itself.
	Profile inference.Profile
	// Outage, when set, is why the server could not be reached. Nothing is asked then.
	Outage error
	// MaxTokens caps each reply; 0 leaves that to the server.
	MaxTokens  int
	Techniques Techniques
	// SecondLook picks the claims that are worth verifying, in a deep review or under the technique Verify.
	SecondLook review.Threshold
}

// New gives a reviewer for one review. It remembers how the server has fared, so it is not for a second one.
func New(ctx context.Context, options Options) check.Reviewer {
	options.Profile.Slots = max(options.Profile.Slots, 1)
	r := &reviewer{
		options: options,
		system:  systemPrompt(options.Techniques),
		schema:  findingsSchema(options.Techniques),
		slots:   semaphore.NewWeighted(int64(options.Profile.Slots)),
	}
	r.window.stated, r.window.refuses = options.Profile.ContextSize, options.Profile.RefusesOverflow
	if options.Outage != nil {
		r.breaker.Halt(faults.Gap(ctx, options.Outage))
	}
	return check.Reviewer{
		Checker:   check.Checker{Name: review.Ask, Version: Version, File: r.reviewFile, Settings: r.settings},
		Lanes:     options.Profile.Slots,
		Describe:  r.describe,
		Summarise: r.summarise,
	}
}

// reviewer is the state that the files of one review share.
type reviewer struct {
	options Options
	system  string
	schema  inference.Schema
	// slots counts the requests that the server works on at once.
	slots   *semaphore.Weighted
	breaker faults.Breaker
	window  contextWindow
	// answeredAs is the model that the server last said had answered.
	answeredAs atomic.Pointer[string]
}

func (r *reviewer) describe() review.Reviewer {
	described := review.Reviewer{
		Model: r.options.Profile.Model, Endpoint: r.options.Model.Endpoint(), ContextSize: r.window.size(),
		PromptVersion: Version, Techniques: r.options.Techniques.String(), MaxTokens: r.options.MaxTokens,
	}
	answering := r.options.Profile.Running
	if named := r.answeredAs.Load(); named != nil {
		answering = *named
	}
	if answering != "" && answering != described.Model {
		described.Model, described.RequestedModel = answering, described.Model
	}
	// Stored measurements are found by this digest, so the way that it is made must not change.
	if identity := r.options.Profile.Identity; identity != "" {
		sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{identity}))
		described.Weights = fmt.Sprintf("%x", sum[:8])
	}
	return described
}

// settings is all that bears on an answer besides the file.
func (r *reviewer) settings(file *check.File) string {
	options := r.options
	parts := []string{
		promptsDigest(), string(r.schema.JSON), options.Techniques.String(), fmt.Sprint(options.MaxTokens),
		options.Model.Endpoint(), options.Profile.Model, options.Profile.Identity,
	}
	if r.verifies(file) {
		parts = append(parts, fmt.Sprint(options.SecondLook))
	}
	// An answer that was given when the context was thought larger may rest on a prompt that was cut.
	// A file that fits in any case keeps its answers, since some servers tell their context only now and then.
	if size := options.Profile.ContextSize; size > 0 && (file.Deep || !surelyFits(r.wholePromptBytes(file), size)) {
		parts = append(parts, fmt.Sprint("context ", size))
	}
	return fmt.Sprintf("%q", parts)
}

func (r *reviewer) verifies(file *check.File) bool {
	return file.Deep || r.options.Techniques.has(Verify)
}

// complete makes one request, and gives its cost with the reply.
func (r *reviewer) complete(ctx context.Context, request inference.Request) (inference.Reply, review.Usage, error) {
	started := time.Now()
	reply, err := r.options.Model.Complete(ctx, request)
	if reply.Model != "" {
		r.answeredAs.Store(new(safe.Clip(reply.Model, maxNameBytes)))
	}
	return reply, review.Usage{
		Requests:         1,
		PromptTokens:     reply.Usage.PromptTokens,
		CachedTokens:     reply.Usage.CachedTokens,
		CompletionTokens: reply.Usage.CompletionTokens,
		Seconds:          time.Since(started).Round(time.Millisecond).Seconds(),
	}, err
}
