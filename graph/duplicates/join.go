package duplicates

import (
	"cmp"
	"context"
	"iter"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// slack keeps a similarity that equals the threshold from being lost to rounding.
const slack = 1e-9

// multiset is a flat list of (element, count) pairs, sorted by element.
type multiset []uint32

func (m multiset) size() (size int) {
	for i := 1; i < len(m); i += 2 {
		size += int(m[i])
	}
	return size
}

// all yields each distinct element with its count.
func (m multiset) all() iter.Seq2[uint32, int] {
	return func(yield func(uint32, int) bool) {
		for i := 0; i < len(m); i += 2 {
			if !yield(m[i], int(m[i+1])) {
				return
			}
		}
	}
}

func setOf(elements []uint32) multiset {
	set := make(multiset, 0, 2*len(elements))
	for _, element := range elements {
		set = append(set, element, 1)
	}
	return set
}

// dice is the Sørensen–Dice coefficient.
func dice(a, b multiset) float64 {
	shared, total := 0, a.size()+b.size()
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			a = a[2:]
		case a[0] > b[0]:
			b = b[2:]
		default:
			shared, a, b = shared+int(min(a[1], b[1])), a[2:], b[2:]
		}
	}
	return 2 * float64(shared) / float64(max(total, 1))
}

// overlap is the Sørensen–Dice coefficient of two sorted sets.
func overlap(a, b []uint32) float64 {
	shared, total := 0, len(a)+len(b)
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			shared, a, b = shared+1, a[1:], b[1:]
		}
	}
	return 2 * float64(shared) / float64(max(total, 1))
}

// sizesAllow reports whether sets of sizes a and b could reach the threshold of similarity.
func sizesAllow(a, b int, threshold float64) bool {
	return 2*float64(min(a, b))/float64(a+b) >= threshold-slack
}

// match is two sets, by index, and their similarity.
type match struct {
	a, b       int32
	similarity float64
}

// occurrence is the nth copy of an element, which turns a multiset into a set.
type occurrence struct {
	element uint32
	nth     int
	// holders counts the sets that contain this occurrence.
	holders int32
}

// rarity ranks the occurrences in sets, the rarest first. rankOf[element][n] is the rank of the element's nth copy.
func rarity(sets []multiset) (rankOf map[uint32][]int32, ranks int) {
	holders := map[uint32][]int32{}
	for _, set := range sets {
		for element, copies := range set.all() {
			counts := holders[element]
			if len(counts) < copies {
				counts = append(counts, make([]int32, copies-len(counts))...)
				holders[element] = counts
			}
			for nth := range copies {
				counts[nth]++
			}
		}
	}
	var order []occurrence
	rankOf = make(map[uint32][]int32, len(holders))
	for element, counts := range holders {
		rankOf[element] = make([]int32, len(counts))
		for nth, count := range counts {
			order = append(order, occurrence{element, nth, count})
		}
	}
	// The ranks decide which matches are found first, so ties must not depend on map iteration order.
	slices.SortFunc(order, func(a, b occurrence) int {
		return cmp.Or(cmp.Compare(a.holders, b.holders), cmp.Compare(a.element, b.element), cmp.Compare(a.nth, b.nth))
	})
	for rank, o := range order {
		rankOf[o.element][o.nth] = int32(rank)
	}
	return rankOf, len(order)
}

// prefixes returns the ranks of each set's rarest occurrences. It keeps just enough that any two sets which reach the
// threshold must have one in common.
func prefixes(sets []multiset, threshold float64) (ranked [][]int32, ranks int) {
	rankOf, ranks := rarity(sets)
	ranked = make([][]int32, len(sets))
	var all []int32
	for i, set := range sets {
		all = all[:0]
		for element, copies := range set.all() {
			all = append(all, rankOf[element][:copies]...)
		}
		slices.Sort(all)
		leastShared := int(math.Ceil(threshold/(2-threshold)*float64(len(all)) - 1e-6))
		ranked[i] = slices.Clone(all[:min(len(all)-leastShared+1, len(all))])
	}
	return ranked, ranks
}

// join returns, unordered, the pairs of sets that reach the threshold and that keep accepts. The size and prefix
// filters lose no pair. The parameter most limits each set's matches with smaller sets.
func join(ctx context.Context, sets []multiset, threshold float64, most int, keep func(match) bool) []match {
	sizes, bySize := make([]int, len(sets)), make([]int32, len(sets))
	for i, set := range sets {
		sizes[i], bySize[i] = set.size(), int32(i)
	}
	slices.SortFunc(bySize, func(a, b int32) int { return cmp.Compare(sizes[a], sizes[b]) })
	ranked, ranks := prefixes(sets, threshold)
	// holders maps a rank to the positions in bySize of the sets that have it. A set is only ever looked up by a larger
	// set, so indexing a shorter prefix is enough.
	holders := make([][]int32, ranks)
	for place, set := range bySize {
		indexed := sizes[set] - int(math.Ceil(threshold*float64(sizes[set])-1e-6)) + 1
		for _, rank := range ranked[set][:min(indexed, len(ranked[set]))] {
			holders[rank] = append(holders[rank], int32(place))
		}
	}
	return inParallel(ctx, len(sets), func() func(int, []match) []match {
		lastSeenBy := make([]int32, len(sets))
		return func(place int, found []match) []match {
			b, earlier := bySize[place], len(found)
			for _, rank := range ranked[b] {
				before, _ := slices.BinarySearch(holders[rank], int32(place))
				for _, other := range slices.Backward(holders[rank][:before]) {
					a := bySize[other]
					if !sizesAllow(sizes[a], sizes[b], threshold) || len(found)-earlier >= most {
						break
					}
					if lastSeenBy[a] == b+1 {
						continue
					}
					lastSeenBy[a] = b + 1
					if m := (match{a, b, dice(sets[a], sets[b])}); m.similarity >= threshold-slack && keep(m) {
						found = append(found, m)
					}
				}
			}
			return found
		}
	})
}

// inParallel starts one worker per processor, and shares the numbers from 0 to count-1 among the workers.
func inParallel(ctx context.Context, count int, newWorker func() func(int, []match) []match) []match {
	var (
		next    atomic.Int64
		workers sync.WaitGroup
	)
	found := make([][]match, runtime.GOMAXPROCS(0))
	for w := range found {
		workers.Go(func() {
			work := newWorker()
			for i := int(next.Add(1)) - 1; i < count && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				found[w] = work(i, found[w])
			}
		})
	}
	workers.Wait()
	return slices.Concat(found...)
}
