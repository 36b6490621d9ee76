package parallel_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/parallel"
)

func TestAPanicReachesTheCallerAfterAllTheOtherWork(t *testing.T) {
	done := make([]bool, 5)
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.Contains(cause, "oops") || slices.Contains(done[1:], false) {
			t.Errorf("recovered %q, with %v done", cause, done)
		}
	}()
	parallel.Each(len(done), 2, func(index int) {
		if index == 0 {
			panic("oops")
		}
		done[index] = true
	})
}
