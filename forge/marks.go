package forge

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review/change"
)

// A mark opens each comment of ours. Anyone can type one, so it counts only
// together with our own account.
const (
	markStart   = "<!-- orangu:"
	summaryMark = markStart + "summary -->"
	reportMark  = markStart + "report -->"

	maxInlineBytes = 4000
)

var (
	findingMark = regexp.MustCompile(`\A` + markStart + `finding ([0-9a-f]+) (\w+) -->`)
	// GitLab may run a line that starts with a slash if it misjudges where a fence ends.
	riskyInFence = regexp.MustCompile("(?m)```|~~~|^\\s*/[A-Za-z]")
)

// findingOf gives the finding that a thread of ours is about.
func findingOf(thread Thread, self User) (id string, category change.Category, ok bool) {
	if len(thread.Comments) == 0 || thread.Comments[0].Author.Name != self.Name {
		return "", "", false
	}
	match := findingMark.FindStringSubmatch(thread.Comments[0].Body)
	if match == nil {
		return "", "", false
	}
	return match[1], change.Category(match[2]), true
}

func inlineFor(finding export.Located, limits Limits) Inline {
	var body strings.Builder
	fmt.Fprintf(&body, "%sfinding %s %s -->\n**%s** (%s): %s\n\n", markStart, finding.ID(), finding.Category,
		finding.Category.Title(), safe.Markdown(export.Weight(finding.Finding)), safe.MarkdownProse(safe.Clip(finding.Message, maxInlineBytes)))
	// One click commits a suggestion, so it is shown exactly or not at all.
	code := strings.ReplaceAll(finding.Replacement, "\r\n", "\n")
	if code != "" && len(code) <= maxInlineBytes && !riskyInFence.MatchString(code) && !strings.ContainsFunc(strings.ReplaceAll(code, "\n", ""), safe.Hidden) {
		body.WriteString(safe.Fence(limits.Suggestion(finding.EndLine-finding.Line+1), code) + "\n")
	}
	if finding.Blocks() {
		body.WriteString("With write access, reply `/orangu dismiss <reason>` to let this through.\n")
	}
	return Inline{finding, body.String()}
}
