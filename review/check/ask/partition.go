package ask

import "slices"

// partition divides items with these sizes into groups whose total is at most room, and returns each group's indexes.
// An item larger than room gets a group of its own. Linked items stay together where they fit; otherwise neighbouring
// items do. It calls links only if more than one group is needed.
func partition(sizes []int, room int, links func() [][]int) [][]int {
	clusters := make([]*cluster, len(sizes))
	total := 0
	for i, size := range sizes {
		clusters[i] = &cluster{members: []int{i}, size: size}
		total += size
	}
	if total > room {
		joinLinked(clusters, links(), room)
	}
	var groups [][]int
	size := 0
	for i, next := range clusters {
		if slices.Min(next.members) != i {
			continue
		}
		if len(groups) == 0 || size+next.size > room {
			groups, size = append(groups, nil), 0
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], next.members...)
		size += next.size
	}
	for _, group := range groups {
		slices.Sort(group)
	}
	return groups
}

// A cluster is a set of items that go into the same group.
type cluster struct {
	members []int
	size    int
}

// joinLinked merges the clusters of linked items where they fit in room: first along every item's closest link, then
// along every item's second closest, and so on.
func joinLinked(clusters []*cluster, links [][]int, room int) {
	for rank, more := 0, true; more; rank++ {
		more = false
		for i, linked := range links {
			if rank >= len(linked) {
				continue
			}
			more = true
			ours, theirs := clusters[i], clusters[linked[rank]]
			if ours == theirs || ours.size+theirs.size > room {
				continue
			}
			ours.members, ours.size = append(ours.members, theirs.members...), ours.size+theirs.size
			for _, member := range theirs.members {
				clusters[member] = ours
			}
		}
	}
}
