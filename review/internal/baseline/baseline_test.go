package baseline_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/internal/baseline"
)

const withReason = `{"schema_version": 1, "findings": [{"id": "0123456789abcdef", "reason": "It is meant."}]}`

// renewed gives the reasons that an empty report's baseline keeps.
func renewed(t *testing.T, repo *gittest.Repo) (string, error) {
	t.Helper()
	committed := func() (string, error) { return baseline.Committed(t.Context(), &git.Repo{Root: repo.Dir}) }
	result, err := baseline.In(repo.Dir).Renewed(&review.Report{}, committed)
	var reasons string
	for _, entry := range result.Findings {
		reasons += entry.Reason
	}
	return reasons, err
}

func TestARenewedBaselineKeepsTheReasons(t *testing.T) {
	for name, test := range map[string]struct {
		committed, onDisk gittest.Files
		want              string
	}{
		"with no file":           {},
		"as it is on disk":       {onDisk: gittest.Files{review.BaselineName: withReason}, want: "It is meant."},
		"as Windows saves it":    {onDisk: gittest.Files{"Orangu.Baseline.JSON": "\ufeff" + withReason + "\r\n"}, want: "It is meant."},
		"just made by the shell": {onDisk: gittest.Files{review.BaselineName: ""}},
		"just emptied by the shell": {
			committed: gittest.Files{review.BaselineName: withReason}, onDisk: gittest.Files{review.BaselineName: ""},
			want: "It is meant.",
		},
	} {
		repo := gittest.New(t)
		repo.Commit(test.committed)
		repo.Write(test.onDisk)
		if got, err := renewed(t, repo); got != test.want || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestABaselineThatCannotBeReadIsNotRenewed(t *testing.T) {
	for name, files := range map[string]gittest.Files{
		"conflict markers": {review.BaselineName: "<<<<<<< HEAD\n" + withReason + "\n=======\n" + withReason + "\n>>>>>>> main\n"},
		"cut short":        {review.BaselineName: withReason[:len(withReason)-2]},
		"a newer version":  {review.BaselineName: strings.Replace(withReason, ": 1,", ": 2,", 1)},
		"a wrong type":     {review.BaselineName: `{"schema_version": 1, "findings": {"reason": "It is meant."}}`},
		"a folder":         {review.BaselineName + "/file": ""},
	} {
		repo := gittest.New(t)
		repo.Write(files)
		if _, err := renewed(t, repo); err == nil || !strings.Contains(err.Error(), review.BaselineName) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestADismissalGoesIntoAnEmptiedBaseline(t *testing.T) {
	repo := gittest.New(t)
	repo.Write(gittest.Files{review.BaselineName: "\r\n"})
	entry := review.BaselineEntry{ID: "0123456789abcdef", Reason: "It is meant."}
	if err := baseline.In(repo.Dir).Add([]review.Dismissal{{BaselineEntry: entry}}); err != nil {
		t.Fatal(err)
	}
	if text, err := os.ReadFile(filepath.Join(repo.Dir, review.BaselineName)); !strings.Contains(string(text), entry.Reason) {
		t.Errorf("got %s, %v", text, err)
	}
}
