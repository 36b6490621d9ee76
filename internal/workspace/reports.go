package workspace

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/schemas"
)

const maxReportBytes = 512 << 20

// ErrNoReport means that no review has been kept.
var ErrNoReport = errors.New("there is no report here yet")

// Slot names a report that the workspace keeps, after the command that makes it.
type Slot string

// The last review by a model, and by a person.
const (
	LastAutoReview Slot = "auto-review"
	LastReview     Slot = "review"
)

func (w *Workspace) slotPath(slot Slot) string { return w.Store().Path(string(slot) + ".json") }

// Keep stores a report in place of the last one of its kind.
func (w *Workspace) Keep(slot Slot, report *review.Report) error {
	data, err := json.Marshal(report)
	if err != nil {
		return err
	}
	return store.WritePrivate(w.slotPath(slot), data)
}

// Last gives the newest report in any of the slots.
func (w *Workspace) Last(slots ...Slot) (*review.Report, error) {
	newest, at := slots[0], time.Time{}
	for _, slot := range slots {
		if info, err := os.Stat(w.slotPath(slot)); err == nil && info.ModTime().After(at) {
			newest, at = slot, info.ModTime()
		}
	}
	report, err := ReadReport(w.slotPath(newest))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; run `orangu %s` first, or name one with --from", ErrNoReport, slots[0])
	}
	return report, err
}

// lastUnchecked leaves out the schema, which is slow, for a report that is only glanced at.
func (w *Workspace) lastUnchecked(slot Slot) (*review.Report, error) {
	var report review.Report
	data, err := os.ReadFile(w.slotPath(slot))
	return &report, cmp.Or(err, json.Unmarshal(data, &report))
}

// ReadReport refuses a report that is invalid, from a newer orangu, or at odds with itself.
func ReadReport(path string) (*review.Report, error) {
	text, err := readText(path, maxReportBytes)
	if err != nil {
		return nil, err
	}
	var report review.Report
	if err = json.Unmarshal([]byte(text), &report); err == nil {
		err = schemas.Validate(schemas.Report, []byte(text))
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a valid report: %s", path, safe.Clip(strings.Join(strings.Fields(err.Error()), " "), 400))
	}
	return &report, nil
}
