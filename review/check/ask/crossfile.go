package ask

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

const (
	// maxIntentBytes bounds the description, and the commits' messages, in a cross-file prompt.
	maxIntentBytes = 8 << 10
	// The description, the commits and the list of other files each get at most 1/headerShare of the prompt's room.
	headerShare = 12
)

var (
	overviewSchema     = inference.SchemaOf[overviewReply]("whole_change")
	lastOverviewSchema = inference.SchemaOf[lastOverviewReply]("whole_change")
)

func crossFileSystemPrompt() string { return prompt("whole") + "\n" + prompt("findings") }

// roomForGroup leaves a quarter of a prompt to what comes before the diffs.
func (r *reviewer) roomForGroup() int {
	return max(r.room(len(crossFileSystemPrompt()))*3/4, minWindowBytes)
}

// groupReview is the work on one group of files.
type groupReview struct {
	reviewer *reviewer
	group    *group
	topic    topic
	// header comes before the diffs on every page.
	header string
	// common are the project instructions that apply to every file of the group. They are part of header.
	common []string
	// ceiling bounds a page's bytes. It is lowered whenever a page proves too large.
	ceiling int
}

// position is the first edit that has not been asked about, with the index of its file.
type position struct{ file, edit int }

// A page is the diffs that one request shows. Most groups have only one.
type page struct {
	text string
	// windows[i] is what the page shows of the group's file at index first+i.
	first   int
	windows []change.Window
	size    int
	next    position
}

// reviewGroup walks the diffs page by page, until every changed line has been shown.
func (r *reviewer) reviewGroup(ctx context.Context, shown *group) (result check.Result, hasLookedUp bool) {
	g := r.newGroupReview(shown)
	var coverage check.Coverage
	for at := (position{}); at.file < len(shown.files) && coverage.Gap.Reason == ""; {
		next := g.page(at)
		asked := &exchange{reviewer: r, topic: g.topic, listed: g.header + next.text + endOfListing}
		var claims []check.Claim
		var failure *miss
		r.withSlots(1, func() { claims, failure = asked.findings(ctx) })
		for _, claim := range claims {
			result.Claims = append(result.Claims, g.place(claim, next))
		}
		coverage.Usage = coverage.Usage.Plus(asked.usage)
		coverage.Provisional = coverage.Provisional || asked.provisional
		hasLookedUp = hasLookedUp || asked.rounds > 0
		switch {
		case failure == nil:
			result.Walkthrough = append(result.Walkthrough, asked.walkthrough...)
			at = next.next
		case failure.overflow && g.splittable(next):
			g.ceiling = next.size / 2
		default:
			coverage.Gap = failure.gap
		}
	}
	coverage.Whole = coverage.Gap.Reason == ""
	result.Coverage = []check.Coverage{coverage}
	return result, hasLookedUp
}

func (r *reviewer) newGroupReview(group *group) *groupReview {
	first := group.files[0]
	about := topic{
		// A group's number is negative, so that the circuit breaker does not confuse it with a file.
		isGroup: true, number: -(first.Number + group.index), lane: (first.Lane + group.index) % r.options.Profile.Slots,
		label: "whole change", system: crossFileSystemPrompt(), schema: &overviewSchema, lookUp: first.LookUp, asking: func() {},
	}
	common := slices.Clone(first.Instructions)
	asked := map[change.Category]bool{}
	for _, file := range group.files {
		about.deep = about.deep || file.Deep
		common = slices.DeleteFunc(common, func(text string) bool { return !slices.Contains(file.Instructions, text) })
		for _, category := range file.Categories {
			asked[category] = true
		}
	}
	for _, category := range change.Categories() {
		if asked[category] {
			about.categories = append(about.categories, category)
		}
	}
	about.question = crossFileQuestion(about.categories)

	share := r.room(len(about.system)) / headerShare
	header := renderInstructions(common) + renderIntent(group.intent.Within(min(share, maxIntentBytes))) +
		renderOthers(group, share)
	return &groupReview{reviewer: r, group: group, topic: about, header: header, common: common, ceiling: maxWindowBytes}
}

// headingOf returns the text before a file's diff. It includes the file's instructions, except those in told, which the
// page already has.
func headingOf(file *check.File, told []string, room int) string {
	var text strings.Builder
	for _, instruction := range file.Instructions {
		if !slices.Contains(told, instruction) {
			path := safe.Visible(file.Diff.Entry.Path())
			fmt.Fprintf(&text, "The project's instructions for %s and files like it:\n%s\n\n", path, instruction)
		}
	}
	rejected := renderRejected(file.Rejected, min(room/headerShare, maxRejectedBytes))
	room = min(room/headerShare, leastRelatedBytes)
	for _, piece := range file.Related {
		related := renderRelated(piece)
		if len(related) <= room {
			text.WriteString("Unchanged code that " + related)
			room -= len(related)
		}
	}
	return text.String() + rejected + fileHeading(file.Diff)
}

