package clone

import "testing"

func TestWhichWorkingTreeContinuesAnEarlierOne(t *testing.T) {
	const cloned, later = 1_700_000_000_250_000_000, 1_700_000_000_750_000_000
	tree := func(root string, inode uint64, born, oldest int64) identity {
		return identity{Root: root, Inode: inode, Born: born, Oldest: oldest}
	}
	withBirth, withoutBirth := tree("/a", 7, cloned, cloned), tree("/a", 7, 0, cloned)
	for name, test := range map[string]struct {
		earlier, now identity
		want         bool
	}{
		"renamed":                              {withBirth, tree("/b", 7, cloned, cloned), true},
		"renamed, and every entry has changed": {withBirth, tree("/b", 7, cloned, later), true},
		"restored in place":                    {withBirth, tree("/a", 8, later, cloned), true},
		"restored to whole seconds":            {withBirth, tree("/a", 8, later, 1_700_000_000_000_000_000), true},
		"copied with its times":                {withBirth, tree("/b", 8, later, cloned), false},
		"cloned again in place":                {withBirth, tree("/a", 8, later, later), false},
		"cloned again onto the same inode":     {withBirth, tree("/a", 7, later, later), false},

		"with no birth, every entry has changed":   {withoutBirth, tree("/a", 7, 0, later), true},
		"with no birth, renamed":                   {withoutBirth, tree("/b", 7, 0, cloned), true},
		"with no birth, cloned again in place":     {withoutBirth, tree("/a", 8, 0, later), false},
		"with no birth, another one has its inode": {withoutBirth, tree("/b", 7, 0, later), false},
	} {
		if got := test.now.continues(test.earlier); got != test.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
