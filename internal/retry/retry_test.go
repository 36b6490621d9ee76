package retry_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/orangu/orangu/internal/retry"
)

// These tests run on synctest's clock, so each time is exact and nothing waits.

var pauses = retry.Pauses{First: time.Second, Longest: 4 * time.Second}

func TestPausesDoubleAndAServerCanOnlyLengthenOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		asked := []time.Duration{0, time.Hour, time.Second, -time.Minute}
		var waited []time.Duration
		last := time.Now()
		result, err := retry.Do(t.Context(), pauses, func() (string, error) {
			attempt := len(waited)
			waited = append(waited, time.Since(last))
			last = time.Now()
			if attempt < len(asked) {
				return "", retry.Again{NotBefore: asked[attempt]}
			}
			return "done", nil
		})
		want := []time.Duration{0, time.Second, time.Hour, 4 * time.Second, 4 * time.Second}
		if result != "done" || err != nil || !slices.Equal(waited, want) {
			t.Errorf("got %q and %v after %v, want the pauses %v", result, err, waited, want)
		}
	})
}

func TestAnyOtherErrorIsFinalAndComesBackUnwrapped(t *testing.T) {
	refused := errors.New("refused")
	attempts := 0
	_, err := retry.Do(t.Context(), pauses, func() (int, error) {
		attempts++
		return 0, refused
	})
	if !errors.Is(err, refused) || err.Error() != "refused" || attempts != 1 {
		t.Errorf("got %v after %d attempts", err, attempts)
	}
}

func TestAWaitEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeoutCause(t.Context(), time.Minute, errors.New("a cause"))
		defer cancel()
		start := time.Now()
		_, err := retry.Do(ctx, pauses, func() (int, error) { return 0, retry.Again{NotBefore: time.Hour} })
		if !errors.Is(err, context.DeadlineExceeded) || time.Since(start) != time.Minute {
			t.Errorf("got %v after %v", err, time.Since(start))
		}
	})
}
