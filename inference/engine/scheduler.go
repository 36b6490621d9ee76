package engine

import (
	"slices"

	"github.com/orangu/orangu/inference/llama"
)

const (
	// worthWaiting is how many more prefix tokens a job must be able to reuse for it to wait on another job's prompt.
	worthWaiting = 8
	// headroom is how many free cells a job needs for its reply in order to start.
	headroom = 64
	// Every cell in use slows attention for all, so an idle sequence is dropped
	// once this many tokens have been computed without it.
	staleAfter = 512
)

// scheduler belongs to one goroutine, which alone evaluates the model.
type scheduler struct {
	*Engine
	cache cache
	// running and waiting are both oldest first.
	running []*slot
	waiting []*job
	// blocked is set while nothing has happened that could let a waiting job start.
	blocked  bool
	computed int
	totals   Status
}

func newScheduler(e *Engine) *scheduler {
	s := &scheduler{Engine: e, cache: cache{model: e.model, free: e.options.Context}}
	for id := range e.options.Sequences {
		s.cache.slots = append(s.cache.slots, &slot{id: id})
	}
	return s
}

func (s *scheduler) run() {
	for s.receive() {
		s.dropAbandoned()
		s.admit()
		if len(s.running) > 0 {
			s.step()
		}
		s.publish()
	}
	for _, slot := range s.running {
		slot.job.fail(ErrClosed)
	}
	for _, job := range s.waiting {
		job.fail(ErrClosed)
	}
}

// receive takes the jobs that have arrived, and waits for one if there is no work.
func (s *scheduler) receive() (open bool) {
	if len(s.running)+len(s.waiting) == 0 {
		select {
		case jobs := <-s.arrive:
			s.waiting = append(s.waiting, jobs...)
		case <-s.stop:
			return false
		}
	}
	for {
		select {
		case jobs := <-s.arrive:
			s.waiting = append(s.waiting, jobs...)
		case <-s.stop:
			return false
		default:
			return true
		}
	}
}

func (s *scheduler) dropAbandoned() {
	s.waiting = slices.DeleteFunc(s.waiting, (*job).abandoned)
	for _, slot := range slices.Clone(s.running) {
		if slot.job.abandoned() {
			s.release(slot)
		}
	}
	s.blocked = s.blocked && len(s.running) > 0 && len(s.waiting) > 0
}

func (s *scheduler) release(done *slot) {
	done.job, done.lastUsed, s.blocked = nil, s.computed, false
	s.running = slices.DeleteFunc(s.running, func(other *slot) bool { return other == done })
}

// admit starts waiting jobs in order. A job that does not fit holds back the rest, so that a long prompt cannot starve.
func (s *scheduler) admit() {
	for i := 0; i < len(s.waiting) && len(s.running) < len(s.cache.slots) && !s.blocked; {
		job := s.waiting[i]
		reusable := job.reusable()
		donor, shared := s.cache.longestPrefix(reusable)
		switch {
		case s.beingComputed(reusable, shared):
			i++
		case len(s.running) > 0 && !s.fits(job, donor, shared):
			s.blocked = true
		default:
			s.start(job, donor, shared)
			s.waiting = slices.Delete(s.waiting, i, i+1)
		}
	}
}

// beingComputed reports whether a running job will compute a prefix of tokens that is usefully longer than shared.
func (s *scheduler) beingComputed(tokens []llama.Token, shared int) bool {
	return slices.ContainsFunc(s.running, func(other *slot) bool {
		return commonPrefix(other.job.tokens, tokens) >= shared+worthWaiting
	})
}

func (s *scheduler) fits(job *job, donor *slot, shared int) bool {
	need := s.cache.busyCells() + len(job.tokens) + min(job.allowance, headroom)
	alreadyBusy := 0
	for _, other := range s.running {
		need += len(other.job.tokens) - len(other.tokens) + min(other.job.allowance, headroom)
		common := 0
		for common < min(shared, len(other.users)) && other.users[common] == donor.users[common] {
			common++
		}
		alreadyBusy = max(alreadyBusy, common)
	}
	return need-alreadyBusy <= s.options.Context
}

func (s *scheduler) start(job *job, donor *slot, shared int) {
	home := s.cache.oldestIdle(false)
	if donor != nil && donor.job == nil && shared >= len(donor.tokens)/2 {
		home = donor
	}
	s.cache.adopt(home, donor, shared)
	home.job, s.running = job, append(s.running, home)
	for _, other := range s.cache.slots {
		if other.job == nil && s.computed+len(job.tokens)-shared-other.lastUsed > staleAfter {
			s.cache.truncate(other, 0)
		}
	}
	if !job.started {
		job.started, job.usage.CachedTokens = true, shared
		s.totals.PromptTokens += len(job.tokens) - shared
		s.totals.CachedTokens += shared
	}
}

// makeRoom frees cells for the next batch: first from idle sequences, then from the youngest job, which goes back to
// waiting and is recomputed later. So other requests never cause a reply to be cut short.
func (s *scheduler) makeRoom() {
	for {
		pending := 0
		for _, slot := range s.running {
			pending += len(slot.job.tokens) - len(slot.tokens)
		}
		if s.cache.free >= min(pending, s.options.Batch) {
			return
		}
		victim := s.cache.oldestIdle(true)
		if victim == nil {
			victim = s.running[len(s.running)-1]
			s.waiting = slices.Insert(s.waiting, 0, victim.job)
			s.release(victim)
			s.blocked = true
		}
		s.cache.truncate(victim, 0)
	}
}

func (s *scheduler) publish() {
	status := s.totals
	status.Waiting, status.UsedCells = len(s.waiting), s.options.Context-s.cache.free
	for _, slot := range s.cache.slots {
		status.Slots = append(status.Slots, SlotStatus{Busy: slot.job != nil, Tokens: len(slot.tokens)})
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status = status
}
