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

// neverEmpty matches files that their tools refuse when empty, although an empty file is valid syntax.
var neverEmpty = regexp.MustCompile(`(?:^|/)(?:Cargo\.toml|go\.mod|pom\.xml|Dockerfile|Chart\.yaml|pubspec\.yaml|` +
	`(?:docker-)?compose\.ya?ml)$|^\.github/workflows/[^/]+\.ya?ml$|^\.gitlab-ci\.yml$`)

// emptied reports a file that the change has emptied, if that kind of file must not be empty.
func emptied(diff *change.Diff) []check.Claim {
	file := diff.Entry.Path()
	// orangu reads an empty baseline file as a baseline with no entries.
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

// wasOneJSONValue reports whether the file used to be plain JSON. JSON Lines and JSON with comments do not count, since
// both may be empty.
func wasOneJSONValue(diff *change.Diff) bool {
	file := diff.Entry.Path()
	isPlainJSON := strings.EqualFold(path.Ext(file), ".json") && (isStrictJSON(file) || !lenientFiles.MatchString(file))
	return isPlainJSON && parseStrictJSON(joinLines(diff.Before())) == nil
}

func isBlank(lines []string) bool {
	return !slices.ContainsFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
}
