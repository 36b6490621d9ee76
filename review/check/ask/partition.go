package ask

import "slices"

// partition shares out things of these sizes, by their indexes, in groups of at most room. One that is larger by
// itself has a group of its own. Things that are linked stay together where they fit, and otherwise neighbours do.
// It calls links only if one group will not do.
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

// A cluster is things that stay together.
type cluster struct {
	members []int
	size    int
}

// joinLinked takes each thing's closest link first, then each one's second, and so on.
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
