package soundcode_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/check/rules/lockfile"
)

// BenchmarkLockFiles replays a repository's last 100 commits that touch a lock file, and all that add one.
func BenchmarkLockFiles(b *testing.B) {
	forEach(b, "ORANGU_HISTORIES", func(b *testing.B, folder string, count *tally) {
		b.Helper()
		log := func(filter string) string {
			return git(b, folder, "log", "--no-merges", "--no-renames", "--format=%H", filter, "--",
				"*.lock", "*-lock.json", "*-lock.yaml", "*go.sum")
		}
		read, seen := blobReader(b, folder), map[string]bool{}
		for commit := range strings.FieldsSeq(log("-100") + log("--diff-filter=A")) {
			parents := strings.Fields(git(b, folder, "log", "-1", "--format=%P", commit))
			if seen[commit] || len(parents) == 0 {
				continue
			}
			seen[commit] = true
			project := checktest.Project{Before: lockFilesOf(b, folder, parents[0], read), After: lockFilesOf(b, folder, commit, read)}
			reviewed := project.Change(change.Rules{})
			result, err := lockfile.Checker.Change(b.Context(), &reviewed)
			if err != nil {
				b.Fatal(err)
			}
			(*count)["commits"]++
			for _, claim := range result.Claims {
				(*count)[fmt.Sprintf("%s-%s", claim.Severity, claim.Rule)]++
				fmt.Printf("%s %s %.10s %s:%d: %s\n", claim.Severity, claim.Rule, commit, claim.Path, claim.Line, claim.Message)
			}
		}
	})
}

// lockFilesOf returns the texts of a commit's lock files, and of the settings that name a registry.
func lockFilesOf(b *testing.B, folder, commit string, read func(id string) []byte) map[string]string {
	b.Helper()
	texts := map[string]string{}
	for path := range strings.SplitSeq(git(b, folder, "ls-tree", "-r", "-z", "--name-only", commit), "\x00") {
		if change.IsLockFile(path) || strings.Contains(path, ".npmrc") || strings.Contains(path, ".yarnrc") {
			texts[path] = string(read(commit + ":" + path))
		}
	}
	return texts
}
