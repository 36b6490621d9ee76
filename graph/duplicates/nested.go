package duplicates

import "slices"

// member is a function that a group lists.
type member struct {
	Function
	group int
}

// listing indexes the members of the groups so far: listing[path][line] lists the members that contain that line.
type listing map[string][][]*member

func (l listing) add(m *member) {
	lines := l[m.Path]
	lines = append(lines, make([][]*member, max(m.EndLine+1-len(lines), 0))...)
	for line := m.StartLine; line <= m.EndLine; line++ {
		lines[line] = append(lines[line], m)
	}
	l[m.Path] = lines
}

// around returns the members that fully contain place.
func (l listing) around(place Function) []*member {
	lines := l[place.Path]
	if place.StartLine >= len(lines) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(lines[place.StartLine]), func(m *member) bool { return m.EndLine < place.EndLine })
}

// together reports whether two places lie within two members of one group.
func (l listing) together(a, b Function) bool {
	for _, ours := range l.around(a) {
		for _, theirs := range l.around(b) {
			if ours.group == theirs.group && ours != theirs {
				return true
			}
		}
	}
	return false
}

// withoutNested drops the callbacks and blocks that are alike only as parts of two functions that are listed together.
// It also counts what each group saves.
func withoutNested(functions, blocks []Group) []Group {
	// Larger functions come first, so that a nested function is considered after the function that contains it.
	slices.SortStableFunc(functions, func(a, b Group) int { return b.Representative.lines() - a.Representative.lines() })
	listed, kept := listing{}, []Group{}
	for number, group := range slices.Concat(functions, blocks) {
		group.Copies = slices.DeleteFunc(group.Copies, func(other Copy) bool {
			return !other.standsAlone && listed.together(group.Representative, other.Function)
		})
		if len(group.Copies) == 0 {
			continue
		}
		saved := 0.0
		for _, other := range group.Copies {
			saved += other.saves
		}
		group.LinesSaved = int(saved + 0.5)
		kept = append(kept, group)
		if group.Kind == Functions {
			listed.add(&member{group.Representative, number})
			for _, other := range group.Copies {
				listed.add(&member{other.Function, number})
			}
		}
	}
	return kept
}
