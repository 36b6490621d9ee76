package infrastructure_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/check/rules/infrastructure"
)

const archives = "testdata/*.txtar"

func TestChecker(t *testing.T) { checktest.Run(t, infrastructure.Checker, archives) }

func readArchives(tb testing.TB) []*txtar.Archive {
	tb.Helper()
	paths, err := filepath.Glob(archives)
	if err != nil || len(paths) == 0 {
		tb.Fatalf("no archive matches %s", archives)
	}
	var all []*txtar.Archive
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		all = append(all, archive)
	}
	return all
}

func TestFilesSavedOnWindowsGiveTheSameFindings(t *testing.T) {
	for _, archive := range readArchives(t) {
		for i, file := range archive.Files {
			if file.Name != "want" {
				archive.Files[i].Data = []byte("\uFEFF" + strings.ReplaceAll(string(file.Data), "\n", "\r\n"))
			}
		}
		if err := checktest.Verify(t.Context(), infrastructure.Checker, archive); err != nil {
			t.Errorf("%s%v", archive.Comment, err)
		}
	}
}

func TestEachRuleHasAnExample(t *testing.T) {
	for _, rule := range infrastructure.Checker.Rules {
		wantsIt := func(archive *txtar.Archive) bool {
			return strings.Contains(string(txtar.Format(archive)), " "+string(rule.Severity)+" "+rule.ID+":")
		}
		if !slices.ContainsFunc(readArchives(t), wantsIt) {
			t.Errorf("no archive wants %s as %s", rule.ID, rule.Severity)
		}
	}
}
