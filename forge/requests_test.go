package forge_test

import (
	"testing"

	"github.com/orangu/orangu/forge"
)

func TestLinesURL(t *testing.T) {
	tests := map[forge.Platform]string{
		forge.GitHub: "https://forge.example/app/blob/fix/1/a%20b%23.go#L3-L5",
		forge.GitLab: "https://forge.example/app/-/blob/fix/1/a%20b%23.go#L3-5",
		"":           "",
	}
	for platform, want := range tests {
		address := forge.Address{Platform: platform, Web: "https://forge.example/app"}
		if got := address.LinesURL("fix/1", "a b#.go", 3, 5); got != want {
			t.Errorf("on %q: got %s, want %s", platform, got, want)
		}
	}
}
