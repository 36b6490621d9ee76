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
	"github.com/orangu/orangu/review/activity"
)

const recentWeeks = 20

// Detail is how much of the figures is shown.
type Detail int

const (
	// Brief has the most active authors and the latest years, so that its size does not grow with the history.
	Brief Detail = iota
	// Full has every author, year and month.
	Full
)

// How many authors and years Brief lists.
const (
	authorsInText, yearsInText   = 10, 10
	authorsInPages, yearsInPages = 50, 20
	authorsOfAYear               = 10
)

// some shortens a list unless detail is Full. rest is a note that says how many items were left out.
func some[T any](all []T, most int, detail Detail, noun string) (kept []T, rest []document.Block) {
	if detail == Full || len(all) <= most {
		return all, nil
	}
	more := english.Plural(len(all)-most, "more "+noun, "more "+noun+"s")
	return all[:most], []document.Block{document.Aside("And " + more + ", which --full lists.")}
}

// WriteText writes the figures for a terminal.
func (s *Statistics) WriteText(w io.Writer, detail Detail) error {
	blocks := s.cautions()
	if s.DaysActive == 0 {
		return document.WriteText(w, blocks)
	}
	blocks = append(blocks, s.totals()...)
	if recent := s.recentActivity(); slices.Max(recent.Levels) > 0 {
		blocks = append(blocks, document.Head(fmt.Sprintf("The last %d weeks; fuller days were busier", recentWeeks)), recent)
	}
	blocks = append(blocks, authorBlocks(s.Authors, authorsInText, detail)...)
	years, rest := some(s.Years, yearsInText, detail, "year")
	blocks = append(blocks, document.Head("Years"), s.yearTable(years, detail))
	return document.WriteText(w, append(blocks, rest...))
}

// yearTable has a column of tokens only if any were used.
func (s *Statistics) yearTable(years []Year, detail Detail) document.Table {
	titles := []string{"Commits", "Authors"}
	if s.Tokens > 0 {
		titles = append(titles, "Tokens")
	}
	table := document.Table{Columns: []document.Column{{Title: "Period"}}}
	for _, title := range titles {
		table.Columns = append(table.Columns, document.Column{Title: title, Align: document.Right})
	}
	add := func(name string, period Period) {
		row := document.Row(name, number(period.Commits), number(len(period.Authors)), number(period.Tokens))
		table.Rows = append(table.Rows, row[:len(table.Columns)])
	}
	for _, year := range years {
		add(strconv.Itoa(year.Year), year.Period)
		if detail == Brief {
			continue
		}
		for _, month := range year.Months {
			add(fmt.Sprintf("%d-%02d", year.Year, month.Month), month.Period)
		}
	}
	return table
}

// Pages has the totals, the authors and each year. In full, it also has each month and each author.
func (s *Statistics) Pages(stamp document.Stamp, detail Detail) *document.Document {
	title := "Statistics"
	if s.AllWorkspaces {
		title = "Statistics of all workspaces"
	}
	pages := stamp.OfRepository(title, "statistics")
	generated := []document.Block{document.Aside("Generated " + document.Moment(stamp.Time))}
	pages.Front = slices.Concat(generated, s.cautions(), s.totals())

	legend := document.Aside(fmt.Sprintf("The last %d weeks. Darker days had more commits, or used more tokens.", recentWeeks))
	recent := document.Group{Blocks: []document.Block{legend, s.recentActivity()}}
	sections := []document.Section{{Title: "Activity", Blocks: []document.Block{recent}}}
	if authors, rest := some(s.Authors, authorsInPages, detail, "author"); len(authors) > 0 {
		sections = append(sections, document.Section{Title: "Authors", Blocks: append([]document.Block{authorTable(authors)}, rest...)})
	}
	years, rest := some(s.Years, yearsInPages, detail, "year")
	for _, year := range years {
		sections = append(sections, s.yearSections(year, detail)...)
	}
	last := &sections[len(sections)-1]
	last.Blocks = append(last.Blocks, rest...)
	if detail == Full {
		sections = append(sections, s.authorSections()...)
	}
	pages.Sections = sections
	return pages
}

