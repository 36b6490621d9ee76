package engine

import "github.com/orangu/orangu/inference/llama"

// slot is one sequence of the KV cache. It keeps its tokens after its job ends,
// for the next prompt that starts in the same way.
type slot struct {
	id     int
	tokens []llama.Token
	// users counts, for each token, the slots that share its cell.
	users []*int
	job   *job
	// lastUsed is the scheduler's count of computed tokens when the slot's last job ended.
	lastUsed int
}

// cache mirrors the model's KV cache, and so knows how many cells are free.
type cache struct {
	model llama.Model
	slots []*slot
	free  int
}

func (c *cache) grow(s *slot, token llama.Token) {
	s.tokens, s.users = append(s.tokens, token), append(s.users, new(1))
	c.free--
}

func (c *cache) truncate(s *slot, length int) {
	if length >= len(s.tokens) {
		return
	}
	c.model.Truncate(s.id, length)
	for _, users := range s.users[length:] {
		*users--
		if *users == 0 {
			c.free++
		}
	}
	s.tokens, s.users = s.tokens[:length], s.users[:length]
}

// adopt makes the slot "to" hold exactly the first length tokens of the slot "from", which may be the same slot.
func (c *cache) adopt(to, from *slot, length int) {
	if to == from {
		c.truncate(to, length)
		return
	}
	c.truncate(to, 0)
	if length == 0 {
		return
	}
	c.model.Share(from.id, to.id, length)
	to.tokens, to.users = append(to.tokens, from.tokens[:length]...), append(to.users, from.users[:length]...)
	for _, users := range to.users {
		*users++
	}
}

// longestPrefix finds the slot that has computed the most of these tokens.
func (c *cache) longestPrefix(tokens []llama.Token) (best *slot, length int) {
	for _, s := range c.slots {
		common := commonPrefix(s.tokens, tokens)
		isBetter := common > length || common == length && common > 0 && s.job == nil
		if isBetter && c.model.CanResume(s.id, common) {
			best, length = s, common
		}
	}
	return best, length
}

// oldestIdle returns an empty slot, or else the least recently used slot with no job, or nil. If holding is set, it
// skips empty slots.
func (c *cache) oldestIdle(holding bool) *slot {
	var oldest *slot
	for _, s := range c.slots {
		switch {
		case s.job != nil || holding && len(s.tokens) == 0:
		case len(s.tokens) == 0:
			return s
		case oldest == nil || s.lastUsed < oldest.lastUsed:
			oldest = s
		}
	}
	return oldest
}

// busyCells counts the cells that running jobs hold.
func (c *cache) busyCells() int {
	seen := map[*int]bool{}
	for _, s := range c.slots {
		if s.job != nil {
			for _, users := range s.users {
				seen[users] = true
			}
		}
	}
	return len(seen)
}

func commonPrefix(a, b []llama.Token) int {
	length := 0
	for length < len(a) && length < len(b) && a[length] == b[length] {
		length++
	}
	return length
}
