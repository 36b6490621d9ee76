package change_test

import (
	"testing"

	"github.com/orangu/orangu/review/change"
)

func TestTextTakesTheLineEndingsOfMostOfTheFile(t *testing.T) {
	for file, want := range map[string]string{
		"": "x\ny\n", "a\nb\nc\r\n": "x\ny\n", "a\r\nb\n": "x\ny\n", "a\r\nb\r\nc\n": "x\r\ny\r\n",
	} {
		if got := change.WithEndingsOf(file, "x\r\ny\n"); got != want {
			t.Errorf("in %q: got %q, want %q", file, got, want)
		}
	}
}
