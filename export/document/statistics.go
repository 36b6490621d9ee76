package document

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/internal/stats"
)

const recentWeeks = 20

func number(n int) string { return humanize.Comma(int64(n)) }

func duration(seconds float64) string { return (time.Duration(seconds) * time.Second).String() }

func byKind[Kind ~string](counts map[Kind]int) string {
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, number(counts[kind])+" "+strings.ReplaceAll(string(kind), "_", " "))
	}
	if len(parts) == 0 {
		return "none"
	}
	return strings.Join(parts, ", ")
}

// totals is the first part of the report, on paper and on the terminal.
func totals(s *stats.Statistics) (blocks []Block) {
	if s.DaysActive == 0 {
		blocks = append(blocks, Paragraph{bold("No activity is recorded yet.")})
	}
	if s.Shallow {
		blocks = append(blocks, Paragraph{bold("This clone is shallow, so older commits are missing; git fetch --unshallow gets them.")})
	}
	if s.UnreadRecords > 0 {
		blocks = append(blocks, Paragraph{plain(english.Plural(s.UnreadRecords, "record", "") + " of the log could not be read.")})
	}
	var activity, usage, reviews facts
	activity.add("Commits", number(s.Commits))
	activity.add("Days active", number(s.DaysActive))
	activity.add("Current streak", english.Plural(s.CurrentStreak, "day", ""))
	activity.add("Longest streak", english.Plural(s.LongestStreak, "day", ""))
	usage.add("Sessions", number(s.Usage.Sessions))
	usage.add("Turns", number(s.Usage.Turns))
	usage.add("Tokens", number(s.Tokens))
	usage.add("LLM time", duration(s.Usage.ModelSeconds))
	usage.add("Tool time", duration(s.Usage.ToolSeconds))
	saved := s.Reviews.Saved
	reviews.add("Outcomes", byKind(s.Reviews.Outcomes))
	reviews.add("Findings", byKind(s.Reviews.Findings))
	reviews.add("Incomplete checks", byKind(s.Reviews.Reasons))
	reviews.add("The cache saved", fmt.Sprintf("%s of %s checks, %s tokens", number(s.Reviews.CachedChecks), number(s.Reviews.Checks), number(saved.PromptTokens+saved.CompletionTokens)))
	return append(blocks, Heading{Text: plain("Repository Activity")}, activity.table(), Heading{Text: plain("Token Usage")}, usage.table(), Heading{Text: plain("Reviews")}, reviews.table())
}

func recent(s *stats.Statistics) Heatmap {
	first := s.Today.AddDate(0, 0, -Heatmap{First: s.Today}.Offset()-7*(recentWeeks-1))
	return Heatmap{first, s.Levels(first, s.Today.AddDate(0, 0, 1))}
}

func authorTable(authors []stats.Author) Table {
	table := Table{Columns: []Column{{Share: 5}, {Share: 2, Align: Right}, {Share: 1.5, Align: Right}, {Share: 1.5, Align: Right}}, Borderless: true}
	for _, author := range authors {
		added, removed := lineCounts(author.Added, author.Removed)
		table.Rows = append(table.Rows, []Text{plain(author.Name), plain(english.Plural(author.Commits, "commit", "")), added, removed})
	}
	return table
}

func periodBlocks(s *stats.Statistics, period stats.Period, first, end time.Time, chart ...Block) []Block {
	var total facts
	total.add("Tokens", number(period.Tokens))
	total.add("Commits", number(period.Commits))
	blocks := append([]Block{total.table(), Heading{Text: plain("Activity")}, Heatmap{first, s.Levels(first, end)}}, chart...)
	if len(period.Authors) > 0 {
		blocks = append(blocks, Heading{Text: plain("Authors")}, authorTable(period.Authors))
	}
	return blocks
}

