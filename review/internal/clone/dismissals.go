package clone

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review"
)

const dismissalsVersion = 1

type storedDismissals struct {
	Version    int                `json:"version"`
	Dismissals []review.Dismissal `json:"dismissals"`
}

func (s Store) dismissalsPath() string { return s.Path("dismissals.json") }

// Dismissals lists what was dismissed in this clone, oldest first.
func (s Store) Dismissals() ([]review.Dismissal, error) {
	data, err := os.ReadFile(s.dismissalsPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var stored storedDismissals
	if err := json.Unmarshal(data, &stored); err != nil || stored.Version != dismissalsVersion {
		return nil, fmt.Errorf("the dismissals in %s are damaged or from a newer orangu; "+
			"move that file away to start over", s.dismissalsPath())
	}
	return stored.Dismissals, nil
}

// Remember stores dismissals. Each replaces any earlier dismissal of the same finding.
func (s Store) Remember(fresh []review.Dismissal) error {
	if len(fresh) == 0 {
		return nil
	}
	return s.editDismissals(func(all []review.Dismissal) ([]review.Dismissal, error) {
		for _, dismissal := range fresh {
			all = slices.DeleteFunc(all, func(earlier review.Dismissal) bool { return earlier.ID == dismissal.ID })
			all = append(all, dismissal)
		}
		return all, nil
	})
}

// Forget removes the dismissal whose id begins with start. Exactly one must match.
func (s Store) Forget(start string) (undone review.Dismissal, err error) {
	isNamed := func(dismissal review.Dismissal) bool { return start != "" && strings.HasPrefix(dismissal.ID, start) }
	err = s.editDismissals(func(all []review.Dismissal) ([]review.Dismissal, error) {
		rest := slices.DeleteFunc(slices.Clone(all), isNamed)
		if count := len(all) - len(rest); count != 1 {
			return nil, fmt.Errorf("%q matches the ids of %d dismissals of this clone; `orangu dismiss --list` shows them",
				start, count)
		}
		undone = all[slices.IndexFunc(all, isNamed)]
		return rest, nil
	})
	if err == nil {
		// Mark the last report as outdated.
		// It may have passed only because of this dismissal, and so may a review that is still running.
		s.Begin(AutoReview)
	}
	return undone, err
}

func (s Store) editDismissals(edit func([]review.Dismissal) ([]review.Dismissal, error)) error {
	return store.Locked(s.dismissalsPath(), func() error {
		all, err := s.Dismissals()
		if err != nil {
			return err
		}
		if all, err = edit(all); err != nil {
			return err
		}
		data, err := json.Marshal(storedDismissals{Version: dismissalsVersion, Dismissals: all})
		if err != nil {
			return err
		}
		return store.WritePrivate(s.dismissalsPath(), data)
	})
}
