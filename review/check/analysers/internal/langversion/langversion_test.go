package langversion

import "testing"

func TestCovers(t *testing.T) {
	project := &Project{installed: parseVersion("3.10.2"), byFolder: map[string]Version{
		"old": parseVersion("3.9"), "same": parseVersion("3.10.7"), "new": parseVersion("4"), "new/old": parseVersion("2.7"),
	}}
	for file, want := range map[string]bool{
		"old/lib/a.rb": true, "same/a.rb": true, "new/a.rb": false, "new/old/a.rb": false, "unstated/a.rb": false, "a.rb": false,
	} {
		if got := project.Covers(file); got != want {
			t.Errorf("Covers(%q) = %v, want %v", file, got, want)
		}
	}
}
