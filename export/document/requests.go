package document

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/orangu/orangu/forge"
)

var stanceIcons = map[forge.Stance]Icon{forge.Approved: Tick, forge.ChangesRequested: Cross, forge.Undecided: Query}

// Requests has a page for each open request.
func Requests(stamp Stamp, requests []forge.Request) *Document {
	stamp.Branch = ""
	d, about := stamp.document("Open requests", "pr", ""), stamp.facts()
	ready, conflicts := 0, map[forge.Conflicts]int{}
	for _, request := range requests {
		if conflicts[request.Conflicts]++; !request.Draft {
			ready++
		}
		d.Sections = append(d.Sections, requestSection(request))
	}
	about.add("Open", fmt.Sprint(len(requests)))
	about.add("Ready", fmt.Sprint(ready))
	if unknown := conflicts[forge.UnknownConflicts]; unknown > 0 {
		about.add("Conflicts", fmt.Sprintf("%d, and %d unknown", conflicts[forge.HasConflicts], unknown))
	} else {
		about.add("Conflicts", fmt.Sprint(conflicts[forge.HasConflicts]))
	}
	oldest, newest := plain("N/A"), plain("N/A")
	if len(requests) > 0 {
		byAge := func(a, b forge.Request) int { return cmp.Or(a.Created.Compare(b.Created), a.Number-b.Number) }
		if oldest, newest = dated(slices.MinFunc(requests, byAge)), dated(slices.MaxFunc(requests, byAge)); len(requests) == 1 {
			oldest = nil
		}
	}
	about.addText("Oldest", oldest)
	about.addText("Newest", newest)
	if d.Front = []Block{about.table()}; len(requests) == 0 {
		d.Front = append(d.Front, Paragraph{bold("There are no open requests.")})
	}
	return d
}

func titleOf(request forge.Request) string {
	return fmt.Sprintf("#%d %s", request.Number, request.Title)
}

func dated(request forge.Request) Text {
	return Text{{Text: titleOf(request), Link: request.URL}, {Text: ", " + request.Created.UTC().Format(time.DateOnly)}}
}

func requestSection(request forge.Request) Section {
	section := Section{Title: titleOf(request), Link: request.URL, Icon: Tick}
	if request.Draft || request.Conflicts == forge.HasConflicts {
		section.Icon = Cross
	} else if request.Conflicts == forge.UnknownConflicts {
		section.Icon = Query
	}
	var (
		about     facts
		reviewers Text
	)
	for _, reviewer := range request.Reviewers {
		reviewers = append(reviewers, Span{Text: reviewer.Name + " "}, Span{Icon: stanceIcons[reviewer.Stance]}, Span{Text: "   "})
	}
	if reviewers == nil {
		reviewers = plain("None")
	}
	about.add("Author", request.Author)
	about.addText("Link", Text{{Text: request.URL, Link: request.URL}})
	about.add("Created", moment(request.Created))
	about.add("Updated", moment(request.Updated))
	about.add("Branch", request.Branch+" into "+request.Target)
	about.addText("Draft", map[bool]Text{true: bold("Yes"), false: plain("No")}[request.Draft])
	about.addText("Conflicts", map[forge.Conflicts]Text{forge.HasConflicts: bold("Yes"), forge.NoConflicts: plain("No"), forge.UnknownConflicts: plain("Unknown")}[request.Conflicts])
	about.add("Comments", fmt.Sprint(request.Comments))
	about.add("Assignees", cmp.Or(strings.Join(request.Assignees, ", "), "None"))
	about.addText("Reviewers", reviewers)
	about.add("Labels", cmp.Or(strings.Join(request.Labels, ", "), "None"))

	files := Table{Columns: []Column{{Share: 8}, {Share: 1, Align: Right}, {Share: 1, Align: Right}}, Borderless: true}
	for _, file := range request.Files {
		added, removed := lineCounts(file.Added, file.Removed)
		if file.Unknown {
			added, removed = muted("?"), muted("?")
		}
		files.Rows = append(files.Rows, []Text{plain(file.Path), added, removed})
	}
	last := cmp.Or(request.LastComment, &forge.Remark{Author: "N/A", Text: "N/A"})
	section.Blocks = []Block{
		about.table(), Heading{Text: plain(fmt.Sprintf("Changed files (%d)", len(request.Files)))}, files,
		Heading{Text: plain("Last comment")}, Paragraph{bold(last.Author)}, Quote{Prose(last.Text)},
	}
	return section
}

func lineCounts(added, removed int) (Text, Text) {
	return Text{{Text: fmt.Sprint("+", added), Colour: Green}}, Text{{Text: fmt.Sprint("-", removed), Colour: Red}}
}
