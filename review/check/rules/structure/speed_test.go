package structure

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// BenchmarkCompile reads the rules, and compiles the query of each grammar.
func BenchmarkCompile(b *testing.B) {
	for language := range builtInRules(b).programs {
		b.Run(language.Name, func(b *testing.B) {
			for b.Loop() {
				if _, err := freshRules(b).programsFor(language); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func freshRules(b *testing.B) sets {
	b.Helper()
	rules, err := readBuiltIn()
	if err != nil {
		b.Fatal(err)
	}
	return sets{rules}
}

// BenchmarkHundredFiles checks the first 100 files of Go's net package, one after another.
// Each round reads and compiles the rules again, as a new process would.
func BenchmarkHundredFiles(b *testing.B) {
	for name, before := range map[string]func(lines []string) []string{
		"edited": withoutThreeStretches,
		"added":  func([]string) []string { return nil },
	} {
		b.Run(name, func(b *testing.B) {
			files, lines := hundredFiles(b, before)
			for b.Loop() {
				rules := freshRules(b)
				for _, file := range files {
					if _, err := rules.checkFile(b.Context(), file); err != nil {
						b.Fatal(err)
					}
				}
			}
			b.ReportMetric(float64(lines), "lines")
		})
	}
}

// withoutThreeStretches drops up to ten lines at each quarter of a file.
func withoutThreeStretches(lines []string) []string {
	quarter := len(lines) / 4
	for _, start := range []int{3 * quarter, 2 * quarter, quarter} {
		lines = slices.Delete(lines, start, start+min(10, quarter))
	}
	return lines
}

func hundredFiles(b *testing.B, before func(lines []string) []string) (files []*check.File, lineCount int) {
	b.Helper()
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		b.Fatal(err)
	}
	paths, err := filepath.Glob(filepath.Join(strings.TrimSpace(string(root)), "src", "net", "*.go"))
	if err != nil || len(paths) < 100 {
		b.Fatalf("found %d files: %v", len(paths), err)
	}
	for i, path := range paths[:100] {
		data, err := os.ReadFile(path)
		if err != nil {
			b.Fatal(err)
		}
		lines := strings.SplitAfter(string(data), "\n")
		lineCount += len(lines)
		side := change.Side{Path: fmt.Sprintf("%d/%s", i, filepath.Base(path)), Kind: change.Regular}
		old := change.Content{Data: []byte(strings.Join(before(lines), ""))}
		diff, _, err := change.Compare(change.Entry{Old: side, New: side}, old, change.Content{Data: data})
		if diff == nil {
			b.Fatalf("%s has no diff: %v", path, err)
		}
		files = append(files, &check.File{Diff: diff})
	}
	return files, lineCount
}
