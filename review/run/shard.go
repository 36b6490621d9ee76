package run

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/orangu/orangu/review"
)

const (
	// A check costs about as much as this many bytes of prompt.
	checkBytes = 800
	// Past this size, a file's cost depends on its changed lines and not on its length.
	maxFileBytes = 256 << 10
)

// Shard returns the job that reviews one of count parts of about equal cost. The index counts from 1.
func (j Job) Shard(index, count int) (Job, error) {
	if index < 1 || index > count || count > review.MaxShards {
		return Job{}, fmt.Errorf("there is no shard %d of %d, among at most %d", index, count, review.MaxShards)
	}
	rules := j.Policy.Rules()
	costs := make([]int, len(j.Change.Items))
	instructions := sha256.New()
	fmt.Fprint(instructions, j.Policy.Threshold(), j.Policy.Calibration, j.Policy.Checkers, j.Policy.DisabledRules)
	for _, name := range slices.Sorted(maps.Keys(j.Policy.TeamRules)) {
		fmt.Fprintf(instructions, "%q%q", name, j.Policy.TeamRules[name])
	}
	for i, item := range j.Change.Items {
		fmt.Fprintf(instructions, "%q", rules.InstructionsFor(item.Path()))
		if len(item.Categories) == 0 {
			continue
		}
		before, after, _ := j.Change.Source.Load(item.Entry) // the review reports a file that cannot be read
		size := max(len(before.Data), len(after.Data))
		costs[i] = min(size, maxFileBytes) + checkBytes*len(item.Categories)
	}
	shard, _ := review.Split(j.Change.Items, costs, index, count)
	shard.Instructions = fmt.Sprintf("%x", instructions.Sum(nil)[:8])
	j.Change.Scope.Shard = shard
	return j, nil
}
