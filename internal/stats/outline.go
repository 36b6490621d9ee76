package stats

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/orangu/orangu/export/document"
	"github.com/orangu/orangu/internal/store"
)

const recentWeeks = 20

// WriteText writes the figures for a terminal.
func (s *Statistics) WriteText(w io.Writer) error {
	blocks := s.cautions()
	if s.DaysActive == 0 {
		return document.WriteText(w, blocks)
	}
	blocks = append(blocks, s.totals()...)
	blocks = append(blocks, document.Head("Heatmap"), s.recentActivity())
	if len(s.Authors) > 0 {
		blocks = append(blocks, document.Head("Authors"), authorTable(s.Authors))
	}
	for _, year := range s.Years {
		rows := [][]document.Text{year.row("Yearly total")}
		for _, month := range year.Months {
			rows = append(rows, month.row(fmt.Sprintf("%d-%02d", year.Year, month.Month)))
		}
		blocks = append(blocks, document.Head(strconv.Itoa(year.Year)), document.Table{Rows: rows})
	}
	return document.WriteText(w, blocks)
}

// Pages has the totals, then each year and month, then each author.
func (s *Statistics) Pages(stamp document.Stamp) *document.Document {
	title := "Total"
	if s.AllWorkspaces {
		title = "Total, all workspaces"
	}
	pages := stamp.OfRepository(title, "statistics")
	generated := []document.Block{document.Aside("Generated " + document.Moment(stamp.Time))}
	pages.Front = slices.Concat(generated, s.cautions(), s.totals())

	legend := document.Aside(fmt.Sprintf("The last %d weeks. Darker days used more tokens.", recentWeeks))
	sections := []document.Section{{Title: "Activity", Blocks: []document.Block{legend, s.recentActivity()}}}
	if len(s.Authors) > 0 {
		authors := []document.Block{authorTable(s.Authors)}
		sections = append(sections, document.Section{Title: "Authors", Blocks: authors})
	}
	for _, year := range s.Years {
		sections = append(sections, s.yearSections(year)...)
	}
	pages.Sections = slices.Concat(sections, s.authorSections())
	return pages
}

// cautions say what the figures lack.
func (s *Statistics) cautions() []document.Block {
	var blocks []document.Block
	if s.DaysActive == 0 {
		blocks = append(blocks, document.Notice("No activity is recorded yet."))
	}
	if s.Shallow {
		const shallow = "This clone is shallow, so older commits are missing; git fetch --unshallow gets them."
		blocks = append(blocks, document.Notice(shallow))
	}
	if s.UnreadRecords > 0 {
		unread := english.Plural(s.UnreadRecords, "record", "") + " of the log could not be read."
		blocks = append(blocks, document.Paragraph{Text: document.Plain(unread)})
	}
	return blocks
}

func (s *Statistics) totals() []document.Block {
	var activity document.Facts
	activity.Add("Commits", number(s.Commits))
	activity.Add("Days active", number(s.DaysActive))
	activity.Add("Current streak", english.Plural(s.CurrentStreak, "day", ""))
	activity.Add("Longest streak", english.Plural(s.LongestStreak, "day", ""))

	var usage document.Facts
	usage.Add("Sessions", number(s.Usage.Sessions))
	usage.Add("Turns", number(s.Usage.Turns))
	usage.Add("Tokens", number(s.Tokens))
	usage.Add("LLM time", duration(s.Usage.ModelSeconds))
	usage.Add("Tool time", duration(s.Usage.ToolSeconds))

	var reviews document.Facts
	reviews.Add("Outcomes", byKind(s.Reviews.Outcomes))
	reviews.Add("Findings", byKind(s.Reviews.Findings))
	reviews.Add("Incomplete checks", byKind(s.Reviews.Reasons))
	savedTokens := s.Reviews.Saved.PromptTokens + s.Reviews.Saved.CompletionTokens
	reviews.Add("The cache saved", fmt.Sprintf("%s of %s checks, %s tokens",
		number(s.Reviews.CachedChecks), number(s.Reviews.Checks), number(savedTokens)))

	blocks := []document.Block{
		document.Head("Repository Activity"), activity.Table(),
		document.Head("Token Usage"), usage.Table(),
		document.Head("Reviews"), reviews.Table(),
	}
	if len(s.Reviews.Fates) > 0 {
		blocks = append(blocks, document.Head("What Became of Findings"), fatesTable(s.Reviews.Fates))
	}
	return blocks
}

// fatesTable starts with the most dismissed, which is the one that a team may want to turn off.
func fatesTable(fates map[string]store.Fates) document.Table {
	sources := slices.Sorted(maps.Keys(fates))
	slices.SortStableFunc(sources, func(a, b string) int { return fates[b].Dismissed - fates[a].Dismissed })
	table := document.Table{Columns: []document.Column{
		{Title: "Rule or reviewer", Share: 4},
		{Title: "Mended", Share: 1, Align: document.Right},
		{Title: "Dismissed", Share: 1, Align: document.Right},
	}}
	for _, source := range sources {
		table.Rows = append(table.Rows, document.Row(source, number(fates[source].Mended), number(fates[source].Dismissed)))
	}
	return table
}

