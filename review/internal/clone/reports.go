package clone

// The last review is the one that began last, regardless of which ends last. A slot has up to three files:
//
//	SLOT.outdated   the time at which the last review began; exists until that review has a report
//	SLOT.begun      the same time, once the review has a report
//	SLOT.json       the report
//
// One lock covers the files of all slots.

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"time"

	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review"
)

// The reasons why there is no last report.
var (
	ErrNoReport = errors.New("there is no report here yet")
	ErrOutdated = errors.New("the last review left no report: " +
		"it could not start, has not ended or had no change, or a dismissal was taken back since")
)

const notTheLast = "this report is not kept for export, as it is not that of the last review that began in this clone"

// Slot identifies one of the stored reports. It is named after the command that makes the report.
type Slot string

// AutoReview is the slot of the last review by a model.
const AutoReview Slot = "auto-review"

func (s Store) reportPath(slot Slot) string   { return s.Path(string(slot) + ".json") }
func (s Store) outdatedPath(slot Slot) string { return s.Path(string(slot) + ".outdated") }
func (s Store) begunPath(slot Slot) string    { return s.Path(string(slot) + ".begun") }

func (s Store) withSlots(work func() error) error { return store.Locked(s.Path("reports"), work) }

// Turn is a review's right to store its report as the last one. It expires when another review begins in the same slot.
type Turn struct {
	slot  Slot
	began time.Time
}

// Begin marks the slot's report as outdated, without deleting it. Call it before a review: if that review is killed,
// cannot start or has nothing to review, an earlier pass is then not mistaken for its result.
func (s Store) Begin(slot Slot) Turn {
	turn := Turn{slot: slot}
	err := s.withSlots(func() error {
		now := time.Now()
		if err := writeTime(s.outdatedPath(slot), now); err != nil {
			return err
		}
		turn.began = now
		return nil
	})
	if err != nil {
		s.warn.On(err, "an earlier report may be taken for this review's")
		// The review can still replace that report, unless another begins meanwhile.
		turn.began = s.lastBegun(slot).at
	}
	return turn
}

// Finish stores a review's report as the last one, unless its turn has expired.
func (s Store) Finish(turn Turn, report *review.Report) error {
	return s.withSlots(func() error {
		if !s.lastBegun(turn.slot).at.Equal(turn.began) {
			s.warn.Say(notTheLast)
			return nil
		}
		return s.keep(turn, report)
	})
}

// Amend stores a model's report after a person's decision or a rerun has changed it.
// It does so only if earlier is the last report, or if no review has ever begun here.
func (s Store) Amend(earlier, amended *review.Report) error {
	return s.withSlots(func() error {
		last := s.lastBegun(AutoReview)
		switch {
		case last.hasReport && s.hasSameRun(AutoReview, earlier):
			return s.keep(Turn{AutoReview, last.at}, amended)
		case last.at.IsZero():
			return s.keep(Turn{AutoReview, earlier.StartedAt}, amended)
		default:
			s.warn.Say(notTheLast)
			return nil
		}
	})
}

// keep stores a report. The caller must hold the lock.
// The outdated marker is removed last, so that a crash partway cannot make an earlier report current again.
func (s Store) keep(turn Turn, report *review.Report) error {
	if turn.slot == AutoReview {
		s.followFates(report)
	}
	// A report with no files passes without reviewing anything, so do not offer it for export or posting.
	if len(report.Files) == 0 {
		return nil
	}
	data, err := json.Marshal(report)
	if err != nil {
		return err
	}
	if err := store.WritePrivate(s.reportPath(turn.slot), data); err != nil {
		return err
	}
	if err := writeTime(s.begunPath(turn.slot), turn.began); err != nil {
		return err
	}
	if err := os.Remove(s.outdatedPath(turn.slot)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Last returns the report of the review that was last begun in any of the slots.
func (s Store) Last(slot Slot, others ...Slot) (*review.Report, error) {
	newest, last := slot, s.lastBegun(slot)
	for _, other := range others {
		if candidate := s.lastBegun(other); candidate.at.After(last.at) {
			newest, last = other, candidate
		}
	}
	switch {
	case last.hasReport:
		return s.read(newest)
	case last.at.IsZero():
		return nil, fmt.Errorf("%w; run `orangu %s` first, or name one with --from", ErrNoReport, slot)
	default:
		return nil, fmt.Errorf("%w; run `orangu %s` again, or name a report with --from", ErrOutdated, newest)
	}
}

// read loads a slot's report. It skips the slow schema validation, since only orangu writes these files.
func (s Store) read(slot Slot) (*review.Report, error) {
	return readReport(s.reportPath(slot), func([]byte) error { return nil })
}

// beginning is when the last review of a slot began. It is zero if none ever has.
type beginning struct {
	at        time.Time
	hasReport bool
}

func (s Store) lastBegun(slot Slot) beginning {
	if at, found := readTime(s.outdatedPath(slot)); found {
		return beginning{at: at}
	}
	report, err := os.Stat(s.reportPath(slot))
	if err != nil {
		return beginning{}
	}
	if at, found := readTime(s.begunPath(slot)); found {
		return beginning{at: at, hasReport: true}
	}
	// Earlier releases did not record when a review began.
	return beginning{at: report.ModTime(), hasReport: true}
}

func writeTime(path string, at time.Time) error {
	return store.WritePrivate(path, []byte(at.UTC().Format(time.RFC3339Nano)))
}

// readTime returns the time stored in a file.
// Earlier releases stored no time in these files, so it falls back to the file's modification time.
func readTime(path string) (at time.Time, found bool) {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}, false
	}
	text, _ := os.ReadFile(path) // an unreadable file falls back to its modification time
	if at.UnmarshalText(text) != nil {
		return info.ModTime(), true
	}
	return at, true
}

// hasSameRun reports whether a slot's report comes from the same run as the given report, ignoring
// people's later decisions.
func (s Store) hasSameRun(slot Slot, report *review.Report) bool {
	kept, err := s.read(slot)
	return err == nil && reflect.DeepEqual(signatureOf(kept), signatureOf(report))
}

// signature is the part of a report that identifies its run, and that a person's decisions do not change.
// The start time alone is not enough, since reports record it only to the second.
type signature struct {
	started      int64
	seconds      float64
	base, head   string
	digests      []string
	fingerprints map[string]bool
}

func signatureOf(report *review.Report) signature {
	s := signature{
		started: report.StartedAt.Unix(), seconds: report.Seconds, base: report.Scope.Base, head: report.Scope.Head,
		fingerprints: map[string]bool{},
	}
	for _, file := range report.Files {
		s.digests = append(s.digests, file.Digest)
	}
	for found := range report.Findings() {
		if found.Checker != review.Person {
			s.fingerprints[found.Fingerprint] = true
		}
	}
	return s
}
