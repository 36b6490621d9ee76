package change

import "testing"

func TestSpansOverlapOnlyWhereTheyShareAnIndex(t *testing.T) {
	span := Span{2, 5}
	for other, want := range map[Span]bool{{0, 2}: false, {0, 3}: true, {3, 3}: false, {3, 4}: true, {4, 9}: true, {5, 9}: false} {
		if span.Overlaps(other) != want || other.Overlaps(span) != want {
			t.Errorf("%v and %v: want %v", span, other, want)
		}
	}
}

func TestLinesAreNumberedFromOne(t *testing.T) {
	if got, want := (Span{0, 3}).Lines(), (LineRange{Start: 1, End: 3}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
