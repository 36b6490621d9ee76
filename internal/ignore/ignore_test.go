package ignore_test

import (
	"testing"

	"github.com/orangu/orangu/internal/ignore"
)

func TestMatch(t *testing.T) {
	files := map[string]string{
		".gitignore":     "# built\r\n*.pb.go\r\n/dist/\r\n!dist/index.html\r\n",
		"api/.gitignore": "!kept.pb.go\n",
	}
	rules := ignore.New(func(file string) string { return files[file] })
	for file, want := range map[string]bool{
		"main.go": false, "api/user.pb.go": true, "api/kept.pb.go": false, "kept.pb.go": true,
		"dist/index.html": true, "web/dist/index.html": false,
	} {
		if got := rules.Match(file); got != want {
			t.Errorf("Match(%q) = %v, want %v", file, got, want)
		}
	}
}
