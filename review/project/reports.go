package project

import (
	"encoding/json"
	"errors"
	"fmt"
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

// ErrNoReport means that no review has been kept.
var ErrNoReport = errors.New("there is no report here yet")

// Slot names a report that a project keeps, after the command that makes it.
type Slot string

// The last review by a model, and by a person.
const (
	LastAutoReview Slot = "auto-review"
	LastReview     Slot = "review"
)

func (p *Project) slotPath(slot Slot) string { return p.DataPath(string(slot) + ".json") }

// Keep stores a report in place of the last one of its kind.
func (p *Project) Keep(slot Slot, report *review.Report) error {
	data, err := json.Marshal(report)
	if err != nil {
		return err
	}
	return store.WritePrivate(p.slotPath(slot), data)
}

// Last gives the newest report that is kept in any of the slots.
func (p *Project) Last(slot Slot, others ...Slot) (*review.Report, error) {
	var (
		newest string
		kept   time.Time
	)
	for _, candidate := range append([]Slot{slot}, others...) {
		path := p.slotPath(candidate)
		if info, err := os.Stat(path); err == nil && info.ModTime().After(kept) {
			newest, kept = path, info.ModTime()
		}
	}
	if newest == "" {
		return nil, fmt.Errorf("%w; run `orangu %s` first, or name one with --from", ErrNoReport, slot)
	}
	// The schema is slow to check, and nobody else writes these files.
	return readReport(newest, func([]byte) error { return nil })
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
