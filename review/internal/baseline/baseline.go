// Package baseline edits the baseline in the working tree. A review obeys only the one on the base branch.
package baseline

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
	"github.com/orangu/orangu/internal/textfile"
	"github.com/orangu/orangu/review"
)

const (
	maxBaselineBytes = 64 << 20
	emptyBaseline    = `{"schema_version": 1, "findings": []}`
)

// File is the path of a baseline, which need not exist.
type File string

// In finds the baseline at the top of a working tree in any letter case, as a review does.
func In(root string) File {
	entries, _ := os.ReadDir(root) // if the folder cannot be read, writing to it says so
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), review.BaselineName) {
			return File(filepath.Join(root, entry.Name()))
		}
	}
	return File(filepath.Join(root, review.BaselineName))
}

// Renewed lists a report's findings, and keeps the team's reasons from the file.
func (f File) Renewed(report *review.Report) review.Baseline {
	// One that is missing, or that a shell has just emptied, has none.
	text, _ := textfile.Read(string(f), maxBaselineBytes)
	earlier, _ := review.ParseBaseline(text)
	return review.NewBaseline(report).Keeping(earlier)
}

// Add writes dismissals to the file. It keeps all that is there, with any fields of a team's own.
func (f File) Add(dismissals []review.Dismissal) error {
	text, err := textfile.Read(string(f), maxBaselineBytes)
	if errors.Is(err, fs.ErrNotExist) {
		text, err = emptyBaseline, nil
	}
	if err != nil {
		return err
	}
	for _, dismissal := range dismissals {
		if text, err = withEntry(text, dismissal.BaselineEntry); err != nil {
			return fmt.Errorf("%s: %w", f, err)
		}
	}
	return export.WriteFile(string(f), func(w io.Writer) error { return export.JSON(w, json.RawMessage(text)) })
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
