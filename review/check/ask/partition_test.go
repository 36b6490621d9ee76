package ask

import (
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestLinkedFilesShareAGroup(t *testing.T) {
	got := partition([]int{4, 4, 4, 4, 30}, 10, func() [][]int { return [][]int{{3}, nil, {1}, nil, {0}} })
	if want := [][]int{{0, 3}, {1, 2}, {4}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEachFileIsInOneGroupThatFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sizes := rapid.SliceOfN(rapid.IntRange(0, 30), 1, 20).Draw(t, "sizes")
		index := rapid.IntRange(0, len(sizes)-1)
		links := rapid.SliceOfN(rapid.SliceOfN(index, 0, 3), len(sizes), len(sizes)).Draw(t, "links")
		const room = 25
		groups := partition(sizes, room, func() [][]int { return links })
		for _, group := range groups {
			size := 0
			for _, member := range group {
				size += sizes[member]
			}
			if size > room && len(group) > 1 {
				t.Fatalf("%v is too large", group)
			}
		}
		members := slices.Sorted(slices.Values(slices.Concat(groups...)))
		if len(members) != len(sizes) || len(slices.Compact(members)) != len(sizes) {
			t.Fatalf("got %v", groups)
		}
	})
}
