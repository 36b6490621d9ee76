// Package baseline edits the baseline in the working tree. A review obeys only the one on the base branch.
package baseline

import (
	"context"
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
	"github.com/orangu/orangu/review/git"
)

const (
	maxBaselineBytes = 64 << 20
	emptyBaseline    = `{"schema_version": 1, "findings": []}`
)

// File is the path of a baseline, which need not exist.
type File string

// In finds the baseline at the top of a working tree in any letter case, as a review does.
func In(root string) File {
	entries, _ := os.ReadDir(root) // if the folder is unreadable, the later write reports it
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), review.BaselineName) {
			return File(filepath.Join(root, entry.Name()))
		}
	}
	return File(filepath.Join(root, review.BaselineName))
}

// Parse reads a baseline's text. A file that has been emptied is a baseline with no entries.
func Parse(text string) (review.Baseline, error) { return review.ParseBaseline(orEmpty(text)) }

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func orEmpty(text string) string {
	if isBlank(text) {
		return emptyBaseline
	}
	return text
}

// Renewed builds a baseline from a report's findings, keeping the team's reasons from the file.
// It fails if the file cannot be read, since the result is meant to replace that file, and its reasons would be lost.
//
// If the output is redirected to the file, the shell empties the file before orangu starts.
// The reasons then come from committed, which returns the file's text in the last commit.
func (f File) Renewed(report *review.Report, committed func() (string, error)) (review.Baseline, error) {
	text, err := textfile.Read(string(f), maxBaselineBytes)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return review.NewBaseline(report), nil
	case err == nil && isBlank(text):
		text, err = committed()
	}
	var earlier review.Baseline
	if err == nil {
		earlier, err = Parse(text)
	}
	if err != nil {
		return review.Baseline{}, fmt.Errorf("the reasons in %s would be lost: %w; "+
			"fix the file, as by resolving its conflicts, or delete it to start over", f, err)
	}
	return review.NewBaseline(report).Keeping(earlier), nil
}

// Committed returns the text of the baseline at HEAD, or "" if there is none.
func Committed(ctx context.Context, repo *git.Repo) (string, error) {
	reader, err := repo.NewReader(ctx)
	if err != nil {
		return "", err
	}
	defer reader.Close()
	head, err := repo.Tree(ctx, reader, repo.Commit(ctx, "HEAD"))
	if err != nil {
		return "", err
	}
	name, found := head.Named(review.BaselineName)["."]
	if !found {
		return "", nil
	}
	return head.Text(name)
}

// Add writes dismissals to the file. It preserves the existing content, including any fields that a team has added.
func (f File) Add(dismissals []review.Dismissal) error {
	text, err := textfile.Read(string(f), maxBaselineBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text = orEmpty(text)
	for _, dismissal := range dismissals {
		if text, err = withEntry(text, dismissal.BaselineEntry); err != nil {
			return fmt.Errorf("%s: %w", f, err)
		}
	}
	return export.WriteFile(string(f), func(w io.Writer) error { return export.JSON(w, json.RawMessage(text)) })
}

// withEntry adds an entry to a baseline's text. If the id is already listed, it only updates that entry's reason.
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
