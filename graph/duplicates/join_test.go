package duplicates

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestACrowdIsJoinedAlikeInEveryRun(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	sets := make([]multiset, 200)
	for i := range sets {
		for element := range uint32(400) {
			if random.IntN(10) == 0 {
				sets[i] = append(sets[i], element, 1)
			}
		}
	}
	const threshold, most = 0.1, 2
	joined := func() []match {
		found := join(t.Context(), sets, threshold, most, func(match) bool { return true })
		slices.SortFunc(found, func(x, y match) int { return cmp.Or(cmp.Compare(x.a, y.a), cmp.Compare(x.b, y.b)) })
		return found
	}
	first := joined()
	if len(first) < len(sets) {
		t.Fatalf("%d matches are no crowd", len(first))
	}
	for range 5 {
		if !slices.Equal(joined(), first) {
			t.Fatal("two runs kept different matches")
		}
	}
}