// renderOthers names the changed files outside the group. Otherwise the model may report that the author forgot to
// update them.
func renderOthers(group *group, room int) string {
	var text string
	if len(group.others) > 0 {
		others := safe.Clip(safe.Line(strings.Join(group.others, ", ")), room)
		text = "These are changed too, and are not listed here:\n> " + others + "\n"
	}
	if group.narrowed {
		text += "The change may have further files, which are not under review.\n"
	}
	if text == "" {
		return ""
	}
	return text + "\n"
}

// page builds the next page from as many complete diffs as fit. It splits a diff only if that is the page's first.
func (g *groupReview) page(from position) page {
	budget := min(g.ceiling, g.reviewer.room(len(g.topic.system)+len(g.header)+len(g.topic.question)))
	shown := page{first: from.file, next: from}
	told := g.common
	var text strings.Builder
	for shown.next.file < len(g.group.files) {
		file := g.group.files[shown.next.file]
		diff, heading := file.Diff, headingOf(file, told, budget)
		told = slices.Concat(told, file.Instructions)
		rest := change.Span{From: shown.next.edit, To: diff.Edits()}
		window := diff.Hunks(rest, max(budget-shown.size-len(heading), 0))
		size := len(heading) + window.Size
		if len(shown.windows) > 0 && (window.Edits != rest || shown.size+size > budget) {
			break
		}
		text.WriteString(heading + renderRows(diff, window))
		shown.windows, shown.size = append(shown.windows, window), shown.size+size
		if window.Edits != rest {
			shown.next.edit = window.Edits.To
			break
		}
		shown.next = position{file: shown.next.file + 1}
	}
	shown.text = text.String()
	if from != (position{}) || shown.next.file < len(g.group.files) {
		shown.text = "This is only a part of the change.\n" + shown.text
	}
	return shown
}

func (g *groupReview) splittable(shown page) bool {
	return len(shown.windows) > 1 || shown.size > minWindowBytes && shown.windows[0].Edits.Len() > 1
}

// place sets a claim's path to the file that it is about. A claim that names none of the files shown is still kept: it
// is attached to the likeliest file without a line, and its message says which file and line the model named.
func (g *groupReview) place(claim check.Claim, shown page) check.Claim {
	files, named := g.group.files[shown.first:shown.first+len(shown.windows)], claim.Path
	if file := fileMeant(files, claim); file != nil {
		claim.Path = file.Diff.Entry.Path()
		return claim
	}
	for _, file := range files {
		if placed, found := inRelatedCode(claim, file); found {
			return placed
		}
	}
	if named != "" {
		claim.Message = fmt.Sprintf("In %s, line %d: %s", named, claim.Line, claim.Message)
	}
	claim.Line, claim.EndLine, claim.OtherLines = 0, 0, nil
	hasCategory := func(file *check.File) bool { return slices.Contains(file.Categories, claim.Category) }
	claim.Path = files[max(slices.IndexFunc(files, hasCategory), 0)].Diff.Entry.Path()
	return claim
}

// fileMeant returns the one listed file that a claim is about, or nil.
func fileMeant(files []*check.File, claim check.Claim) *check.File {
	named := claim.Path
	isNamed := func(diff *change.Diff) bool { return safe.Visible(diff.Entry.Path()) == named }
	endsAlike := func(diff *change.Diff) bool {
		path := "/" + diff.Entry.Path()
		return strings.HasSuffix(path, "/"+named) || strings.HasSuffix(named, path)
	}
	// If the model gave no usable file name, try the only file in which the change adds that line.
	addsLine := func(diff *change.Diff) bool {
		return !strings.Contains(named, ".") && slices.Contains(diff.Added(), claim.Line)
	}
	for _, matches := range []func(*change.Diff) bool{isNamed, endsAlike, addsLine} {
		found := slices.DeleteFunc(slices.Clone(files), func(file *check.File) bool { return !matches(file.Diff) })
		if len(found) == 1 {
			return found[0]
		}
	}
	return nil
}

// inRelatedCode places a claim in an unchanged file that was shown as related code which cause may break.
func inRelatedCode(claim check.Claim, cause *check.File) (_ check.Claim, found bool) {
	pieces := slices.DeleteFunc(slices.Clone(cause.Related), func(piece check.Related) bool { return piece.Path != claim.Path })
	if len(pieces) == 0 {
		return claim, false
	}
	// Related code is shown without numbers, so the model can only guess at a line, and cannot replace one.
	holdsLine := func(piece check.Related) bool {
		return piece.Line <= claim.Line && claim.Line < piece.Line+len(piece.Lines)
	}
	if !slices.ContainsFunc(pieces, holdsLine) {
		claim.Line, claim.EndLine = pieces[0].Line, 0
	}
	// The change is what breaks this code, even though it touches none of these lines.
	claim.Replacement, claim.OtherLines, claim.Preexisting = "", nil, false
	claim.Related = []review.Location{{Path: cause.Diff.Entry.Path(), Message: "the changed file that it depends on"}}
	return claim, true
}
