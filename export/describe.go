package export

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// Verdict is the report's state as a sentence.
func Verdict(report *review.Report) string {
	state := report.State()
	shard := report.Scope.Shard
	byPerson := report.Reviewer.Person != ""
	switch {
	case shard != nil:
		return fmt.Sprintf("Shard %d of %d is %s; orangu merge gives the verdict", shard.Index, shard.Count, state)
	case len(report.Files) == 0:
		return "There is no change to review"
	case byPerson && state == review.Passed:
		return "Patch approved"
	case byPerson:
		return "Patch rejected"
	case state == review.Failed:
		return "orangu rejects this patch" + onlyUnder(report.Scope)
	case report.SkippedByPolicy():
		return "Not reviewed: policy skips this pull request"
	case state != review.Passed:
		return "orangu rejects this patch: the review is incomplete"
	case len(report.FilesIn(review.Passed)) == 0:
		return "Nothing was reviewed: every file is skipped"
	case len(NotExamined(report)) > 0:
		return "orangu approves this patch" + onlyUnder(report.Scope) + ", as far as it could examine it"
	default:
		return "orangu approves this patch" + onlyUnder(report.Scope)
	}
}

// Counts counts the files in each state, such as "1 failed, 4 passed".
func Counts(report *review.Report) string {
	counts, total := map[review.State]int{}, 0
	for _, file := range report.Files {
		// A file outside the change is counted only if it affects the verdict.
		if file.Status != change.Unchanged || file.State() != review.Skipped {
			counts[file.State()]++
			total++
		}
	}
	var parts []string
	for _, state := range []review.State{review.Failed, review.Incomplete, review.Passed, review.Skipped} {
		if counts[state] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[state], state))
		}
	}
	if len(parts) == 0 {
		return "no files"
	}
	return english.Plural(total, "file", "") + ": " + strings.Join(parts, ", ")
}

// Scope says in words what was reviewed. The result contains untrusted names.
func Scope(scope review.Scope) string {
	head := "commit " + Short(scope.Head)
	if scope.Branch != "" {
		head = fmt.Sprintf("%s (%s)", scope.Branch, Short(scope.Head))
	}
	var text string
	switch scope.Mode {
	case review.ModeStaged:
		text = "Staged changes on " + head
		if scope.Base != "" && scope.Base != scope.Head {
			text += fmt.Sprintf(", without what the merge of %s (%s) brings in", scope.BaseRef, Short(scope.Base))
		}
	case review.ModeAll:
		text = "All files of " + head
	case review.ModeFiles:
		text = "Named files, in full, on " + head
	case review.ModeBranch:
		text = fmt.Sprintf("Changes of %s against %s (merge base %s)", head, scope.BaseRef, Short(scope.Base))
	}
	if scope.Uncommitted && scope.Mode != review.ModeStaged {
		text += ", with uncommitted work"
	}
	if scope.Behind > 0 {
		text += ", " + english.Plural(scope.Behind, "commit", "") + " behind"
	}
	if len(scope.Paths) > 0 {
		text += ", limited to " + strings.Join(scope.Paths, ", ")
	}
	return text + onlyUnder(scope)
}

// onlyUnder returns a suffix such as ", under Security only", or "" if the review was not limited to some categories.
func onlyUnder(scope review.Scope) string {
	if len(scope.Categories) == 0 {
		return ""
	}
	return ", under " + titlesOf(scope.Categories) + " only"
}

// Short abbreviates a commit.
func Short(commit string) string {
	if commit == "" {
		return "no commit"
	}
	return commit[:min(len(commit), 8)]
}

// Location returns "path:12", "path:12-14", or only the path for a finding with no line. An empty path becomes "The change".
func Location(path string, finding review.Finding) string {
	return lineRange(cmp.Or(path, noFile), finding.Line, finding.EndLine)
}

const noFile = "The change"

func lineRange(path string, line, endLine int) string {
	switch {
	case line == 0:
		return path
	case endLine > line:
		return fmt.Sprintf("%s:%d-%d", path, line, endLine)
	default:
		return path + ":" + strconv.Itoa(line)
	}
}