// cautions returns notes on what the figures leave out.
func (s *Statistics) cautions() []document.Block {
	var blocks []document.Block
	switch {
	case s.DaysActive == 0 && s.Since != "":
		blocks = append(blocks, document.Notice("No activity is recorded since "+s.Since+"."))
	case s.DaysActive == 0:
		blocks = append(blocks, document.Notice("No activity is recorded yet."))
	case s.Since != "":
		blocks = append(blocks, document.Notice("Since "+s.Since+"."))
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
	var facts document.Facts
	facts.Add("Commits", number(s.Commits))
	facts.Add("Authors", number(len(s.Authors)))
	facts.Add("Days active", number(s.DaysActive))
	facts.Add("Current streak", english.Plural(s.CurrentStreak, "day", ""))
	facts.Add("Longest streak", english.Plural(s.LongestStreak, "day", ""))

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

	blocks := []document.Block{document.Head("Repository Activity"), facts.Table()}
	if s.Usage.Turns > 0 {
		blocks = append(blocks, document.Head("Token Usage"), usage.Table())
	}
	if len(s.Reviews.Outcomes) > 0 {
		blocks = append(blocks, document.Head("Reviews"), reviews.Table())
	}
	if len(s.Reviews.Fates) > 0 {
		blocks = append(blocks, document.Head("What Became of Findings"), fatesTable(s.Reviews.Fates))
	}
	return blocks
}

// fatesTable counts fixed and dismissed findings by rule or reviewer. The most dismissed comes first, since a team may
// want to turn it off.
func fatesTable(fates map[string]activity.Fates) document.Table {
	sources := slices.Sorted(maps.Keys(fates))
	slices.SortStableFunc(sources, func(a, b string) int { return fates[b].Dismissed - fates[a].Dismissed })
	table := document.Table{Columns: []document.Column{
		{Title: "Rule or reviewer", Share: 4},
		{Title: "Fixed", Share: 1, Align: document.Right},
		{Title: "Dismissed", Share: 1, Align: document.Right},
	}}
	for _, source := range sources {
		table.Rows = append(table.Rows, document.Row(source, number(fates[source].Mended), number(fates[source].Dismissed)))
	}
	return table
}

// recentActivity starts on a Monday, so that its first column is a complete week.
func (s *Statistics) recentActivity() document.Heatmap {
	sinceMonday := document.Heatmap{First: s.Today}.Offset()
	first := s.Today.AddDate(0, 0, -sinceMonday-7*(recentWeeks-1))
	return s.heatmap(first, s.Today.AddDate(0, 0, 1))
}

func (s *Statistics) heatmap(first, end time.Time) document.Heatmap {
	return document.Heatmap{First: first, Levels: s.Levels(first, end)}
}

// yearSections has one section for the year, and in full one below it for each active month.
func (s *Statistics) yearSections(year Year, detail Detail) []document.Section {
	january := time.Date(year.Year, time.January, 1, 0, 0, 0, 0, time.UTC)
	blocks := []document.Block{year.overview(s.heatmap(january, january.AddDate(1, 0, 0)))}
	blocks = append(blocks, year.byMonth("Commits by month", func(month Month) int { return month.Commits })...)
	blocks = append(blocks, year.byMonth("Tokens by month", func(month Month) int { return month.Tokens })...)
	blocks = append(blocks, authorBlocks(year.Authors, authorsOfAYear, detail)...)
	sections := []document.Section{{Title: strconv.Itoa(year.Year), Blocks: blocks}}
	if detail == Brief {
		return sections
	}
	for _, month := range year.Months {
		first := time.Date(year.Year, month.Month, 1, 0, 0, 0, 0, time.UTC)
		blocks := []document.Block{month.overview(s.heatmap(first, first.AddDate(0, 1, 0)))}
		blocks = append(blocks, authorBlocks(month.Authors, 0, Full)...)
		sections = append(sections, document.Section{Title: first.Format("January, 2006"), Nested: true, Blocks: blocks})
	}
	return sections
}

// byMonth is a chart, or nothing if all of its bars would be 0.
func (y Year) byMonth(title string, value func(Month) int) []document.Block {
	bars := document.Bars{Values: make([]int, 12)}
	for month := time.January; month <= time.December; month++ {
		bars.Labels = append(bars.Labels, month.String()[:3])
	}
	for _, month := range y.Months {
		bars.Values[month.Month-1] = value(month)
	}
	if slices.Max(bars.Values) == 0 {
		return nil
	}
	return []document.Block{document.Group{Blocks: []document.Block{document.Head(title), bars}}}
}

func (p Period) overview(heatmap document.Heatmap) document.Block {
	text := english.Plural(p.Commits, "commit", "") + " by " + english.Plural(len(p.Authors), "author", "")
	if p.Tokens > 0 {
		text += ", and " + number(p.Tokens) + " tokens"
	}
	return document.Group{Blocks: []document.Block{document.Paragraph{Text: document.Plain(text + ".")}, heatmap}}
}

func authorBlocks(all []Author, most int, detail Detail) []document.Block {
	if len(all) == 0 {
		return nil
	}
	authors, rest := some(all, most, detail, "author")
	return append([]document.Block{document.Head("Authors"), authorTable(authors)}, rest...)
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
		total.Add("Co-authored", number(author.CoAuthored))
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
	table := document.Table{Columns: []document.Column{{Title: "Name", Share: 3}}, Borderless: true}
	for _, title := range []string{"Commits", "Co-authored", "Added", "Removed"} {
		table.Columns = append(table.Columns, document.Column{Title: title, Share: 1, Align: document.Right})
	}
	for _, author := range authors {
		row := document.Row(author.Name, number(author.Commits), number(author.CoAuthored))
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
