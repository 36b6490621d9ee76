package cargo

import (
	"fmt"
	"strings"
	"testing"
)

func TestResultsAreReadAmidOtherOutput(t *testing.T) {
	const printed = `
test data.txt line 5: a - b ... FAILED
test refuses - should panic ... ok
test src/lib.rs - Cart<T>::add (line 3) - compile fail ... ok
a child printstest slow ... ignored, later
test noisy ... a child prints
FAILED
test quiet ... a child prints
ok

failures:

---- noisy stdout ----
test made_up ... ok

failures:
    data.txt line 5: a - b
    noisy

test result: FAILED.
`
	var got []string
	for _, next := range casesOfGroup(printed, true) {
		got = append(got, strings.TrimSpace(fmt.Sprintf("%s: %s %s", next.Name, next.State, strings.TrimSpace(next.Output))))
	}
	const want = `data.txt line 5: a - b: failed
refuses: passed
src/lib.rs - Cart<T>::add (line 3): passed
slow: skipped
noisy: failed test made_up ... ok
quiet: passed`
	if got := strings.Join(got, "\n"); got != want {
		t.Errorf("got\n%s", got)
	}
}