// Weight describes a finding's severity, its confidence or rule, and whether it blocks, as in "minor, confidence 85,
// does not block". The result contains untrusted text.
func Weight(finding review.Finding) string {
	var text string
	switch {
	case finding.By != "":
		text = "by " + finding.By
	case finding.FromModel():
		text = fmt.Sprintf("%s, confidence %d", finding.Severity, finding.Confidence)
	case finding.Rule != "":
		text = fmt.Sprintf("%s, rule %s", finding.Severity, finding.Rule)
	default:
		text = fmt.Sprintf("%s, %s", finding.Severity, finding.Checker)
	}
	if finding.Checker == review.WholeChecker {
		text += ", from the cross-file check"
	}
	if finding.Evidence != nil && finding.Evidence.State != "" {
		text += ", " + strings.ReplaceAll(string(finding.Evidence.State), "_", " ")
	}
	if finding.Preexisting {
		text += ", there before the change"
	}
	// A person's comment is not expected to block, so "does not block" is left off.
	isComment := finding.By != "" && finding.Stands()
	if !finding.Blocks() && !isComment {
		text += ", " + cmp.Or(Excuse(finding), "does not block")
	}
	return text
}

// Excuse says why a finding was dismissed or withdrawn, or returns "" if it was neither. The result contains untrusted text.
func Excuse(finding review.Finding) string {
	if waiver := finding.Dismissed; waiver != nil {
		return fmt.Sprintf("dismissed by %s: %s", waiver.By, waiver.Reason)
	}
	if finding.Withdrawn != "" {
		return "withdrawn after verification: " + finding.Withdrawn
	}
	return ""
}

// Model names the model that reviewed and, where that is known, its device. The result contains untrusted text.
func Model(reviewer review.Reviewer) string {
	if reviewer.Model == "" || reviewer.Device == "" {
		return reviewer.Model
	}
	return reviewer.Model + " on " + reviewer.Device
}

// Cost sums up the requests, tokens and time of a review.
func Cost(report *review.Report) string {
	cached := 0
	for _, check := range report.Checks() {
		if check.Cached {
			cached++
		}
	}
	usage := report.Usage
	parts := []string{english.Plural(usage.Requests, "request", "")}
	if cached > 0 {
		parts = append(parts, english.Plural(cached, "check", "")+" from the cache")
	}
	if usage.PromptTokens > 0 {
		parts = append(parts, fmt.Sprintf("%s tokens in (%s reused), %s out",
			humanize.Comma(int64(usage.PromptTokens)),
			humanize.Comma(int64(usage.CachedTokens)),
			humanize.Comma(int64(usage.CompletionTokens))))
	}
	if dollars := report.Dollars(); dollars > 0 {
		parts = append(parts, Dollars(dollars))
	}
	parts = append(parts, Duration(time.Duration(report.Seconds*float64(time.Second))))
	return strings.Join(parts, ", ")
}

// Dollars formats a sum with two decimal places, or with four if it is under a dollar.
func Dollars(sum float64) string {
	if sum < 1 {
		return fmt.Sprintf("$%.4f", sum)
	}
	return fmt.Sprintf("$%.2f", sum)
}

// Duration formats d briefly: 0.4s, 12s, 1m5s.
func Duration(d time.Duration) string {
	if d < 10*time.Second {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

var marks = map[review.State]string{
	review.Passed:     "✓",
	review.Failed:     "✗",
	review.Incomplete: "?",
	review.Skipped:    "–",
	review.Unexamined: "–",
	review.Pending:    "·",
}

// Mark returns a state's symbol, such as ✓, so that the state can be read without colour.
func Mark(state review.State) string { return marks[state] }

// fileState is a file's state, with the reason if it is skipped or is no part of the change.
func fileState(file review.File) string {
	if file.State() == review.Skipped || file.Status == change.Unchanged {
		return string(file.State()) + ": " + file.Skip.Title()
	}
	return string(file.State())
}

// stateWithGaps returns a file's state, followed by the reasons for any unfinished checks.
func stateWithGaps(file review.File) string {
	if unfinished := gaps(file); unfinished != "" {
		return fileState(file) + " (" + unfinished + ")"
	}
	return fileState(file)
}

// approver returns the name of the person who approved a passed file, or "".
func approver(file review.File) string {
	for _, check := range file.Checks {
		if check.Approved != nil && file.State() == review.Passed {
			return check.Approved.By
		}
	}
	return ""
}

// Files returns a report's files with the failed and incomplete ones first, so that a truncated list still shows them.
func Files(report *review.Report) (files []review.File) {
	for _, state := range []review.State{review.Failed, review.Incomplete, review.Skipped, review.Passed} {
		files = append(files, report.FilesIn(state)...)
	}
	return files
}
