package export

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"io"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/duplicates"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
)

// Percent rounds down, so that only the identical are 100%.
func Percent(share float64) string { return fmt.Sprintf("%.0f%%", math.Floor(share*100+1e-9)) }

// Omissions counts the files that were left out by reason, or is "".
func Omissions(omitted []graph.Omitted) string {
	paths := map[string][]string{}
	for _, file := range omitted {
		paths[string(file.Reason)] = append(paths[string(file.Reason)], file.Path)
	}
	var parts []string
	for _, reason := range slices.Sorted(maps.Keys(paths)) {
		parts = append(parts, fmt.Sprintf("%d %s (such as %s)", len(paths[reason]), strings.ReplaceAll(reason, "_", " "), paths[reason][0]))
	}
	if len(parts) == 0 {
		return ""
	}
	return "Files left out: " + strings.Join(parts, ", ")
}

// DuplicatesFacts says in a few lines what was compared.
func DuplicatesFacts(report *duplicates.Report) []string {
	scope := "The project compared with itself"
	if report.Base != "" {
		scope = fmt.Sprintf("%s new or changed since %s, compared with the project", english.Plural(report.Changed, "function", ""), report.Base)
	}
	facts := []string{
		fmt.Sprintf("%s: %s at %s or more", scope, english.Plural(len(report.Groups), "group", ""), Percent(report.Threshold)),
		fmt.Sprintf("%s in %s; %d tiny and %d generated or vendored ones are not listed",
			english.Plural(report.Functions, "function", ""), english.Plural(report.Files, "file", ""), report.Tiny, report.Generated),
	}
	if omissions := Omissions(report.Omitted); omissions != "" {
		facts = append(facts, omissions)
	}
	return facts
}

// Likeness describes a copy.
func Likeness(c duplicates.Copy) string {
	text := fmt.Sprintf("shape %s, names %s", Percent(c.Similarity), Percent(c.Overlap))
	if c.New {
		text += ", new"
	}
	return text
}

// DuplicatesTerminal lists the first groups, or with a limit of 0 all.
func DuplicatesTerminal(w io.Writer, report *duplicates.Report, limit int, colour Colour) error {
	out := bufio.NewWriter(w)
	for i, group := range report.Groups {
		if i == limit && limit > 0 {
			fmt.Fprintf(out, "%d more groups; --limit 0 lists all.\n\n", len(report.Groups)-limit)
			break
		}
		fmt.Fprintf(out, "%d. %s  %s  %s\n", i+1, colour.Paint(Bold, safe.Line(group.Representative.FullName())),
			colour.Paint(Cyan, safe.Line(group.Representative.Location())), colour.Paint(Dim, "saves about "+english.Plural(group.LinesSaved, "line", "")))
		for _, c := range group.Copies {
			fmt.Fprintf(out, "   ≈ %s  %s  %s\n", safe.Line(c.FullName()), colour.Paint(Cyan, safe.Line(c.Location())), colour.Paint(Dim, Likeness(c)))
		}
		fmt.Fprintln(out)
	}
	for _, fact := range DuplicatesFacts(report) {
		fmt.Fprintln(out, safe.Line(fact))
	}
	return out.Flush()
}

// DuplicatesMarkdown lists every group.
func DuplicatesMarkdown(w io.Writer, report *duplicates.Report) error {
	out := bufio.NewWriter(w)
	fmt.Fprint(out, "# Duplicates\n\n")
	for _, fact := range DuplicatesFacts(report) {
		fmt.Fprintf(out, "- %s\n", safe.Markdown(fact))
	}
	for i, group := range report.Groups {
		fmt.Fprintf(out, "\n## %d. %s\n\nAt %s. Unifying saves about %s.\n\n| Copy | Where | Likeness |\n|---|---|---|\n",
			i+1, safe.Markdown(group.Representative.FullName()), safe.Markdown(group.Representative.Location()), english.Plural(group.LinesSaved, "line", ""))
		for _, c := range group.Copies {
			fmt.Fprintf(out, "| %s | %s | %s |\n", safe.Markdown(c.FullName()), safe.Markdown(c.Location()), Likeness(c))
		}
	}
	return out.Flush()
}

// DuplicatesIssues gives an issue at each group's representative.
func DuplicatesIssues(report *duplicates.Report) (issues []Issue) {
	for _, group := range report.Groups {
		var others []string
		for _, c := range group.Copies {
			others = append(others, c.FullName()+" at "+c.Location())
		}
		at, first := group.Representative, group.Copies[0]
		sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{at.Path, at.FullName(), first.Path, first.FullName()}))
		issues = append(issues, Issue{
			Rule: "duplicate", Path: at.Path, Line: at.StartLine, EndLine: at.EndLine, Severity: review.Minor, Fingerprint: fmt.Sprintf("%x", sum[:16]),
			Blocks: slices.ContainsFunc(group.Copies, func(c duplicates.Copy) bool { return c.New }), Message: at.FullName() + " is like " + someOf(others),
		})
	}
	return issues
}

// Pairs streams pairs as lines of text, or as one JSON document.
func Pairs(w io.Writer, pairs iter.Seq[duplicates.Pair], asJSON bool) error {
	out, separator := bufio.NewWriterSize(w, 1<<16), "\n"
	if asJSON {
		fmt.Fprint(out, `{"schema_version":1,"pairs":[`)
	}
	for pair := range pairs {
		var err error
		if asJSON {
			_, _ = out.WriteString(separator) // the next write reports a failure
			separator, err = ",\n", compactJSON(out, pair)
		} else {
			_, err = fmt.Fprintln(out, safe.Line(fmt.Sprintf("%4s  %s %s  %s %s", Percent(pair.Similarity), pair.A.FullName(), pair.A.Location(), pair.B.FullName(), pair.B.Location())))
		}
		if err != nil {
			return err
		}
	}
	if asJSON {
		fmt.Fprint(out, "\n]}\n")
	}
	return out.Flush()
}
