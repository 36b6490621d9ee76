package run

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// Cache keeps values by the hash of all that went into them. It may forget any, and must be safe for concurrent use.
type Cache interface {
	Get(key string) ([]byte, bool)
	Put(key string, value []byte)
}

// askThroughCache asks the checker only for the categories that have no answer yet, and keeps the whole ones.
func (r *run) askThroughCache(ctx context.Context, checker check.Checker, input check.File) answers {
	fileKey := hash(checker.Name, strconv.Itoa(checker.Version), checker.Settings(&input), hashOfInput(input))
	keyOf := func(category change.Category) string { return hash(fileKey, string(category)) }

	all := answers{}
	var missing []change.Category
	for _, category := range input.Categories {
		result, found := recall[check.Result](r.driver.Cache, keyOf(category))
		if found {
			all[category] = &answer{checker: checker.Name, category: category, result: result, cached: true}
		} else {
			missing = append(missing, category)
		}
	}
	if len(missing) == 0 {
		return all
	}
	input.Categories = missing
	asked := askAboutFile(ctx, checker, input)
	// A stray claim belongs to whichever categories are asked, so none of them is clean without it.
	standsAlone := !asked.hasStrays()
	for category, fresh := range asked {
		all[category] = fresh
		if standsAlone && fresh.worthKeeping(input.Diff) {
			remember(r.driver.Cache, keyOf(category), fresh.result)
		}
	}
	return all
}

// hashOfInput covers all that a checker is told about a file. It leaves out only what says where a text is
// and not what it says: git's object names, and the line numbers of related code.
func hashOfInput(input check.File) string {
	sum := sha256.New()
	entry := input.Diff.Entry
	entry.Old.ID, entry.New.ID = "", ""
	fmt.Fprintf(sum, "%#v %t %q\n", entry, input.Diff.FormOnly, input.Diff.NewEndings)
	fmt.Fprintf(sum, "%t %q\n", input.Deep, input.Instructions)
	for _, rejection := range input.Rejected {
		fmt.Fprintf(sum, "%q\n", rejection)
	}
	for _, related := range input.Related {
		fmt.Fprintf(sum, "%q %q %q %q\n", related.Relation, related.Path, related.Name, related.Lines)
	}
	for _, row := range input.Diff.Rows {
		fmt.Fprintf(sum, "%c%d %s", row.Op, len(row.Text), row.Text)
	}
	return hex.EncodeToString(sum.Sum(nil))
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

// Apart gives a part of the cache whose answers are shared only by runs that give the same name.
// An evaluation that repeats its cases uses one for each repeat.
func Apart(cache Cache, name string) Cache { return apart{cache, name} }

type apart struct {
	cache Cache
	name  string
}

func (a apart) Get(key string) ([]byte, bool) { return a.cache.Get(hash(a.name, key)) }
func (a apart) Put(key string, value []byte)  { a.cache.Put(hash(a.name, key), value) }
