package clone

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/internal/textfile"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/schemas"
)

const maxReportBytes = 512 << 20

// The reasons why there is no last report.
var (
	ErrNoReport = errors.New("there is no report here yet")
	ErrOutdated = errors.New("the last review left no report: " +
		"it could not start, has not ended or had no change, or a dismissal was taken back since")
)

// Slot names a report that is kept, after the command that makes it.
type Slot string

// AutoReview is the slot of the last review by a model.
const AutoReview Slot = "auto-review"

func (s Store) slotPath(slot Slot) string { return s.Path(string(slot) + ".json") }

// Keep stores a report in place of the last one of its kind.
func (s Store) Keep(slot Slot, report *review.Report) error {
	data, err := json.Marshal(report)
	if err != nil {
		return err
	}
	if err := store.WritePrivate(s.slotPath(slot), data); err != nil {
		return err
	}
	if err := os.Remove(s.outdatedPath(slot)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// outdatedPath is a file that exists while the slot's report is not that of the last review.
func (s Store) outdatedPath(slot Slot) string { return s.Path(string(slot) + ".outdated") }

// Outdate comes before a review, so that if that is killed, cannot start or has nothing
// to review, an earlier pass is not taken for its result. The earlier report itself stays.
func (s Store) Outdate(slot Slot) {
	s.warn.On(store.WritePrivate(s.outdatedPath(slot), nil), "an earlier report may be taken for this review's")
}

// Last gives the newest report that is kept in any of the slots.
func (s Store) Last(slot Slot, others ...Slot) (*review.Report, error) {
	var (
		newest   Slot
		outdated bool
		latest   time.Time
	)
	for _, candidate := range append([]Slot{slot}, others...) {
		if info, err := os.Stat(s.outdatedPath(candidate)); err == nil && info.ModTime().After(latest) {
			newest, outdated, latest = candidate, true, info.ModTime()
		} else if info, err := os.Stat(s.slotPath(candidate)); err == nil && info.ModTime().After(latest) {
			newest, outdated, latest = candidate, false, info.ModTime()
		}
	}
	if newest == "" {
		return nil, fmt.Errorf("%w; run `orangu %s` first, or name one with --from", ErrNoReport, slot)
	}
	if outdated {
		return nil, fmt.Errorf("%w; run `orangu %s` again, or name a report with --from", ErrOutdated, newest)
	}
	// The schema is slow to check, and nobody else writes these files.
	return readReport(s.slotPath(newest), func([]byte) error { return nil })
}

// ReadReport reads a report from elsewhere. It refuses one that is invalid,
// from a newer orangu, or whose stated verdict does not follow from its content.
func ReadReport(path string) (*review.Report, error) {
	return readReport(path, func(data []byte) error { return schemas.Validate(schemas.Report, data) })
}

func readReport(path string, validate func(data []byte) error) (*review.Report, error) {
	text, err := textfile.Read(path, maxReportBytes)
	if err != nil {
		return nil, err
	}
	data := []byte(text)
	var report *review.Report
	err = json.Unmarshal(data, &report)
	if err == nil && report == nil {
		err = errors.New("it is null")
	}
	if err == nil {
		err = validate(data)
	}
	if err != nil {
		const longest = 400
		why := safe.Clip(strings.Join(strings.Fields(err.Error()), " "), longest)
		return nil, fmt.Errorf("%s is not a valid report: %s", path, why)
	}
	return report, nil
}
