package text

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

var conflictMarker = check.Rule{
	ID: "conflict-marker", Category: change.Code, Severity: review.Major,
	Message: "A marker of a merge conflict is left in the file. Finish the merge and remove the markers.",
}

// The row of equals signs between the two sides is never enough by itself, because it also underlines headings.
var (
	opening = regexp.MustCompile(`^<{7,9}(?: [^<]|$)`)
	closing = regexp.MustCompile(`^>{7,9}(?: [^>]|$)`)
	// An unpaired marker counts only with a label like those that git writes. Otherwise it could be a banner or a
	// quoted email.
	labelled = regexp.MustCompile(
		`^(?:<{7}|>{7}|\|{7}) (?:[\w@][^\s<>]*|(?:parent of )?[0-9a-f]{7,}\b.*|Updated upstream|Stashed changes)$`)
)

// conflict is the lines from one marker to its partner, or the line of a marker that has none.
type conflict struct{ first, last int }

func findConflicts(diff *change.Diff) []check.Claim {
	added := diff.Added()
	isAdded := func(line int) bool {
		_, found := slices.BinarySearch(added, line)
		return found
	}
	found := slices.DeleteFunc(conflicts(diff.Lines), func(c conflict) bool {
		return !isAdded(c.first) && !isAdded(c.last)
	})
	if len(found) == 0 {
		return nil
	}

	file := diff.Entry.Path()
	words := strings.ToLower(file + "\n" + strings.Join(diff.Lines, "\n"))
	mentionsMerging := strings.Contains(words, "conflict") || strings.Contains(words, "merg")
	mayBeMeant := testpath.IsFixture(file) || strings.Contains(words, "conflict marker") ||
		mentionsMerging && testpath.IsTest(file)
	listings := listingsOf(file, diff.Lines)

	var claims []check.Claim
	for _, c := range found {
		// A conflict that lies entirely within one code block, in a page about merging, is an illustration.
		if mentionsMerging && listings[c.first] != 0 && listings[c.first] == listings[c.last] {
			continue
		}
		claim := conflictMarker.At(c.first, c.last)
		if mayBeMeant {
			claim.Severity = review.Minor
		}
		claims = append(claims, claim)
	}
	return claims
}

func conflicts(lines []string) []conflict {
	var found []conflict
	// opened is the line of the marker that waits for its partner, or 0.
	opened, divided := 0, false
	leaveAlone := func(line int) {
		if line > 0 && labelled.MatchString(lines[line-1]) {
			found = append(found, conflict{line, line})
		}
	}
	for i, text := range lines {
		switch {
		case strings.HasPrefix(text, "<") && opening.MatchString(text):
			leaveAlone(opened)
			opened, divided = i+1, false
		case strings.HasPrefix(text, "======="):
			divided = true
		case strings.HasPrefix(text, "|||||||") && opened == 0:
			leaveAlone(i + 1)
		case strings.HasPrefix(text, ">") && closing.MatchString(text):
			if opened > 0 && divided {
				found = append(found, conflict{opened, i + 1})
			} else {
				leaveAlone(opened)
				leaveAlone(i + 1)
			}
			opened = 0
		}
	}
	leaveAlone(opened)
	return found
}

// listingsOf maps each line inside a document's fenced code block to the line that opened the block.
func listingsOf(file string, lines []string) map[int]int {
	var fences []string
	switch strings.ToLower(path.Ext(file)) {
	case ".md", ".markdown", ".mdx":
		fences = []string{"```", "~~~"}
	case ".adoc", ".asciidoc", ".txt":
		fences = []string{"```", "----", "...."}
	default:
		return nil
	}
	listings := map[int]int{}
	opened, fence := 0, ""
	for i, text := range lines {
		text = strings.TrimSpace(text)
		at := slices.IndexFunc(fences, func(fence string) bool { return strings.HasPrefix(text, fence) })
		switch {
		case opened > 0 && strings.HasPrefix(text, fence):
			opened = 0
		case opened > 0:
			listings[i+1] = opened
		case at >= 0 && !isUnderline(lines, i):
			opened, fence = i+1, fences[at]
		}
	}
	return listings
}

func isUnderline(lines []string, index int) bool {
	return index > 0 && strings.HasPrefix(lines[index], "-") && len(lines[index]) == len(lines[index-1])
}
