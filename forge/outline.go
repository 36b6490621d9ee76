package forge

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/orangu/orangu/export/document"
)

var stanceIcons = map[Stance]document.Icon{
	Approved:         document.Tick,
	ChangesRequested: document.Cross,
	Undecided:        document.Query,
}

// RequestPages has a front page that sums up the open pull requests, and a section for each.
func RequestPages(stamp document.Stamp, requests []Request) *document.Document {
	// The pull requests belong to the repository, so the checked-out branch is irrelevant.
	stamp.Branch = ""
	pages := stamp.OfRepository("Open pull requests", "pr")
	pages.Front = []document.Block{requestTotals(stamp, requests)}
	if len(requests) == 0 {
		pages.Front = append(pages.Front, document.Notice("There are no open pull requests."))
	}
	for _, request := range requests {
		pages.Sections = append(pages.Sections, request.section())
	}
	return pages
}

func requestTotals(stamp document.Stamp, requests []Request) document.Table {
	ready := 0
	conflicts := map[Conflicts]int{}
	for _, request := range requests {
		conflicts[request.Conflicts]++
		if !request.Draft {
			ready++
		}
	}
	conflicting := strconv.Itoa(conflicts[HasConflicts])
	if unknown := conflicts[UnknownConflicts]; unknown > 0 {
		conflicting += fmt.Sprintf(", and %d unknown", unknown)
	}
	oldest, newest := oldestAndNewest(requests)

	totals := stamp.Facts()
	totals.Add("Open", strconv.Itoa(len(requests)))
	totals.Add("Ready", strconv.Itoa(ready))
	totals.Add("Conflicts", conflicting)
	totals.AddText("Oldest", oldest)
	totals.AddText("Newest", newest)
	return totals.Table()
}

// oldestAndNewest describes the oldest and the newest pull request. If there is only one, it is shown as the newest.
func oldestAndNewest(requests []Request) (oldest, newest document.Text) {
	switch len(requests) {
	case 0:
		return document.Plain("N/A"), document.Plain("N/A")
	case 1:
		return nil, requests[0].dated()
	}
	byAge := func(a, b Request) int { return cmp.Or(a.Created.Compare(b.Created), a.Number-b.Number) }
	return slices.MinFunc(requests, byAge).dated(), slices.MaxFunc(requests, byAge).dated()
}

func (r Request) heading() string { return fmt.Sprintf("#%d %s", r.Number, r.Title) }

func (r Request) dated() document.Text {
	return document.Text{{Text: r.heading(), Link: r.URL}, {Text: ", " + r.Created.UTC().Format(time.DateOnly)}}
}

func (r Request) section() document.Section {
	blocks := []document.Block{r.facts()}
	if len(r.Files) > 0 {
		blocks = append(blocks, document.Head(fmt.Sprintf("Changed files (%d)", len(r.Files))), r.filesTable())
	}
	if last := r.LastComment; last != nil {
		blocks = append(blocks, document.Head("Last comment, by "+last.Author), document.Quote{Blocks: document.Posted(last.Text)})
	}
	return document.Section{Title: r.heading(), Link: r.URL, Icon: r.icon(), Blocks: blocks}
}

// icon says whether the pull request could be merged.
func (r Request) icon() document.Icon {
	switch {
	case r.Draft || r.Conflicts == HasConflicts:
		return document.Cross
	case r.Conflicts == UnknownConflicts:
		return document.Query
	default:
		return document.Tick
	}
}

func (r Request) facts() document.Table {
	conflicts := yesOrNo(r.Conflicts == HasConflicts)
	if r.Conflicts != HasConflicts && r.Conflicts != NoConflicts {
		conflicts = document.Plain("Unknown")
	}
	var facts document.Facts
	facts.Add("Author", r.Author)
	facts.AddText("Link", document.Text{{Text: r.URL, Link: r.URL}})
	facts.Add("Created", document.Moment(r.Created))
	facts.Add("Updated", document.Moment(r.Updated))
	facts.Add("Branch", r.Branch+" into "+r.Target)
	facts.AddText("Draft", yesOrNo(r.Draft))
	facts.AddText("Conflicts", conflicts)
	facts.Add("Comments", strconv.Itoa(r.Comments))
	facts.Add("Assignees", cmp.Or(strings.Join(r.Assignees, ", "), "None"))
	facts.AddText("Reviewers", r.stances())
	facts.Add("Labels", cmp.Or(strings.Join(r.Labels, ", "), "None"))
	return facts.Table()
}

// yesOrNo shows "Yes" in bold, because being a draft or having conflicts prevents a merge.
func yesOrNo(yes bool) document.Text {
	if yes {
		return document.Bold("Yes")
	}
	return document.Plain("No")
}

func (r Request) stances() document.Text {
	if len(r.Reviewers) == 0 {
		return document.Plain("None")
	}
	var text document.Text
	for _, reviewer := range r.Reviewers {
		stance := document.Text{{Text: reviewer.Name + " "}, {Icon: stanceIcons[reviewer.Stance]}, {Text: "   "}}
		text = append(text, stance...)
	}
	return text
}

func (r Request) filesTable() document.Table {
	count := document.Column{Share: 1, Align: document.Right}
	table := document.Table{Columns: []document.Column{{Share: 8}, count, count}, Borderless: true}
	for _, file := range r.Files {
		added, removed := document.Added(file.Added), document.Removed(file.Removed)
		if file.Unknown {
			added, removed = document.Muted("?"), document.Muted("?")
		}
		table.Rows = append(table.Rows, []document.Text{document.Plain(file.Path), added, removed})
	}
	return table
}
