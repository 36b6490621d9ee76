package engine

import (
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/orangu/orangu/inference/llama"
)

// A batch of cheapBatch tokens takes little longer than a single token, since the time goes to reading the weights.
// Spare room in such a batch is filled with drafts (guessed tokens), at most longestDraft for each job.
const (
	cheapBatch   = 12
	longestDraft = 7
)

// step evaluates one batch, and gives each job the logits that it asked for.
func (s *scheduler) step() {
	s.makeRoom()
	steps := s.withDrafts(s.pendingSteps())
	if err := s.model.Evaluate(steps); err != nil {
		for _, slot := range slices.Clone(s.running) {
			slot.job.fail(err)
			s.cache.truncate(slot, 0)
			s.release(slot)
		}
		return
	}
	s.computed += len(steps)
	s.totals.Steps++
	s.observe(steps)
}

// pendingSteps takes as many of the jobs' uncomputed tokens as fit. Replies go first, so that a long prompt does not stall them.
func (s *scheduler) pendingSteps() (steps []llama.Step) {
	for _, replying := range []bool{true, false} {
		for _, slot := range s.running {
			job := slot.job
			for job.replying() == replying && len(slot.tokens) < len(job.tokens) && len(steps) < s.options.Batch && s.cache.free > 0 {
				position := len(slot.tokens)
				steps = append(steps, s.take(slot, job.tokens[position], job.needsLogits(position)))
			}
		}
	}
	return steps
}

// withDrafts adds the jobs' guessed tokens to a batch. Each token is still sampled from the model's own logits, so
// replies do not change: a correct guess only means that its step is already computed.
func (s *scheduler) withDrafts(steps []llama.Step) []llama.Step {
	for _, slot := range s.running {
		room := min(min(cheapBatch, s.options.Batch)-len(steps), longestDraft, s.cache.free)
		if room <= 0 || len(slot.tokens) < len(slot.job.tokens) {
			continue
		}
		for _, token := range slot.job.draft(room) {
			steps = append(steps, s.take(slot, token, true))
		}
	}
	return steps
}

func (s *scheduler) take(slot *slot, token llama.Token, output bool) llama.Step {
	step := llama.Step{Token: token, Sequence: slot.id, Position: len(slot.tokens), Output: output}
	s.cache.grow(slot, token)
	return step
}

// observe lets all jobs sample and score in parallel. Done serially, that would take longer than a GPU takes for the batch.
func (s *scheduler) observe(steps []llama.Step) {
	outputs := make([][]output, len(s.cache.slots))
	for i, step := range steps {
		if step.Output {
			outputs[step.Sequence] = append(outputs[step.Sequence], output{step.Position, step.Token, s.model.Logits(i)})
		}
	}
	waiting := slices.DeleteFunc(slices.Clone(s.running), func(slot *slot) bool { return len(outputs[slot.id]) == 0 })
	ended, generated := make([]bool, len(waiting)), make([]int, len(waiting))
	inParallel(len(waiting), func(i int) {
		job := waiting[i].job
		before := len(job.tokens)
		ended[i] = job.observe(outputs[waiting[i].id])
		generated[i] = len(job.tokens) - before
	})
	for i, slot := range waiting {
		s.totals.GeneratedTokens += generated[i]
		s.cache.truncate(slot, commonPrefix(slot.tokens, slot.job.tokens)) // drop the wrong guesses
		if ended[i] {
			s.release(slot)
		}
	}
}

func inParallel(count int, work func(index int)) {
	if count == 1 {
		work(0)
		return
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for index := range count {
		group.Go(func() error {
			work(index)
			return nil
		})
	}
	_ = group.Wait() // none returns an error
}
