// Package ask is the reviewer that asks a language model to list its findings.
//
// A file is shown as a numbered listing, after the author's intent and the related code (listing.go), in as many
// windows as the model's context needs (budget.go). Each window is put to the model once for all its categories,
// or else once for each, in an order that lets the server reuse their common start (file.go). The whole-change
// check shows the diffs of many files together, in groups (groups.go, whole.go).
//
// An exchange gets one usable reply and asks again where that may help (exchange.go), and may have the model look
// again at what it found (verify.go). A reply counts only if the server is known to have held its prompt
// (context.go), and only if it can be read whole (reply.go). Whatever stays unanswered is a gap (gaps.go).
//
// The prompts are the text files in prompts/, and the replies' schemas are the types in schema.go.
package ask

import (
	"cmp"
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
	"github.com/orangu/orangu/review/tuning"
)

const (
	// Version goes up with each change to what the model is asked about a file, or to how its reply is read.
	// A stored measurement holds for one version only.
	Version = 2
	// cacheVersion goes up with a change that makes cached answers unsafe, and leaves measurements as they are.
	cacheVersion = 1

	maxNameBytes = 200
)

// DefaultMaxTokens caps a reply unless the configuration says otherwise. A context size of 0 is not known.
func DefaultMaxTokens(contextSize int) int {
	const least, most = 512, 2048
	if contextSize == 0 {
		return most
	}
	return min(max(contextSize/8, least), most)
}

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
	Techniques tuning.Techniques
	// SecondLook picks the claims that are worth verifying, in a deep review or under the technique Verify.
	SecondLook review.Threshold
	Requests   tuning.Requests
	// TokenLimit, when set, ends the asking once the review has used that many.
	TokenLimit int
	Prices     review.Prices
}

// New gives the reviewer and the cross-file checker of a new [Client].
func New(ctx context.Context, options Options) (_ check.Reviewer, crossFile check.Checker) {
	return NewClient(ctx, options).Checkers()
}

// NewClient is for one review. It remembers how the server has fared, so it is not for a second.
func NewClient(ctx context.Context, options Options) Client {
	options.Profile.Slots = max(options.Profile.Slots, 1)
	r := &reviewer{
		options: options,
		system:  systemPrompt(options.Techniques),
		schema:  findingsSchema(options.Techniques),
		slots:   semaphore.NewWeighted(int64(options.Profile.Slots)),
	}
	r.allowance.Limit = options.TokenLimit
	r.window.stated, r.window.refuses = options.Profile.ContextSize, options.Profile.RefusesOverflow
	if options.Outage != nil {
		r.breaker.Halt(faults.Gap(ctx, options.Outage))
	}
	return Client{r}
}

// Checkers gives the reviewer of each file, and the checker through which the same model sees the change as a whole.
func (c Client) Checkers() (_ check.Reviewer, crossFile check.Checker) {
	r := c.reviewer
	reviewer := check.Reviewer{
		Checker:      check.Checker{Name: review.Ask, Version: Version, File: r.reviewFile, Settings: r.settings},
		Lanes:        r.options.Profile.Slots,
		Describe:     r.describe,
		ReadsRelated: true,
		Deepens:      true,
		Summarise:    r.summarise,
	}
	return reviewer, check.Checker{Name: review.WholeChecker, Title: review.WholeTitle, Version: Version, Change: r.reviewChange}
}

// reviewer is the state that the files of one review share.
type reviewer struct {
	options Options
	system  string
	schema  inference.Schema
	// slots counts the requests that the server works on at once.
	slots     *semaphore.Weighted
	breaker   faults.Breaker
	allowance faults.Allowance
	window    contextWindow
	// answeredAs is the model that the server last said had answered.
	answeredAs atomic.Pointer[string]
}

func (r *reviewer) describe() review.Reviewer {
	described := review.Reviewer{
		Model: r.options.Profile.Model, Endpoint: r.options.Model.Endpoint(), ContextSize: r.window.size(),
		PromptVersion: Version, Techniques: r.options.Techniques.String(), MaxTokens: r.options.MaxTokens,
		Prices: r.options.Prices, Device: r.options.Profile.Device,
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

// commonSettings is what bears on every answer.
func (r *reviewer) commonSettings() string {
	options := r.options
	return fmt.Sprintf("%q", []string{
		promptsDigest(), fmt.Sprint(cacheVersion), options.Techniques.String(), fmt.Sprint(options.MaxTokens),
		options.Model.Endpoint(), options.Profile.Model, options.Profile.Identity,
	})
}

// settings is all that bears on an answer besides the file.
func (r *reviewer) settings(file *check.File) string {
	options := r.options
	parts := []string{r.commonSettings(), string(r.schema.JSON), renderIntent(file.Intent.Within(maxDescriptionBytes))}
	// A fault is filed under one of the categories that share a request. The others are clean only beside that one.
	if !r.asksApart(file) {
		parts = append(parts, fmt.Sprint(file.Categories))
	}
	if file.Deep || options.Techniques.Has(tuning.Verify) {
		parts = append(parts, fmt.Sprint(options.SecondLook))
	}
	// An answer that was given when the context was thought larger may rest on a prompt that was cut.
	// A file that fits in any case keeps its answers, since some servers tell their context only now and then.
	if size := options.Profile.ContextSize; size > 0 && !surelyFits(r.wholePromptBytes(file), size) {
		parts = append(parts, fmt.Sprint("context ", size))
	}
	return fmt.Sprintf("%q", parts)
}

// asksApart reports whether each of a file's categories gets a request of its own.
func (r *reviewer) asksApart(file *check.File) bool {
	keepsPrefix := r.options.Profile.Cache != inference.CacheAfterFirst
	return file.Deep || r.options.Requests == tuning.PerCategory || r.options.Requests != tuning.PerFile && keepsPrefix
}

// holding does work while it holds some of the server's slots. The wait needs
// no context, since every holder returns as soon as the review is cancelled.
func (r *reviewer) holding(slots int, work func()) {
	_ = r.slots.Acquire(context.Background(), int64(slots))
	defer r.slots.Release(int64(slots))
	work()
}

// complete makes one request, and gives its cost with the reply.
func (r *reviewer) complete(ctx context.Context, request inference.Request) (inference.Reply, review.Usage, error) {
	expected := sizeOf(request.Messages) / expectedTokenBytes
	if err := r.allowance.Take(expected); err != nil {
		return inference.Reply{}, review.Usage{}, err
	}
	started := time.Now()
	reply, err := r.options.Model.Complete(ctx, request)
	used := 0
	if err == nil {
		// A server that does not count must not get past the limit that way.
		used = cmp.Or(promptTokens(reply.Usage), expected) +
			cmp.Or(reply.Usage.CompletionTokens, len(reply.Content)/expectedTokenBytes)
	}
	r.allowance.Correct(used - expected)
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