// Statistics has the totals, then each year and month, then each author.
func Statistics(stamp Stamp, s *stats.Statistics) *Document {
	d := stamp.document("Total", "statistics", "")
	if s.AllWorkspaces {
		d.Title = "Total, all workspaces"
	}
	d.Front = append([]Block{Paragraph{muted("Generated " + moment(stamp.Time))}}, totals(s)...)
	d.Sections = []Section{{Title: "Activity", Blocks: []Block{Paragraph{muted("The last 20 weeks. Darker days used more tokens.")}, recent(s)}}}
	if len(s.Authors) > 0 {
		d.Sections = append(d.Sections, Section{Title: "Authors", Blocks: []Block{authorTable(s.Authors)}})
	}
	yearly := map[string][][]Text{}
	for _, year := range s.Years {
		first, bars := time.Date(year.Year, time.January, 1, 0, 0, 0, 0, time.UTC), Bars{Values: make([]int, 12)}
		for month := range 12 {
			bars.Labels = append(bars.Labels, time.Month(month + 1).String()[:3])
		}
		var months []Section
		for _, month := range year.Months {
			start := first.AddDate(0, int(month.Month)-1, 0)
			bars.Values[month.Month-1] = month.Tokens
			months = append(months, Section{Title: start.Format("January, 2006"), Nested: true, Blocks: periodBlocks(s, month.Period, start, start.AddDate(0, 1, 0))})
		}
		chart := []Block{Heading{Text: plain("Monthly Token Usage")}, bars}
		if year.Tokens == 0 {
			chart[1] = Paragraph{muted("No tokens were used.")}
		}
		blocks := append([]Block{Heading{Text: plain("Yearly Total")}}, periodBlocks(s, year.Period, first, first.AddDate(1, 0, 0), chart...)...)
		d.Sections = append(append(d.Sections, Section{Title: fmt.Sprint(year.Year), Blocks: blocks}), months...)
		for _, author := range year.Authors {
			yearly[author.Name] = append(yearly[author.Name], []Text{plain(fmt.Sprint(year.Year)), plain(number(author.Commits))})
		}
	}
	if len(s.Authors) > 0 {
		d.Sections = append(d.Sections, Section{Title: "Author Details"})
	}
	for _, author := range s.Authors {
		var total facts
		added, removed := lineCounts(author.Added, author.Removed)
		total.add("Commits", number(author.Commits))
		total.addText("Lines added", added)
		total.addText("Lines removed", removed)
		years := Table{Columns: []Column{{"Year", 1, Left}, {"Commits", 3, Left}}, Rows: yearly[author.Name]}
		d.Sections = append(d.Sections, Section{Title: author.Name, Nested: true, Blocks: []Block{total.table(), Heading{Text: plain("Yearly Commits")}, years}})
	}
	return d
}

// StatisticsText writes the report for a terminal.
func StatisticsText(w io.Writer, s *stats.Statistics) error {
	blocks := append(totals(s), Heading{Text: plain("Heatmap")}, recent(s))
	if len(s.Authors) > 0 {
		blocks = append(blocks, Heading{Text: plain("Authors")}, authorTable(s.Authors))
	}
	for _, year := range s.Years {
		rows := [][]Text{{plain("Yearly total"), plain(number(year.Tokens) + " tokens"), plain(english.Plural(year.Commits, "commit", ""))}}
		for _, month := range year.Months {
			rows = append(rows, []Text{plain(fmt.Sprintf("%d-%02d", year.Year, month.Month)), plain(number(month.Tokens) + " tokens"), plain(english.Plural(month.Commits, "commit", ""))})
		}
		blocks = append(blocks, Heading{Text: plain(fmt.Sprint(year.Year))}, Table{Rows: rows})
	}
	if s.DaysActive == 0 {
		blocks = slices.DeleteFunc(blocks, func(block Block) bool { _, isNote := block.(Paragraph); return !isNote })
	}
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for i, block := range blocks {
		switch block := block.(type) {
		case Paragraph:
			fmt.Fprintln(out, block.Text)
		case Heading:
			fmt.Fprintln(out, strings.Repeat("\n", min(i, 1))+block.Text.String())
		case Heatmap:
			fmt.Fprintln(out, "  "+strings.Join(block.Rows(), "\n  "))
		case Table:
			for _, row := range block.Rows {
				cells := []string{""}
				for _, cell := range row {
					cells = append(cells, safe.Flat(cell.String()))
				}
				fmt.Fprintln(out, strings.Join(cells, "\t"))
			}
		}
	}
	return out.Flush()
}
