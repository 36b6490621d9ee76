// Package golden compares what a test rendered with a file under the package's testdata/golden.
//
// After a change that is meant, rewrite one package's files and read the diff:
//
//	go test ./export -update
package golden

import (
	"bytes"
	"encoding/json"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orangu/orangu/review/change"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// Check compares what write writes with the named golden file.
func Check(tb testing.TB, name string, write func(io.Writer) error) {
	tb.Helper()
	compare(tb, name, Written(tb, write))
}

// CheckPDF compares the words of a PDF, line by line, with the named golden file.
func CheckPDF(tb testing.TB, name string, write func(io.Writer) error) {
	tb.Helper()
	compare(tb, name, PDFText(tb, write))
}

// Written returns what write writes.
func Written(tb testing.TB, write func(io.Writer) error) string {
	tb.Helper()
	var out strings.Builder
	if err := write(&out); err != nil {
		tb.Fatal(err)
	}
	return out.String()
}

// PDFText returns the text of a PDF as poppler's pdftotext reads it. Runs of spaces and empty lines are collapsed,
// because they differ between poppler's versions. Without pdftotext the test is skipped, except in CI, where it fails.
func PDFText(tb testing.TB, write func(io.Writer) error) string {
	tb.Helper()
	program, err := exec.LookPath("pdftotext")
	if err != nil && os.Getenv("CI") == "" {
		tb.Skip("pdftotext is not installed; .ci/run shows where it comes from")
	}
	if err != nil {
		tb.Fatal(err)
	}
	command := exec.CommandContext(tb.Context(), program, "-layout", "-", "-")
	command.Stdin = strings.NewReader(Written(tb, write))
	raw, err := command.Output()
	if err != nil {
		tb.Fatal("pdftotext:", err)
	}
	var text strings.Builder
	for line := range bytes.Lines(raw) {
		if words := strings.Fields(string(line)); len(words) > 0 {
			text.WriteString(strings.Join(words, " ") + "\n")
		}
	}
	return text.String()
}

// ReadJSON decodes the input of a test.
func ReadJSON[T any](tb testing.TB, path string) *T {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	value := new(T)
	if err := json.Unmarshal(data, value); err != nil {
		tb.Fatalf("%s: %v", path, err)
	}
	return value
}

func compare(tb testing.TB, name, got string) {
	tb.Helper()
	path := filepath.Join("testdata", "golden", name)
	if *update {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			tb.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		tb.Fatalf("%v; run the test with -update to write it", err)
	}
	if got != string(want) {
		tb.Errorf("the output differs from %s; if that is meant, run the test with -update\n%s",
			path, change.Unified(string(want), got))
	}
}
