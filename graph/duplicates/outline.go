package duplicates

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/orangu/orangu/export/document"
	"github.com/orangu/orangu/export/issue"
	"github.com/orangu/orangu/export/tty"
	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/internal/safe"
)

// There can be millions of pairs, so they are written in large pieces.
const pairBufferBytes = 1 << 16

// wholePercent rounds down, so that only the identical are 100. The small term keeps 0.29 from becoming 28.
func wholePercent(share float64) int { return int(share*100 + 1e-9) }

// Percent writes a similarity, rounded down, such as "97%".
func Percent(share float64) string { return strconv.Itoa(wholePercent(share)) + "%" }

// facts says in a few lines what was compared.
func (r *Report) facts() []string {
	scope := "The project compared with itself"
	if r.Base != "" {
		changed := english.Plural(r.Changed, "function", "")
		scope = fmt.Sprintf("%s new or changed since %s, compared with the project", changed, r.Base)
	}
	facts := []string{
		fmt.Sprintf("%s: %s at %s or more", scope, english.Plural(len(r.Groups), "group", ""), Percent(r.Threshold)),
		fmt.Sprintf("%s in %s; %d tiny and %d generated or vendored ones are not listed",
			english.Plural(r.Functions, "function", ""), english.Plural(r.Files, "file", ""), r.Tiny, r.Generated),
	}
	if r.GeneratedFiles > 0 {
		files := english.Plural(r.GeneratedFiles, "generated or vendored file is", "generated or vendored files are")
		facts = append(facts, files+" not compared (migrations count as generated)")
	}
	return facts
}

// allFacts is for a document, whose reader cannot ask which files were left out.
func (r *Report) allFacts() []string {
	if len(r.Omitted) == 0 {
		return r.facts()
	}
	return append(r.facts(), graph.Omissions(r.Omitted))
}

func (g Group) saving() string { return "saves about " + english.Plural(g.LinesSaved, "line", "") }

// nameOf is what a member is called.
func (g Group) nameOf(member Function) string {
	switch {
	case g.Kind != Blocks:
		return member.FullName()
	case member.Name == "":
		return "block"
	}
	return "block in " + member.FullName()
}

// details says how alike a copy is, and whether the branch made it so.
func (g Group) details(c Copy) string {
	if g.Kind == Blocks {
		return "the same lines"
	}
	text := fmt.Sprintf("shape %s, names %s", Percent(c.Similarity), Percent(c.Overlap))
	if c.New {
		text += ", newly alike"
	}
	return text
}

func (r *Report) first(limit int) []Group {
	if limit == 0 {
		return r.Groups
	}
	return r.Groups[:min(len(r.Groups), limit)]
}

// WriteText lists the first groups, or with a limit of 0 all.
func (r *Report) WriteText(w io.Writer, limit int, colour tty.Colour) error {
	shown := r.first(limit)
	out := bufio.NewWriter(w)
	for i, group := range shown {
		first := group.Representative
		fmt.Fprintf(out, "%d. %s  %s  %s\n", i+1, colour.Line(tty.Bold, group.nameOf(first)),
			colour.Line(tty.Cyan, first.Location()), colour.Paint(tty.Dim, group.saving()))
		for _, other := range group.Copies {
			fmt.Fprintf(out, "   ≈ %s  %s  %s\n", safe.Line(group.nameOf(other.Function)),
				colour.Line(tty.Cyan, other.Location()), colour.Paint(tty.Dim, group.details(other)))
		}
		fmt.Fprintln(out)
	}
	if more := len(r.Groups) - len(shown); more > 0 {
		fmt.Fprintf(out, "%d more groups; --limit 0 lists all.\n\n", more)
	}
	for _, fact := range r.facts() {
		fmt.Fprintln(out, safe.Line(fact))
	}
	return out.Flush()
}

// WriteMarkdown lists every group.
func (r *Report) WriteMarkdown(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprint(out, "# Duplicates\n\n")
	for _, fact := range r.allFacts() {
		fmt.Fprintf(out, "- %s\n", safe.Markdown(fact))
	}
	for i, group := range r.Groups {
		fmt.Fprintf(out, "\n## %d. %s\n\n", i+1, safe.Markdown(group.nameOf(group.Representative)))
		fmt.Fprintf(out, "At %s. Unifying %s.\n\n", safe.Markdown(group.Representative.Location()), group.saving())
		fmt.Fprint(out, "| Copy | Where | Likeness |\n|---|---|---|\n")
		for _, other := range group.Copies {
			fmt.Fprintf(out, "| %s | %s | %s |\n",
				safe.Markdown(group.nameOf(other.Function)), safe.Markdown(other.Location()), group.details(other))
		}
	}
	return out.Flush()
}

// Issues gives an issue at each group's representative. It blocks if the branch added one of the copies.
func (r *Report) Issues() []issue.Issue {
	var issues []issue.Issue
	turns := map[string]int{}
	for _, group := range r.Groups {
		var others []string
		for _, other := range group.Copies {
			others = append(others, group.nameOf(other.Function)+" at "+other.Location())
		}
		first, second := group.Representative, group.Copies[0]
		// Blocks and callbacks share their names, so each later one of a name is told apart by its turn.
		identity := []string{first.Path, group.nameOf(first), second.Path, group.nameOf(second.Function)}
		key := strings.Join(identity, "\x00")
		turns[key]++
		if turns[key] > 1 {
			identity = append(identity, strconv.Itoa(turns[key]))
		}
		issues = append(issues, issue.Issue{
			Rule:        "duplicate",
			Path:        first.Path,
			Line:        first.StartLine,
			EndLine:     first.EndLine,
			Severity:    issue.Minor,
			Blocks:      slices.ContainsFunc(group.Copies, func(c Copy) bool { return c.New }),
			Message:     group.nameOf(first) + " is like " + document.SomeOf(others),
			Fingerprint: issue.Fingerprint(identity...),
		})
	}
	return issues
}

// WritePairs streams pairs as lines of text.
func WritePairs(w io.Writer, pairs iter.Seq[Pair]) error {
	out := bufio.NewWriterSize(w, pairBufferBytes)
	for pair := range pairs {
		line := fmt.Sprintf("%4s  %s %s  %s %s",
			Percent(pair.Similarity), pair.A.FullName(), pair.A.Location(), pair.B.FullName(), pair.B.Location())
		if _, err := fmt.Fprintln(out, safe.Line(line)); err != nil {
			return err
		}
	}
	return out.Flush()
}

// WritePairsJSON streams pairs as one JSON document, a pair to a line.
func WritePairsJSON(w io.Writer, pairs iter.Seq[Pair]) error {
	out := bufio.NewWriterSize(w, pairBufferBytes)
	fmt.Fprint(out, `{"schema_version":1,"pairs":[`)
	separator := "\n"
	for pair := range pairs {
		data, err := json.Marshal(pair)
		if err != nil {
			return err
		}
		_, _ = out.WriteString(separator) // the next write reports a failure
		if _, err := out.Write(safe.JSON(data)); err != nil {
			return err
		}
		separator = ",\n"
	}
	fmt.Fprint(out, "\n]}\n")
	return out.Flush()
}
