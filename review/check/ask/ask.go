// Package ask is the reviewer that asks a language model to list its findings.
//
// A file is shown as a numbered listing, after the author's intent and the related code (listing.go). A file that does
// not fit the model's context window is split into windows: stretches of the diff that each fit one prompt (budget.go).
// The model is asked about each window once for all categories, or once per category in an order that lets the server
// reuse the prompts' common prefix (file.go). The cross-file check shows the diffs of many files together, in groups
// (groups.go, crossfile.go).
//
// An exchange obtains one usable reply, retrying where that may help (exchange.go), and may ask the model to verify its
// findings (verify.go). A reply counts only if the server is known not to have truncated the prompt (context.go), and
// only if all of the reply can be parsed (reply.go). A question that stays unanswered becomes a gap: a recorded reason
// why the check is incomplete (gaps.go).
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
	// Version goes up with each change to what the model is asked about a file, or to how its reply is read. A stored
	// measurement is valid for one version only.
	Version = 2
	// cacheVersion goes up with a change that invalidates cached answers but not stored measurements.
	cacheVersion = 1

	maxNameBytes = 200
)

// DefaultMaxTokens returns the cap on a reply's tokens when the configuration sets none. A contextSize of 0 means unknown.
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
	// Profile is what the server reports about itself and its model.
	Profile inference.Profile
	// Outage, when set, is why the server could not be reached. Nothing is asked then.
	Outage error
	// MaxTokens caps each reply; 0 leaves that to the server.
	MaxTokens  int
	Techniques tuning.Techniques
	// SecondLook is the severity and confidence from which a claim is verified by a second request, in a deep review or
	// under the technique Verify.
	SecondLook review.Threshold
	Requests   tuning.Requests
	// TokenLimit, when set, stops further requests once the review has used that many tokens.
	TokenLimit int
	Prices     review.Prices
}

// New returns the reviewer and the cross-file checker of a new [Client].
func New(ctx context.Context, options Options) (_ check.Reviewer, crossFile check.Checker) {
	return NewClient(ctx, options).Checkers()
}

// NewClient returns a client for one review. Do not reuse it: it remembers the server's failures and the tokens spent.
func NewClient(ctx context.Context, options Options) Client {
	options.Profile.Slots = max(options.Profile.Slots, 1)
	r := &reviewer{
		options: options,
		system:  systemPrompt(options.Techniques),
		schema:  findingsSchema(options.Techniques),
		slots:   semaphore.NewWeighted(int64(options.Profile.Slots)),
	}
	r.allowance.Limit = options.TokenLimit
	r.contextWindow.stated, r.contextWindow.refuses = options.Profile.ContextSize, options.Profile.RefusesOverflow
	if options.Outage != nil {
		r.breaker.Halt(faults.Gap(ctx, options.Outage))
	}
	return Client{r}
}

// Checkers returns the per-file reviewer and the cross-file checker, which use the same model.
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
	slots         *semaphore.Weighted
	breaker       faults.Breaker
	allowance     faults.Allowance
	contextWindow contextWindow
	// answeredAs is the model name in the server's latest reply.
	answeredAs atomic.Pointer[string]
}

func (r *reviewer) describe() review.Reviewer {
	described := review.Reviewer{
		Model: r.options.Profile.Model, Endpoint: r.options.Model.Endpoint(), ContextSize: r.contextWindow.size(),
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

// commonSettings returns the part of the cache key that every request shares.
func (r *reviewer) commonSettings() string {
	options := r.options
	return fmt.Sprintf("%q", []string{
		promptsDigest(), fmt.Sprint(cacheVersion), options.Techniques.String(), fmt.Sprint(options.MaxTokens),
		options.Model.Endpoint(), options.Profile.Model, options.Profile.Identity,
	})
}

// settings returns the cache key's inputs other than the file itself.
func (r *reviewer) settings(file *check.File) string {
	options := r.options
	parts := []string{r.commonSettings(), string(r.schema.JSON), renderIntent(file.Intent.Within(maxDescriptionBytes))}
	// When categories share a request, the model files each finding under only one of them. A category that came back
	// clean might not if it were asked alone, so the key includes the set of categories.
	if !r.asksApart(file) {
		parts = append(parts, fmt.Sprint(file.Categories))
	}
	if file.Deep || options.Techniques.Has(tuning.Verify) {
		parts = append(parts, fmt.Sprint(options.SecondLook))
	}
	// An answer cached under a larger context size may come from a truncated prompt, so the key includes the size. It
	// is left out for a file that certainly fits: some servers report their context size only intermittently, which
	// would otherwise invalidate the cache.
	if size := options.Profile.ContextSize; size > 0 && !surelyFits(r.maxPromptBytes(file), size) {
		parts = append(parts, fmt.Sprint("context ", size))
	}
	return fmt.Sprintf("%q", parts)
}

// asksApart reports whether each of a file's categories gets a request of its own.
func (r *reviewer) asksApart(file *check.File) bool {
	keepsPrefix := r.options.Profile.Cache != inference.CacheAfterFirst
	return file.Deep || r.options.Requests == tuning.PerCategory || r.options.Requests != tuning.PerFile && keepsPrefix
}

// withSlots runs work while it occupies that many of the server's slots. The wait needs no context, since all work
// returns as soon as the review is cancelled.
func (r *reviewer) withSlots(slots int, work func()) {
	_ = r.slots.Acquire(context.Background(), int64(slots))
	defer r.slots.Release(int64(slots))
	work()
}

// complete sends one request, and returns the reply and its cost.
func (r *reviewer) complete(ctx context.Context, request inference.Request) (inference.Reply, review.Usage, error) {
	expected := sizeOf(request.Messages) / expectedTokenBytes
	if err := r.allowance.Take(expected); err != nil {
		return inference.Reply{}, review.Usage{}, err
	}
	started := time.Now()
	reply, err := r.options.Model.Complete(ctx, request)
	used := 0
	if err == nil {
		// Estimate the tokens if the server reports no usage, or the token limit would never be reached.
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