// recentActivity starts on a Monday, so that its first column is a whole week.
func (s *Statistics) recentActivity() document.Heatmap {
	sinceMonday := document.Heatmap{First: s.Today}.Offset()
	first := s.Today.AddDate(0, 0, -sinceMonday-7*(recentWeeks-1))
	return s.heatmap(first, s.Today.AddDate(0, 0, 1))
}

func (s *Statistics) heatmap(first, end time.Time) document.Heatmap {
	return document.Heatmap{First: first, Levels: s.Levels(first, end)}
}

// yearSections has one section for the year, and below it one for each active month.
func (s *Statistics) yearSections(year Year) []document.Section {
	january := time.Date(year.Year, time.January, 1, 0, 0, 0, 0, time.UTC)
	activity := s.heatmap(january, january.AddDate(1, 0, 0))
	blocks := []document.Block{document.Head("Yearly Total")}
	blocks = append(blocks, year.blocks(activity, document.Head("Monthly Token Usage"), year.tokensByMonth())...)
	sections := []document.Section{{Title: strconv.Itoa(year.Year), Blocks: blocks}}
	for _, month := range year.Months {
		first := time.Date(year.Year, month.Month, 1, 0, 0, 0, 0, time.UTC)
		sections = append(sections, document.Section{
			Title:  first.Format("January, 2006"),
			Nested: true,
			Blocks: month.blocks(s.heatmap(first, first.AddDate(0, 1, 0))),
		})
	}
	return sections
}

func (y Year) tokensByMonth() document.Block {
	if y.Tokens == 0 {
		return document.Aside("No tokens were used.")
	}
	bars := document.Bars{Values: make([]int, 12)}
	for month := time.January; month <= time.December; month++ {
		bars.Labels = append(bars.Labels, month.String()[:3])
	}
	for _, month := range y.Months {
		bars.Values[month.Month-1] = month.Tokens
	}
	return bars
}

// blocks are a period's totals, its charts and its authors.
func (p Period) blocks(charts ...document.Block) []document.Block {
	var total document.Facts
	total.Add("Tokens", number(p.Tokens))
	total.Add("Commits", number(p.Commits))
	blocks := append([]document.Block{total.Table(), document.Head("Activity")}, charts...)
	if len(p.Authors) > 0 {
		blocks = append(blocks, document.Head("Authors"), authorTable(p.Authors))
	}
	return blocks
}

func (p Period) row(name string) []document.Text {
	return document.Row(name, number(p.Tokens)+" tokens", english.Plural(p.Commits, "commit", ""))
}

func (s *Statistics) authorSections() []document.Section {
	if len(s.Authors) == 0 {
		return nil
	}
	yearly := map[string][][]document.Text{}
	for _, year := range s.Years {
		for _, author := range year.Authors {
			row := document.Row(strconv.Itoa(year.Year), number(author.Commits))
			yearly[author.Name] = append(yearly[author.Name], row)
		}
	}
	sections := []document.Section{{Title: "Author Details"}}
	for _, author := range s.Authors {
		var total document.Facts
		total.Add("Commits", number(author.Commits))
		total.AddText("Lines added", document.Added(author.Added))
		total.AddText("Lines removed", document.Removed(author.Removed))
		years := document.Table{
			Columns: []document.Column{{Title: "Year", Share: 1}, {Title: "Commits", Share: 3}},
			Rows:    yearly[author.Name],
		}
		sections = append(sections, document.Section{
			Title:  author.Name,
			Nested: true,
			Blocks: []document.Block{total.Table(), document.Head("Yearly Commits"), years},
		})
	}
	return sections
}

func authorTable(authors []Author) document.Table {
	lines := document.Column{Share: 1.5, Align: document.Right}
	table := document.Table{
		Columns:    []document.Column{{Share: 5}, {Share: 2, Align: document.Right}, lines, lines},
		Borderless: true,
	}
	for _, author := range authors {
		row := document.Row(author.Name, english.Plural(author.Commits, "commit", ""))
		row = append(row, document.Added(author.Added), document.Removed(author.Removed))
		table.Rows = append(table.Rows, row)
	}
	return table
}

func number(n int) string { return humanize.Comma(int64(n)) }

func duration(seconds float64) string { return (time.Duration(seconds) * time.Second).String() }

// byKind lists counts by name, such as "2 failed, 5 passed".
func byKind[Kind ~string](counts map[Kind]int) string {
	if len(counts) == 0 {
		return "none"
	}
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, number(counts[kind])+" "+strings.ReplaceAll(string(kind), "_", " "))
	}
	return strings.Join(parts, ", ")
}
