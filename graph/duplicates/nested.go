package duplicates

import (
	"cmp"
	"slices"
)

// member is a function that a group lists.
type member struct {
	Function
	group int
}

func (m member) holds(other Function) bool {
	return m.StartLine <= other.StartLine && other.EndLine <= m.EndLine
}

// withoutNested drops the blocks and callbacks that are alike only as parts of two functions that are listed together.
// It also counts what each group saves.
func withoutNested(groups []Group) []Group {
	// The larger come first, so that a part is looked at after its whole.
	slices.SortStableFunc(groups, func(a, b Group) int {
		return cmp.Or(cmp.Compare(b.Kind, a.Kind), b.Representative.lines()-a.Representative.lines())
	})
	members := map[string][]member{}
	kept := []Group{}
	for number, group := range groups {
		around := holders(members, group.Representative)
		group.Copies = slices.DeleteFunc(group.Copies, func(other Copy) bool {
			return !other.standsAlone && slices.ContainsFunc(holders(members, other.Function), func(theirs member) bool {
				return slices.ContainsFunc(around, func(ours member) bool { return ours.group == theirs.group && ours != theirs })
			})
		})
		if len(group.Copies) == 0 {
			continue
		}
		saved := 0.0
		places := []Function{group.Representative}
		for _, other := range group.Copies {
			saved, places = saved+other.saves, append(places, other.Function)
		}
		group.LinesSaved = int(saved + 0.5)
		kept = append(kept, group)
		for _, place := range places {
			if group.Kind == Functions {
				members[place.Path] = append(members[place.Path], member{place, number})
			}
		}
	}
	return kept
}

func holders(members map[string][]member, place Function) (around []member) {
	for _, candidate := range members[place.Path] {
		if candidate.holds(place) {
			around = append(around, candidate)
		}
	}
	return around
}
