package syntax

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// neverEmpty matches the files that their tools refuse if they are empty, though their languages allow that.
var neverEmpty = regexp.MustCompile(`(?:^|/)(?:Cargo\.toml|go\.mod|pom\.xml|Dockerfile|Chart\.yaml|pubspec\.yaml|` +
	`(?:docker-)?compose\.ya?ml)$|^\.github/workflows/[^/]+\.ya?ml$|^\.gitlab-ci\.yml$`)

// emptied claims a file that has lost all its text, and must have some.
func emptied(diff *change.Diff) []check.Claim {
	file := diff.Entry.Path()
	// orangu takes an empty baseline for one with no entries.
	if file == review.BaselineName || !isBlank(diff.Lines) || isBlank(diff.Before()) {
		return nil
	}
	if !neverEmpty.MatchString(file) && !wasOneJSONValue(diff) {
		return nil
	}
	claim := brokenSyntax.At(nearestChanged(diff, 1), 0)
	claim.Message = "The file is now empty, and the tool that reads it refuses that. Restore its content, or delete it."
	if testpath.IsTest(file) {
		claim.Severity = review.Minor
	}
	return []check.Claim{claim}
}

// wasOneJSONValue leaves out JSON Lines, which may have no lines, and the dialect that may hold only comments.
func wasOneJSONValue(diff *change.Diff) bool {
	file := diff.Entry.Path()
	isPlainJSON := strings.EqualFold(path.Ext(file), ".json") && (isStrictJSON(file) || !lenientFiles.MatchString(file))
	return isPlainJSON && parseStrictJSON(joinLines(diff.Before())) == nil
}

func isBlank(lines []string) bool {
	return !slices.ContainsFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
}
