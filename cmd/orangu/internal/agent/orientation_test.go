package agent

import (
	"fmt"
	"strings"
	"testing"
)

func TestALargeProjectIsListedByItsFolders(t *testing.T) {
	o := Orientation{Branch: "feature", Files: []string{"README.md"}}
	for i := range 5000 {
		o.Files = append(o.Files, fmt.Sprintf("src/part%d/deep/file%d.go", i/1000, i))
		o.Changed = append(o.Changed, fmt.Sprintf("added new\nfile%d.go", i))
	}
	text := o.render(1500)
	if len(text) > 1700 || strings.Count(text, "\n") != 5 {
		t.Errorf("%d bytes:\n%s", len(text), text)
	}
	for _, want := range []string{"Branch: feature", "README.md, src/part0/deep/ (1000)", " more\n"} {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in:\n%s", want, text)
		}
	}
}
