package soundcode_test

import (
	"fmt"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/rules/infrastructure"
)

// mayBeInfrastructure saves reading the files that the checker would pass over by their names.
var mayBeInfrastructure = regexp.MustCompile(`(?i)(docker|container)file|\.(ya?ml|tf|tofu|sql)$|(migrat|alembic).*\.(py|rb|php)$`)

// BenchmarkInfrastructureFiles takes every file of a repository's last commit as newly added.
func BenchmarkInfrastructureFiles(b *testing.B) {
	forEach(b, "ORANGU_HISTORIES", func(b *testing.B, folder string, count *tally) {
		b.Helper()
		read := blobReader(b, folder)
		for line := range strings.Lines(git(b, folder, "ls-tree", "-r", "--format=%(objectmode) %(objectname)%x09%(path)", "HEAD")) {
			about, file, _ := strings.Cut(strings.TrimSpace(line), "\t")
			mode, id, _ := strings.Cut(about, " ")
			if strings.HasPrefix(mode, "100") && mayBeInfrastructure.MatchString(file) {
				count.reviewInfrastructure(b, "", compare(file, nil, read(id)))
			}
		}
	})
}

// BenchmarkInfrastructureCommits replays a repository's last 1,000 commits.
func BenchmarkInfrastructureCommits(b *testing.B) {
	forEach(b, "ORANGU_HISTORIES", func(b *testing.B, folder string, count *tally) {
		b.Helper()
		read := blobReader(b, folder)
		listing := git(b, folder, "log", "-1000", "--no-merges", "--min-parents=1", "--raw", "--no-abbrev", "-M", "--format=%x00%h")
		for commit := range strings.SplitSeq(strings.TrimPrefix(listing, "\x00"), "\x00") {
			id, files, _ := strings.Cut(commit, "\n")
			var worst outcome
			for line := range strings.Lines(strings.TrimSpace(files)) {
				columns := strings.Split(strings.TrimSpace(line), "\t")
				about, file := strings.Fields(columns[0]), columns[len(columns)-1] // both modes, both blobs and the status
				if !strings.HasPrefix(about[1], "100") || about[2] == about[3] || !mayBeInfrastructure.MatchString(file) {
					continue
				}
				before, after := read(about[2]), read(about[3])
				if after != nil && (before != nil || about[4] == "A") {
					worst = max(worst, count.reviewInfrastructure(b, id+" ", compare(file, before, after)))
				}
			}
			(*count)["commits"]++
			if worst >= examined {
				(*count)["commits-examined"]++
			}
			if worst == blocked {
				(*count)["commits-blocked"]++
			}
		}
	})
}

type outcome int

const (
	passedOver outcome = iota
	examined
	blocked
)

// reviewInfrastructure counts the added lines under the group of rules that read them.
func (t tally) reviewInfrastructure(b *testing.B, origin string, diff *change.Diff) outcome {
	b.Helper()
	if diff == nil {
		return passedOver
	}
	result, err := infrastructure.Checker.File(b.Context(), &check.File{Diff: diff})
	if err != nil {
		b.Fatalf("%s: %v", diff.Entry.Path(), err)
	}
	abilities := infrastructure.Checker.Judges(diff.Entry, diff.Lines)
	if len(abilities) == 0 {
		return passedOver
	}
	group := path.Dir(abilities[0].Rule)
	if !result.Coverage[0].Whole {
		t[group+"-files-unread"]++
		fmt.Printf("unread %s %s%s %s\n", group, origin, diff.Entry.Path(), result.Coverage[0].Gap.Detail)
		return passedOver
	}
	t[group+"-lines"] += len(diff.Added())
	worst := examined
	for _, claim := range result.Claims {
		t[fmt.Sprintf("%s-%s", claim.Severity, claim.Rule)]++
		fmt.Printf("%s %s %s%s:%d %s\n", claim.Severity, claim.Rule, origin, diff.Entry.Path(), claim.Line, claim.Key)
		if claim.Severity == review.Major {
			worst = blocked
		}
	}
	return worst
}
