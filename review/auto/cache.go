package auto

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// record is a whole check as the cache holds it: what the model said, before
// policy decides what blocks.
type record struct {
	Claims  []claim            `json:"claims"`
	Covered []change.LineRange `json:"covered"`
	Usage   review.Usage       `json:"usage"`
	// Largest is the longest prompt in bytes, and ContextSize what the window was believed to be.
	Largest     int `json:"largest"`
	ContextSize int `json:"context_size"`
	// Crowded holds the full lists that ended the asking because one claim blocked.
	Crowded [][]claim `json:"crowded,omitempty"`
}

func (r *record) add(answer answer) {
	r.Claims = append(r.Claims, answer.claims...)
	if answer.crowded {
		r.Crowded = append(r.Crowded, answer.claims)
	}
}

func hash(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:])
}

// modelKey covers all that bears on an answer besides the prompt's own text.
func (r *run) modelKey() string {
	return hash(strconv.Itoa(PromptVersion), r.Techniques.system(), string(r.schema.JSON), r.Techniques.String(),
		r.Model.Endpoint(), r.profile.Model, r.profile.Identity, strconv.Itoa(r.MaxTokens))
}

func (f *fileReview) fileKey() string {
	sum := sha256.New()
	listing := bufio.NewWriter(sum)
	f.prompt.write(listing, [][]change.Row{f.diff.Rows})
	_ = listing.Flush() // a hash takes every write
	return hash(f.modelKey(), strconv.FormatBool(f.verifies), hex.EncodeToString(sum.Sum(nil)))
}

// stillHolds reports whether the same questions would be asked under today's
// policy, and whether they fitted a window that is now known to be smaller.
func (f *fileReview) stillHolds(saved record, category change.Category) bool {
	window := f.contextSize()
	if shrunk := window > 0 && (saved.ContextSize == 0 || window < saved.ContextSize); shrunk && !surelyFits(saved.Largest, window) {
		return false
	}
	unverified := slices.ContainsFunc(saved.Claims, func(c claim) bool { return f.verifies && !c.Verified && f.Threshold.Reached(c.Claim) })
	return !unverified && !slices.ContainsFunc(saved.Crowded, func(claims []claim) bool { return !f.anyBlocks(claims, category) })
}

// restore ends the check from the cache, if it is there.
func (f *fileReview) restore(check *openCheck) bool {
	saved, ok := recall[record](f.Cache, check.key)
	if !ok || !f.stillHolds(saved, check.category) {
		return false
	}
	f.found(check, saved.Claims)
	check.tally.Answered(f.diff.All(), saved.Covered)
	f.end(check)
	check.result.Cached, check.result.Saved = true, saved.Usage
	f.announce(check.result)
	return true
}

func (f *fileReview) save(check *openCheck) {
	if check.result.Whole() {
		check.record.Covered, check.record.Usage = check.result.Covered, check.result.Usage
		remember(f.Cache, check.key, check.record)
	}
}

func (r *run) rememberModel(profile inference.Profile) {
	remember(r.Cache, hash("model", r.Model.Endpoint(), profile.Model), profile)
}

func (r *run) recallModel(named inference.Profile) inference.Profile {
	if profile, ok := recall[inference.Profile](r.Cache, hash("model", r.Model.Endpoint(), named.Model)); ok {
		return profile
	}
	return named
}

func remember[T any](cache Cache, key string, value T) {
	if data, err := json.Marshal(value); err == nil && cache != nil {
		cache.Put(key, data)
	}
}

func recall[T any](cache Cache, key string) (value T, ok bool) {
	if cache == nil {
		return value, false
	}
	data, ok := cache.Get(key)
	return value, ok && json.Unmarshal(data, &value) == nil
}
