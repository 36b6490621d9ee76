package tui

import (
	"regexp"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/orangu/orangu/review/change"
)

// unfoldStep is how many lines one key shows at each end of a fold.
const unfoldStep = 10

const noFindingThatWay = "There are no more findings in that direction."

// diffKeyMap has the keys that jump through a diff, or change what it shows.
type diffKeyMap struct {
	NextHunk, PreviousHunk, NextFinding, PreviousFinding key.Binding
	Find, NextMatch, PreviousMatch                       key.Binding
	Unfold, UnfoldAll, Wrap                              key.Binding
}

var diffKeys = diffKeyMap{
	NextHunk:        bind("next hunk", "]"),
	PreviousHunk:    bind("previous hunk", "["),
	NextFinding:     bind("next finding", "}"),
	PreviousFinding: bind("previous finding", "{"),
	Find:            also(bind("find", "f"), "ctrl+f"),
	NextMatch:       bind("next match", "n"),
	PreviousMatch:   bind("previous match", "N"),
	Unfold:          bind("unfold", "z"),
	UnfoldAll:       bind("whole file", "Z"),
	Wrap:            bind("wrap", "w"),
}

func (k diffKeyMap) column() []key.Binding {
	return []key.Binding{
		k.NextHunk, k.PreviousHunk, k.NextFinding, k.PreviousFinding, k.Find, k.NextMatch, k.PreviousMatch, k.Unfold, k.UnfoldAll, k.Wrap,
	}
}

// direction is 1 or -1 rows.
type direction int

const (
	down direction = 1
	up   direction = -1
)

// directionOf tells the two keys of a pair apart.
func directionOf(press tea.KeyPressMsg, previous key.Binding) direction {
	if key.Matches(press, previous) {
		return up
	}
	return down
}

// typed handles a key or a paste. It returns a notice for the status bar if the key had nothing to act on.
func (v *diffView) typed(msg tea.Msg, height int) (notice string) {
	switch press := keyOf(msg); {
	case v.search != nil:
		return v.typeSearch(msg, height)
	case key.Matches(press, diffKeys.NextHunk, diffKeys.PreviousHunk):
		return unless(v.jump(directionOf(press, diffKeys.PreviousHunk), v.startsHunk, height), "There are no more changes in that direction.")
	case key.Matches(press, diffKeys.NextFinding, diffKeys.PreviousFinding):
		return unless(v.jump(directionOf(press, diffKeys.PreviousFinding), v.startsRemark, height), noFindingThatWay)
	case key.Matches(press, diffKeys.Find):
		v.beginSearch()
	case key.Matches(press, diffKeys.NextMatch, diffKeys.PreviousMatch):
		return v.find(directionOf(press, diffKeys.PreviousMatch), height)
	case key.Matches(press, diffKeys.Unfold):
		return unless(v.unfold(), "Nothing is folded.")
	case key.Matches(press, diffKeys.UnfoldAll):
		v.unfolded = slices.Repeat([]bool{slices.Contains(v.unfolded, false)}, len(v.source))
		v.arrange()
	case key.Matches(press, diffKeys.Wrap):
		v.toggleWrapping()
	default:
		// Panning right turns wrapping off, since wrapped lines have nothing to pan to.
		if key.Matches(press, scrollKeys.Right) && !v.unwrapped {
			v.toggleWrapping()
		}
		v.press(press, len(v.rows), height)
	}
	return ""
}

func (v *diffView) toggleWrapping() {
	v.unwrapped, v.pan = !v.unwrapped, 0
	v.arrange()
}

func (v *diffView) beginSearch() {
	v.search = new(newTextInput(""))
	v.search.Prompt = " Find: "
	v.search.Focus()
}

func unless(worked bool, notice string) string {
	if worked {
		return ""
	}
	return notice
}

// jump moves to the nearest row that is wanted, and reports whether there is one.
func (v *diffView) jump(to direction, wanted func(row int) bool, height int) bool {
	for row := v.cursor + int(to); row >= 0 && row < len(v.rows); row += int(to) {
		if wanted(row) {
			v.centre(row, height)
			return true
		}
	}
	return false
}

func (v *diffView) startsHunk(at int) bool {
	row := v.rows[at]
	block, isEdit := v.blockAt(row.source)
	return row.kind == codeRow && !row.continues && isEdit && row.source == block.Rows.From
}

func (v *diffView) startsRemark(at int) bool {
	return v.rows[at].kind == remarkRow && !v.rows[at].continues && v.source != nil
}

// unfold shows more of the fold that is nearest to the cursor, and reports whether there is one.
func (v *diffView) unfold() bool {
	for distance := range v.rows {
		for _, at := range []int{v.cursor + distance, v.cursor - distance} {
			if at < 0 || at >= len(v.rows) || v.rows[at].kind != foldRow {
				continue
			}
			// Reveal lines only at the ends of the fold that touch visible code.
			first := v.rows[at].source
			end := first + runOf(v.shown()[first:], false)
			if first > 0 || end == len(v.source) {
				showAround(v.unfolded[first:end], 0, unfoldStep-1)
			}
			if end < len(v.source) {
				showAround(v.unfolded[first:end], end-first-1, unfoldStep-1)
			}
			v.arrange()
			return true
		}
	}
	return false
}

func (v *diffView) typeSearch(msg tea.Msg, height int) (notice string) {
	switch press := keyOf(msg); {
	case key.Matches(press, lineKeys.Discard):
		v.search = nil
	case key.Matches(press, lineKeys.Send):
		v.sought, v.search = v.search.Value(), nil
		if v.sought != "" {
			return v.find(down, height)
		}
	default:
		*v.search, _ = v.search.Update(msg) // its only command makes the cursor blink
	}
	return ""
}

// soughtPattern compiles the search text, ignoring case unless it has a capital. It returns nil if there is no search.
func (v *diffView) soughtPattern() *regexp.Regexp {
	if v.sought == "" {
		return nil
	}
	pattern := regexp.QuoteMeta(strings.ToValidUTF8(v.sought, ""))
	if v.sought == strings.ToLower(v.sought) {
		pattern = "(?i)" + pattern
	}
	return regexp.MustCompile(pattern)
}

// find moves to the next match, wrapping around the full file, and unfolds the matching line.
func (v *diffView) find(to direction, height int) (notice string) {
	if v.sought == "" {
		v.beginSearch()
		return ""
	}
	from, matches := max(v.here().source, 0), v.containsSought()
	if v.here().kind == foldRow && to == down {
		from-- // so that the fold's first line is searched too
	}
	for step := 1; step <= len(v.source); step++ {
		at := (from + int(to)*step + len(v.source)) % len(v.source)
		if matches(v.source[at].Text) {
			showAround(v.unfolded, at, change.ContextRows)
			v.arrange()
			v.centre(v.rowOf(at), height)
			return ""
		}
	}
	return "This file has no " + flat(v.sought) + "."
}

// containsSought matches like soughtPattern, but without a regular expression, which is too slow for a long file.
func (v *diffView) containsSought() func(text string) bool {
	if v.sought != strings.ToLower(v.sought) {
		return func(text string) bool { return strings.Contains(text, v.sought) }
	}
	return func(text string) bool { return strings.Contains(strings.ToLower(text), v.sought) }
}
