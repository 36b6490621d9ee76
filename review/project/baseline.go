package project

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/sjson"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/internal/textfile"
	"github.com/orangu/orangu/review"
)

const (
	maxBaselineBytes = 64 << 20
	emptyBaseline    = `{"schema_version": 1, "findings": []}`
)

// Baseline lists a report's findings, and keeps the team's reasons from the baseline in the working tree.
func (p *Project) Baseline(report *review.Report) review.Baseline {
	// One that is missing, or that a shell has just emptied, has none.
	text, _ := textfile.Read(p.baselinePath(), maxBaselineBytes)
	earlier, _ := review.ParseBaseline(text)
	return review.NewBaseline(report).Keeping(earlier)
}

// addToBaseline edits the baseline in the working tree. It keeps all that is there, with any fields of a team's own.
func (p *Project) addToBaseline(dismissals []Dismissal) error {
	return store.Locked(p.DataPath("baseline"), func() error {
		path := p.baselinePath()
		text, err := textfile.Read(path, maxBaselineBytes)
		if errors.Is(err, fs.ErrNotExist) {
			text, err = emptyBaseline, nil
		}
		if err != nil {
			return err
		}
		for _, dismissal := range dismissals {
			if text, err = withEntry(text, dismissal.BaselineEntry); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
		}
		return export.WriteFile(path, func(w io.Writer) error { return export.JSON(w, json.RawMessage(text)) })
	})
}

// baselinePath finds the baseline in any letter case, as a review does.
func (p *Project) baselinePath() string {
	entries, _ := os.ReadDir(p.root) // if the folder cannot be read, writing to it says so
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), review.BaselineName) {
			return filepath.Join(p.root, entry.Name())
		}
	}
	return filepath.Join(p.root, review.BaselineName)
}

// withEntry adds an entry to a baseline's text, or gives its reason to the one that is there.
func withEntry(text string, entry review.BaselineEntry) (string, error) {
	baseline, err := review.ParseBaseline(text)
	if err != nil {
		return "", err
	}
	at := slices.IndexFunc(baseline.Findings, func(known review.BaselineEntry) bool { return review.ID(known.ID) == entry.ID })
	if at >= 0 {
		return sjson.Set(text, fmt.Sprintf("findings.%d.reason", at), entry.Reason)
	}
	return sjson.Set(text, "findings.-1", entry)
}
