package run

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// Cache stores values under the hash of all their inputs. It may evict any entry, and must be safe for concurrent use.
type Cache interface {
	Get(key string) ([]byte, bool)
	Put(key string, value []byte)
}

// throughCache asks the checker only about the categories that have no cached answer, and caches the complete answers.
func (r *run) throughCache(checker check.Checker, input check.File, ask func(check.File) check.Result) check.Result {
	fileKey := hash(checker.Name, strconv.Itoa(checker.Version), checker.Settings(&input), input.Digest())
	keyOf := func(category change.Category) string { return hash(fileKey, string(category)) }

	var all check.Result
	var missing []change.Category
	for _, category := range input.Categories {
		if known, found := recallResult(r.driver.Cache, keyOf(category)); found {
			all.Add(narrowed(known, category))
		} else {
			missing = append(missing, category)
		}
	}
	if len(missing) == 0 {
		return all
	}
	input.Categories = missing
	fresh := ask(input)
	// Answers are cached per category, so a claim under a category that was not asked would be in no cache entry.
	// The next review would then pass without that claim, so in this case nothing is cached.
	isStray := func(claim check.Claim) bool { return !slices.Contains(missing, claim.Category) }
	standsAlone := !slices.ContainsFunc(fresh.Claims, isStray)
	all.Add(fresh)
	for _, category := range missing {
		own := narrowed(fresh, category)
		if standsAlone && isFinal(own.Coverage) && tallyOf(category, input.Diff.Edits(), own.Coverage).Whole() {
			remember(r.driver.Cache, keyOf(category), own)
		}
	}
	return all
}

// narrowed returns the part of a result that is about one category.
func narrowed(result check.Result, category change.Category) check.Result {
	isOther := func(claim check.Claim) bool { return claim.Category != category }
	return check.Result{Claims: slices.DeleteFunc(slices.Clone(result.Claims), isOther), Coverage: coverageOf(result, category)}
}

// isFinal reports whether asking again could not give a better answer.
func isFinal(all []check.Coverage) bool {
	return !slices.ContainsFunc(all, func(coverage check.Coverage) bool {
		return coverage.Provisional || coverage.Unavailable != "" || coverage.Gap != (review.Gap{})
	})
}

func recallResult(cache Cache, key string) (check.Result, bool) {
	result, found := recall[check.Result](cache, key)
	for i := range result.Coverage {
		result.Coverage[i].Cached = true
	}
	return result, found
}

func hash(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:])
}

func remember[T any](cache Cache, key string, value T) {
	if cache == nil {
		return
	}
	if data, err := json.Marshal(value); err == nil {
		cache.Put(key, data)
	}
}

func recall[T any](cache Cache, key string) (value T, found bool) {
	if cache == nil {
		return value, false
	}
	data, found := cache.Get(key)
	if !found {
		return value, false
	}
	err := json.Unmarshal(data, &value)
	return value, err == nil
}

// Apart returns a namespace within the cache, shared only by runs that pass the same name.
// An evaluation that repeats its cases uses a different name for each repeat.
func Apart(cache Cache, name string) Cache { return apart{cache, name} }

type apart struct {
	cache Cache
	name  string
}

func (a apart) Get(key string) ([]byte, bool) { return a.cache.Get(hash(a.name, key)) }
func (a apart) Put(key string, value []byte)  { a.cache.Put(hash(a.name, key), value) }
