package forge

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// Each of our comments starts with a marker, which is a hidden HTML comment. Anyone can type a marker, so it is trusted
// only in a comment by our own account.
const (
	markStart   = "<!-- orangu:"
	summaryMark = markStart + "summary -->"
	reportMark  = markStart + "report -->"
	// settledMark follows the finding's marker once the finding is fixed or dismissed, if we could not resolve its thread.
	settledMark = markStart + "settled -->"

	maxInlineBytes = 4000
)

var (
	findingMark = regexp.MustCompile(`\A` + markStart + `finding ([0-9a-f]+) (\w+)(?: ([0-9a-f]+))? -->`)
	// GitLab may run a line that starts with a slash as a quick action, if it misjudges where a code fence ends.
	riskyInFence = regexp.MustCompile("(?m)```|~~~|^\\s*/[A-Za-z]")
)

// isSummary reports whether the thread starts with our summary.
func isSummary(thread Thread, self User) bool {
	return thread.Path == "" && startedBy(thread, self) && strings.HasPrefix(thread.Comments[0].Body, summaryMark)
}

// IsFinding reports whether a comment starts with a finding's marker. Anyone can type one, so this does not prove who
// wrote it.
func IsFinding(body string) bool { return findingMark.MatchString(body) }

func startedBy(thread Thread, user User) bool {
	return len(thread.Comments) > 0 && thread.Comments[0].Author.Name == user.Name
}

// subject is the finding that a thread of ours is about.
type subject struct {
	id       string
	category change.Category
	// lasting is the part of the fingerprint that survives edits to the code around the finding, shortened like an id.
	lasting string
}

func subjectOf(thread Thread, self User) (about subject, ours bool) {
	if !startedBy(thread, self) {
		return subject{}, false
	}
	match := findingMark.FindStringSubmatch(thread.Comments[0].Body)
	if match == nil {
		return subject{}, false
	}
	// Markers written by the first release have no separate lasting part, because their id served as one.
	return subject{id: match[1], category: change.Category(match[2]), lasting: cmp.Or(match[3], match[1])}, true
}

// inlineFor writes the comment for a finding's lines.
func inlineFor(finding export.Located, limits Limits) Inline {
	weight := safe.Markdown(finding.Weight())
	message := safe.MarkdownProse(safe.Clip(finding.Message, maxInlineBytes))
	var body strings.Builder
	fmt.Fprintf(&body, "%sfinding %s %s %s -->\n", markStart, finding.ID(), finding.Category, review.ID(finding.Lasting()))
	fmt.Fprintf(&body, "**%s** (%s): %s\n\n", finding.Category.Title(), weight, message)
	code := strings.ReplaceAll(finding.Suggestion(finding.File.Path), "\r\n", "\n")
	attaching := finding.Finding
	if limits.Suggestion != nil && canSuggest(code) {
		body.WriteString(safe.Fence(limits.Suggestion(finding.EndLine-finding.Line+1), code) + "\n")
		// The forge displays the suggestion as a diff, so do not attach the same edit again.
		if finding.Replacement == "" {
			attaching.Fix = nil
		}
		attaching.Replacement = ""
	}
	if attached := export.MarkdownAttachments(attaching, "", maxInlineBytes); attached != "" {
		body.WriteString(strings.TrimPrefix(attached, "\n") + "\n")
	}
	if finding.Blocks() {
		body.WriteString("With write access, reply `/orangu dismiss <reason>` to let this through.\n")
	}
	return Inline{Located: finding, Body: body.String()}
}

// settled rewrites the comment on a finding that is fixed or dismissed. It keeps the marker and the message, and drops
// the rest, such as the suggestion and how to dismiss.
func settled(body, head string) string {
	mark, rest, _ := strings.Cut(body, "\n")
	message, _, _ := strings.Cut(rest, "\n")
	return fmt.Sprintf("%s\n%s\n✓ Fixed or dismissed as of %s, so this thread can be resolved.\n\n> %s\n",
		strings.TrimSpace(mark), settledMark, export.Short(head), strings.TrimSpace(message))
}

func isSettled(body string) bool {
	_, rest, _ := strings.Cut(body, "\n")
	return strings.HasPrefix(rest, settledMark)
}

// replyMark returns the marker that starts our reply to a comment.
func replyMark(to Comment) string { return fmt.Sprintf("%sreply %d -->", markStart, to.ID) }

// canSuggest reports whether code can be posted as a suggestion exactly as it is. One click commits a suggestion, so it
// must never be truncated or escaped.
func canSuggest(code string) bool {
	if code == "" || len(code) > maxInlineBytes || riskyInFence.MatchString(code) {
		return false
	}
	return !strings.ContainsFunc(strings.ReplaceAll(code, "\n", ""), safe.Hidden)
}
