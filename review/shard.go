package review

import (
	"cmp"
	"hash/crc32"
	"slices"

	"github.com/orangu/orangu/review/change"
)

// MaxShards is the largest number of shards into which a review can be split.
const MaxShards = 256

// Shard marks a report as one part of a review.
type Shard struct {
	// Index counts from 1.
	Index int `json:"index"`
	Count int `json:"count"`
	// Instructions is a digest of policy's instructions to the model and its blocking rules.
	// It must be the same in every shard.
	Instructions string `json:"instructions"`
	// Plan lists the files of all shards, so that any one shard's report shows what is missing from a merge.
	Plan []Assignment `json:"plan"`
	// Checkers maps each cross-file checker to the one shard that runs it.
	Checkers map[string]int `json:"checkers,omitempty"`
}

// Owner returns the shard that runs a cross-file checker. It depends only on the checker's name, because shards may
// have different lists of checkers: a shard that never contacts the model does not learn which checkers the model adds.
func (s *Shard) Owner(checker string) int {
	return int(crc32.ChecksumIEEE([]byte(checker)))%s.Count + 1
}

// Assignment assigns a file to a shard.
type Assignment struct {
	Path       string            `json:"path"`
	Status     change.Status     `json:"status"`
	Categories []change.Category `json:"categories,omitempty"`
	Skip       change.Skip       `json:"reason,omitempty"`
	Shard      int               `json:"shard"`
}

// Split divides the items among count shards, and returns the plan and the items of shard index. Each item, costliest
// first, goes to the least loaded shard. This is deterministic, so every shard computes the same plan.
func Split(items []change.Item, costs []int, index, count int) (*Shard, []change.Item) {
	shard := &Shard{Index: index, Count: count, Plan: make([]Assignment, len(items))}
	order, loads := make([]int, len(items)), make([]int, count)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(costs[b], costs[a]) })
	for _, i := range order {
		lightest := slices.Index(loads, slices.Min(loads))
		loads[lightest] += costs[i]
		item := items[i]
		shard.Plan[i] = Assignment{item.Path(), item.Status(), item.Categories, item.Skip, lightest + 1}
	}
	var own []change.Item
	for i, item := range items {
		if shard.Plan[i].Shard == index {
			own = append(own, item)
		}
	}
	return shard, own
}
