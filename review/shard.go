package review

import (
	"cmp"
	"hash/crc32"
	"slices"

	"github.com/orangu/orangu/review/change"
)

// MaxShards bounds the parts of one review.
const MaxShards = 256

// Shard marks a report as one part of a review.
type Shard struct {
	// Index counts from 1.
	Index int `json:"index"`
	Count int `json:"count"`
	// Instructions is a digest of what policy tells the model and of what it lets block. It must be the same for all.
	Instructions string `json:"instructions"`
	// Plan is the whole review, so that any one shard can tell what is missing.
	Plan []Assignment `json:"plan"`
	// Checkers gives each checker of the whole change the one shard that runs it.
	Checkers map[string]int `json:"checkers,omitempty"`
}

// Owner gives the shard that runs a checker of the whole change. It follows from the name alone,
// since a shard that has no need of the model does not learn which checkers that brings.
func (s *Shard) Owner(checker string) int {
	return int(crc32.ChecksumIEEE([]byte(checker)))%s.Count + 1
}

// Assignment gives a file to a shard.
type Assignment struct {
	Path       string            `json:"path"`
	Status     change.Status     `json:"status"`
	Categories []change.Category `json:"categories,omitempty"`
	Skip       change.Skip       `json:"reason,omitempty"`
	Shard      int               `json:"shard"`
}

// Split gives the items of one shard. Each item, costliest first, goes to the
// shard that has least so far, so every shard works out the same plan.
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
