package golden

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
)

// recorder takes a test's failures in its place.
type recorder struct {
	testing.TB
	failures []string
}

func (r *recorder) Errorf(format string, args ...any) {
	r.failures = append(r.failures, fmt.Sprintf(format, args...))
}

func (r *recorder) Fatalf(format string, args ...any) { r.Errorf(format, args...) }

func (r *recorder) Fatal(args ...any) { r.Errorf("%s", fmt.Sprint(args...)) }

// check compares text with the golden file "page", and returns the failures.
func check(t *testing.T, text string, updating bool, writeErr error) string {
	t.Helper()
	defer func(former bool) { *update = former }(*update)
	*update = updating
	r := &recorder{TB: t}
	Check(r, "page", func(w io.Writer) error {
		fmt.Fprint(w, text)
		return writeErr
	})
	return strings.Join(r.failures, "\n")
}

func TestOnlyUpdateWritesAGoldenFile(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, step := range []struct {
		text     string
		updating bool
		failure  string
	}{
		{text: "one\n", failure: "-update to write it"},
		{text: "one\n", updating: true},
		{text: "two\n", failure: "-one\n+two"},
		{text: "one", failure: "differs"},
		{text: "one\n"},
	} {
		got := check(t, step.text, step.updating, nil)
		if (got == "") != (step.failure == "") || !strings.Contains(got, step.failure) {
			t.Errorf("%+v fails with %q", step, got)
		}
	}
	if got := check(t, "one\n", false, errors.New("the writer broke")); got != "the writer broke" {
		t.Errorf("the right text with an error fails with %q", got)
	}
}
