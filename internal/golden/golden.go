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
func Check(t *testing.T, name string, write func(io.Writer) error) {
	t.Helper()
	compare(t, name, Written(t, write))
}

// CheckPDF compares the words of a PDF, line by line, with the named golden file.
func CheckPDF(t *testing.T, name string, write func(io.Writer) error) {
	t.Helper()
	compare(t, name, PDFText(t, write))
}

// Written gives what write writes.
func Written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// PDFText gives the text of a PDF as poppler's pdftotext reads it. Runs of blanks and empty lines
// are folded, because they differ between poppler's versions. Only a developer's machine may lack it.
func PDFText(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	program, err := exec.LookPath("pdftotext")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("pdftotext is not installed; .ci/run shows where it comes from")
	}
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), program, "-layout", "-", "-")
	command.Stdin = strings.NewReader(Written(t, write))
	raw, err := command.Output()
	if err != nil {
		t.Fatal("pdftotext:", err)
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
func ReadJSON[T any](t *testing.T, path string) *T {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	value := new(T)
	if err := json.Unmarshal(data, value); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	return value
}

func compare(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", "golden", name)
	if *update {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatalf("%v; run the test with -update to write it", err)
	}
	if got != string(want) {
		t.Errorf("the output differs from %s; if that is meant, run the test with -update\n%s",
			path, change.Unified(string(want), got))
	}
}
