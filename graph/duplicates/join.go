package duplicates

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// slack keeps a similarity that equals the threshold from being lost to rounding.
const slack = 1e-9

// multiset holds each distinct element and its count in turn, sorted by element.
type multiset []uint32

func (m multiset) size() (size int) {
	for i := 1; i < len(m); i += 2 {
		size += int(m[i])
	}
	return size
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

// overlap is that coefficient for two sorted sets.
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

// sizesAllow reports whether sets of these sizes can be that similar.
func sizesAllow(a, b int, threshold float64) bool {
	return 2*float64(min(a, b))/float64(a+b) >= threshold-slack
}

// match is two sets, by index, and their similarity.
type match struct {
	a, b       int32
	similarity float64
}

// occurrence is the nth copy of an element, which turns a multiset into a set.
type occurrence struct{ element, nth uint32 }

// prefixes gives the rarest occurrences of each set: so many that two sets
// that reach the threshold must share one. Each is a rank, rarest first.
func prefixes(sets []multiset, threshold float64) (ranked [][]int32, ranks int) {
	counts := map[occurrence]int32{}
	each := func(set multiset, visit func(occurrence)) {
		for i := 0; i < len(set); i += 2 {
			for nth := range set[i+1] {
				visit(occurrence{set[i], nth})
			}
		}
	}
	for _, set := range sets {
		each(set, func(o occurrence) { counts[o]++ })
	}
	order := make([]occurrence, 0, len(counts))
	for o := range counts {
		order = append(order, o)
	}
	slices.SortFunc(order, func(a, b occurrence) int { return cmp.Compare(counts[a], counts[b]) })
	for rank, o := range order {
		counts[o] = int32(rank)
	}
	ranked = make([][]int32, len(sets))
	var all []int32
	for i, set := range sets {
		all = all[:0]
		each(set, func(o occurrence) { all = append(all, counts[o]) })
		slices.Sort(all)
		leastShared := int(math.Ceil(threshold/(2-threshold)*float64(len(all)) - 1e-6))
		ranked[i] = slices.Clone(all[:min(len(all)-leastShared+1, len(all))])
	}
	return ranked, len(order)
}

// join finds exactly the pairs of sets that reach the threshold and that keep accepts, in no order.
// The size and prefix filters lose none. But once a set has most matches with smaller ones, it is given no more.
func join(ctx context.Context, sets []multiset, threshold float64, most int, keep func(match) bool) []match {
	sizes, bySize := make([]int, len(sets)), make([]int32, len(sets))
	for i, set := range sets {
		sizes[i], bySize[i] = set.size(), int32(i)
	}
	slices.SortFunc(bySize, func(a, b int32) int { return cmp.Compare(sizes[a], sizes[b]) })
	ranked, ranks := prefixes(sets, threshold)
	// Each list holds places in bySize. A set is only ever found by a larger one, so a shorter prefix serves here.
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

// inParallel gives each processor a worker, and each number below count to one of them.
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
