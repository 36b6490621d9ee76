package soundcode_test

import (
	"bufio"
	"context"
	"fmt"
	"go/build"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/rules/secrets"
	"github.com/orangu/orangu/review/check/rules/structure"
	"github.com/orangu/orangu/review/check/rules/syntax"
	"github.com/orangu/orangu/review/check/rules/text"
)

var checkers = sync.OnceValues(func() ([]check.Checker, error) {
	structural, err := structure.New(context.Background(), structure.Team{})
	return []check.Checker{secrets.Checker, text.Checker, syntax.Checker, structural}, err
})

// BenchmarkFolders takes every file as newly added.
func BenchmarkFolders(b *testing.B) {
	forEach(b, "ORANGU_FOLDERS", func(b *testing.B, folder string, count *tally) {
		b.Helper()
		files := os.DirFS(folder)
		err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.Name() == ".git" && entry.IsDir() {
				return fs.SkipDir
			}
			if !entry.Type().IsRegular() {
				return nil
			}
			data, err := fs.ReadFile(files, path)
			count.review(b, "", compare(path, nil, data))
			return err
		})
		if err != nil {
			b.Fatal(err)
		}
	})
}

// BenchmarkHistories replays a repository's last 300 commits, and the last 100 that touch a lock file.
func BenchmarkHistories(b *testing.B) {
	forEach(b, "ORANGU_HISTORIES", func(b *testing.B, folder string, count *tally) {
		b.Helper()
		log := []string{"log", "--no-merges", "--no-renames", "--raw", "--no-abbrev", "--format=%H"}
		listing := git(b, folder, slices.Concat(log, []string{"-300"})...) +
			git(b, folder, slices.Concat(log, []string{"-100", "--", "*.lock", "*-lock.json", "*-lock.yaml"})...)
		read := blobReader(b, folder)
		commit, commits, seen := "", map[string]bool{}, map[string]bool{}
		for line := range strings.Lines(listing) {
			about, path, isFile := strings.Cut(strings.TrimSpace(line), "\t")
			if !isFile && about != "" {
				commit = about[:10] + " "
				commits[commit] = true
			}
			fields := strings.Fields(about) // both modes, both blobs and the status
			if !isFile || seen[line] || !strings.HasPrefix(fields[1], "100") {
				continue
			}
			seen[line] = true
			before, after := read(fields[2]), read(fields[3])
			if after != nil && (before != nil || fields[4] == "A") {
				count.review(b, commit, compare(path, before, after))
			}
		}
		(*count)["commits"] = len(commits)
	})
}

// BenchmarkHundredFiles adds 100 complete files of Go's network packages. Its first round also loads the rules.
func BenchmarkHundredFiles(b *testing.B) {
	root := filepath.Join(build.Default.GOROOT, "src")
	paths, _ := filepath.Glob(filepath.Join(root, "net", "http", "*.go"))
	more, _ := filepath.Glob(filepath.Join(root, "net", "*.go"))
	var diffs []*change.Diff
	lines := 0
	for _, path := range slices.Concat(paths, more)[:100] {
		data, err := os.ReadFile(path)
		if err != nil {
			b.Fatal(err)
		}
		diff := compare(filepath.Base(path), nil, data)
		diffs = append(diffs, diff)
		lines += len(diff.Lines)
	}
	for b.Loop() {
		for _, diff := range diffs {
			claimsOn(b, diff)
		}
	}
	b.ReportMetric(float64(lines), "lines")
}

func forEach(b *testing.B, variable string, measure func(b *testing.B, folder string, count *tally)) {
	b.Helper()
	folders := filepath.SplitList(os.Getenv(variable))
	if len(folders) == 0 {
		b.Skipf("set %s to a list of folders", variable)
	}
	for _, folder := range folders {
		b.Run(filepath.Base(folder), func(b *testing.B) {
			count := tally{}
			measure(b, folder, &count)
			for unit, number := range count {
				b.ReportMetric(float64(number), unit)
			}
		})
	}
}

// tally counts added lines, and the claims of each rule and severity.
type tally map[string]int

func (t tally) review(b *testing.B, origin string, diff *change.Diff) {
	b.Helper()
	if diff == nil {
		return
	}
	added := len(diff.Added())
	t["lines"] += added
	for _, claim := range claimsOn(b, diff) {
		t[fmt.Sprintf("%s-%s", claim.Severity, claim.Rule)]++
		place := fmt.Sprintf("%s%s:%d", origin, diff.Entry.Path(), claim.Line)
		fmt.Printf("%s %s %s: %s\n", claim.Severity, claim.Rule, place, claim.Message)
	}
}

func claimsOn(b *testing.B, diff *change.Diff) []check.Claim {
	b.Helper()
	skip := change.Rules{}.Plan([]change.Entry{diff.Entry})[0].Skip
	var claims []check.Claim
	all, err := checkers()
	if err != nil {
		b.Fatal(err)
	}
	for _, checker := range all {
		if skip != "" && !slices.Contains(checker.AlsoReads, skip) {
			continue
		}
		result, err := checker.File(b.Context(), &check.File{Diff: diff})
		if err != nil {
			b.Errorf("%s: %v", diff.Entry.Path(), err)
		}
		claims = append(claims, result.Claims...)
	}
	return claims
}

// compare returns nil for a file that is not text. A nil before is a file that did not exist.
func compare(path string, before, after []byte) *change.Diff {
	entry := change.Entry{New: change.Side{Path: path, Kind: change.Regular}}
	if before != nil {
		entry.Old = entry.New
	}
	diff, _, _ := change.Compare(entry, change.Content{Data: before}, change.Content{Data: after})
	return diff
}

func git(b *testing.B, folder string, args ...string) string {
	b.Helper()
	command := exec.CommandContext(b.Context(), "git", args...)
	command.Dir = folder
	output, err := command.Output()
	if err != nil {
		b.Fatal(err)
	}
	return string(output)
}

// blobReader reads blobs through one git process. It returns nil for one that is missing.
func blobReader(b *testing.B, folder string) func(id string) []byte {
	b.Helper()
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	command := exec.CommandContext(b.Context(), "git", "-C", folder, "cat-file", "--batch=%(objectsize)")
	requests, err := command.StdinPipe()
	must(err)
	output, err := command.StdoutPipe()
	must(err)
	must(command.Start())
	b.Cleanup(func() { _ = command.Wait() }) // the context has ended it
	replies := bufio.NewReader(output)
	return func(id string) []byte {
		fmt.Fprintln(requests, id)
		header, err := replies.ReadString('\n')
		must(err)
		if strings.HasSuffix(header, "missing\n") {
			return nil
		}
		var size int
		_, err = fmt.Sscan(header, &size)
		must(err)
		data := make([]byte, size+1)
		_, err = io.ReadFull(replies, data)
		must(err)
		return data[:size]
	}
}
