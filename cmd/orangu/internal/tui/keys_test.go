package tui

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/orangu/orangu/cmd/orangu/internal/agent"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/git"
)

var namedKeys = map[string]rune{
	"up": tea.KeyUp, "down": tea.KeyDown, "left": tea.KeyLeft, "right": tea.KeyRight,
	"pgup": tea.KeyPgUp, "pgdown": tea.KeyPgDown, "enter": tea.KeyEnter, "esc": tea.KeyEscape, "tab": tea.KeyTab,
}

// keyNamed gives the message that a terminal sends for a key such as "a", "alt+a" or "pgup".
func keyNamed(name string) tea.KeyPressMsg {
	var press tea.KeyPressMsg
	if rest, ok := strings.CutPrefix(name, "alt+"); ok {
		press.Mod, name = tea.ModAlt, rest
	}
	if rest, ok := strings.CutPrefix(name, "ctrl+"); ok {
		press.Mod, name = tea.ModCtrl, rest
	}
	if code, ok := namedKeys[name]; ok {
		press.Code = code
		return press
	}
	press.Code = []rune(name)[0]
	if press.Mod == 0 {
		press.Text = name
	}
	return press
}

// sendKeys presses keys as a program would, with a redraw after each. It gives the last key's command.
func sendKeys(model tea.Model, names ...string) (cmd tea.Cmd) {
	for _, name := range names {
		_, cmd = model.Update(keyNamed(name))
		model.View()
	}
	return cmd
}

func drawn(model tea.Model) string { return ansi.Strip(model.View().Content) }

func quits(cmd tea.Cmd) bool { return cmd != nil && cmd() == tea.Quit() }

// bindingsOf finds the bindings of a key map by field name, apart from the fields named.
func bindingsOf(keyMap reflect.Value, except ...string) map[string]key.Binding {
	found := map[string]key.Binding{}
	for _, field := range reflect.VisibleFields(keyMap.Type()) {
		if field.Anonymous || slices.Contains(except, field.Name) {
			continue
		}
		value := keyMap.FieldByIndex(field.Index)
		if binding, ok := reflect.TypeAssert[key.Binding](value); ok {
			found[field.Name] = binding
			continue
		}
		for name, binding := range bindingsOf(value) {
			found[field.Name+"."+name] = binding
		}
	}
	return found
}

func TestNoKeyMeansTwoThingsAtOnce(t *testing.T) {
	// ExitNow is left out because it is Exit with Alt.
	for scope, bindings := range map[string]map[string]key.Binding{
		"review":       bindingsOf(reflect.ValueOf(reviewKeys), "ExitNow"),
		"auto, before": bindingsOf(reflect.ValueOf(autoKeys), "ExitNow", "After"),
		"auto, after":  bindingsOf(reflect.ValueOf(autoKeys), "ExitNow", "Before"),
		"prompt":       bindingsOf(reflect.ValueOf(promptKeys)),
		"window":       bindingsOf(reflect.ValueOf(windowKeys)),
		"composer":     bindingsOf(reflect.ValueOf(composerKeys)),
		"command line": bindingsOf(reflect.ValueOf(lineKeys)),
	} {
		owners := map[string]string{}
		for name, binding := range bindings {
			for _, pressed := range binding.Keys() {
				if other, taken := owners[pressed]; taken {
					t.Errorf("%s: %q is both %s and %s", scope, pressed, other, name)
				}
				owners[pressed] = name
			}
		}
	}
}

func TestHelpListsEveryKeyAndFitsASmallTerminal(t *testing.T) {
	for _, test := range []struct {
		keyMap   reflect.Value
		sections []helpSection
	}{
		{reflect.ValueOf(reviewKeys), reviewKeys.help()},
		{reflect.ValueOf(autoKeys), autoKeys.help()},
	} {
		var listed []key.Binding
		for _, section := range test.sections {
			listed = append(listed, slices.Concat(section.columns...)...)
		}
		for name, binding := range bindingsOf(test.keyMap, "ExitNow") {
			same := func(other key.Binding) bool { return slices.Equal(other.Keys(), binding.Keys()) }
			if !slices.ContainsFunc(listed, same) {
				t.Errorf("the help of %s lacks %s", test.keyMap.Type(), name)
			}
		}
		small := screen{width: 80, height: 24}
		lines := newHelpWindow(test.sections).lines(small.windowWidth())
		tooWide := func(line string) bool { return ansi.StringWidth(line) > small.windowWidth() }
		if len(lines) > small.windowHeight() || slices.ContainsFunc(lines, tooWide) {
			t.Errorf("this help does not fit 80 by 24:\n%s", strings.Join(lines, "\n"))
		}
	}
}

func TestLabelsAreSpeltAsInTheDocs(t *testing.T) {
	got := bind("", "G", "-", "pgdown", "alt+up", "ctrl+s", "shift+tab").Help().Key
	if want := "G, -, PgDn, Alt+↑, Ctrl+S, Shift+Tab"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// keyStep is some keys, and what the screen then shows.
type keyStep struct{ keys, shows string }

// playSteps presses each step's keys, with the modifier before every one that is a single character.
func playSteps(t *testing.T, model tea.Model, modifier string, steps []keyStep) {
	t.Helper()
	model.Update(tea.WindowSizeMsg{Width: 120, Height: 24})
	for _, step := range steps {
		for name := range strings.FieldsSeq(step.keys) {
			if len(name) == 1 {
				name = modifier + name
			}
			sendKeys(model, name)
		}
		if got := drawn(model); !strings.Contains(got, step.shows) {
			t.Fatalf("after %q the screen lacks %q:\n%s", step.keys, step.shows, got)
		}
	}
	if !quits(sendKeys(model, modifier+"q")) {
		t.Error("q does not exit")
	}
}

func TestReviewKeysWorkWithAndWithoutAlt(t *testing.T) {
	for _, modifier := range []string{"", "alt+"} {
		s := openReview(t, gittest.Files{"a.txt": strings.Repeat("0123456789\n", 90), "b.txt": "b\n"})
		playSteps(t, s, modifier, []keyStep{
			{"a", "› [✓] a.txt"},
			{"r", "› [✗] a.txt"},
			{"u", "› [ ] a.txt"},
			{"j", "› [ ] b.txt"},
			{"k G", "›90 +"},
			{"up", "›89 +"},
			{"g down", "› 2 +"},
			{"pgdown", "›23 +"},
			{"pgup right", "› 2 + 89 "},
			{"h", "› 2 + 0123"},
			{"c", "Comment on line 2"},
			{"esc ?", "Marks and comments are saved"},
			{"esc #", "› # "},
			{"esc o", "Thinking…"},
			{"esc", "1/2  a.txt"},
		})
	}
}

func TestAutoKeysWorkWithAndWithoutAlt(t *testing.T) {
	for _, modifier := range []string{"", "alt+"} {
		manual := openReview(t, gittest.Files{"a.txt": "first\n", "b.txt": "second\n"})
		plan := must(manual.Project.Plan(t.Context(), git.Selection{}))
		defer plan.Close()
		s := newAutoScreen(manual.Terminal, AutoReview{Plan: plan})
		s.ctx = t.Context()
		playSteps(t, s, modifier, []keyStep{
			{"a", "s start  m mode  ? keys"},
			{"m", "› [◆] a.txt"},
			{"j m m", "› [–] b.txt"},
			{"e", "1 + second"},
			{"esc k enter", "1 + first"},
			{"esc ?", "Before the review ends"},
			{"esc", "1 to review"},
		})

		report := &review.Report{Files: s.shown().Files}
		s = newAutoScreen(manual.Terminal, AutoReview{Report: report})
		s.ctx = t.Context()
		playSteps(t, s, modifier, []keyStep{
			{"m", "a approve  r reject  - remove  ? keys"},
			{"down", "▌"},
			{"-", "Only a, which approves"},
			{"f", "Choose a finding that has a fix."},
			{"n", "no incomplete check that can be run"},
			{"a", "› [✓] a.txt"},
			{"j r", "Alt+Enter, Ctrl+S saves"},
			{"ctrl+s", "› [✗] b.txt"},
		})
	}
}

func TestOnlyTwoEscapesInARowCancel(t *testing.T) {
	for keys, want := range map[string]bool{"esc": false, "esc up esc": false, "esc esc": true, "alt+esc": true} {
		cancelled := false
		s := &autoScreen{cancel: func() { cancelled = true }, list: reportView{selected: -1}}
		for name := range strings.FieldsSeq(keys) {
			s.typed(keyNamed(name))
		}
		if cancelled != want {
			t.Errorf("%q: cancelled is %t", keys, cancelled)
		}
	}
}

func TestAltXDoesNotLoseAComment(t *testing.T) {
	s := openReview(t, gittest.Files{"a.txt": "a\n"})
	s.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
	if quits(sendKeys(s, "c", "x", "alt+x")) {
		t.Fatal("Alt+x left the composer")
	}
	sendKeys(s, "tab", "down", "tab", "enter")
	want := "◆ " + change.Categories()[0].Title() + ": x"
	if got := drawn(s); !strings.Contains(got, want) {
		t.Errorf("the screen lacks %q:\n%s", want, got)
	}
}

func TestWindowFollowsUntilItIsScrolled(t *testing.T) {
	s := &screen{width: 40, height: 14}
	var text []string
	w := newWindow("", "", func(int) []string { return text })
	w.follow = true
	for _, step := range []struct {
		msg     tea.Msg
		grow    int
		wantTop int
	}{
		{nil, 30, 20},
		{nil, 5, 25},
		{keyNamed("up"), 5, 24},
		{keyNamed("k"), 0, 23},
		{keyNamed("pgup"), 0, 13},
		{tea.MouseWheelMsg{Button: tea.MouseWheelDown}, 0, 16},
		{keyNamed("g"), 0, 0},
		{keyNamed("alt+j"), 0, 1},
		{keyNamed("G"), 0, 30},
	} {
		if step.msg != nil {
			w.update(step.msg, s)
		}
		for range step.grow {
			text = append(text, fmt.Sprint(len(text)))
		}
		w.lay(s)
		if top := w.view.YOffset(); top != step.wantTop {
			t.Fatalf("after %v the top line is %d, want %d", step.msg, top, step.wantTop)
		}
	}
}

func TestPromptKeys(t *testing.T) {
	interrupted := false
	s := &promptScreen{input: newTextArea(3), lines: make(chan string, 2), interrupt: func() { interrupted = true }}
	s.status.History = []string{"older", "newer"}
	for _, step := range []keyStep{
		{"a up", "newer"},
		{"up up", "older"},
		{"down down", "a"},
		{"alt+enter b ctrl+j c", "a\nb\nc"},
		{"enter", ""},
	} {
		for name := range strings.FieldsSeq(step.keys) {
			s.typed(keyNamed(name))
		}
		if got := s.input.Value(); got != step.shows {
			t.Fatalf("after %q the input is %q, want %q", step.keys, got, step.shows)
		}
	}
	if len(s.lines) != 1 {
		t.Fatalf("Enter queued %d lines", len(s.lines))
	}
	s.typed(keyNamed("esc"))
	if len(s.lines) != 0 || !interrupted {
		t.Errorf("after Esc %d lines wait, and interrupted is %t", len(s.lines), interrupted)
	}
	if !quits(s.typed(keyNamed("ctrl+d"))) {
		t.Error("Ctrl+D on an empty input does not leave")
	}
}

func TestOnlyAWholeAnswerAnswersAnApproval(t *testing.T) {
	for _, test := range []struct {
		needs agent.Need
		typed string
		want  agent.Answer
		ok    bool
	}{
		{agent.Editing, "Y", agent.Once, true},
		{agent.Editing, "no", agent.Deny, true},
		{agent.Editing, "a", agent.ForConversation, true},
		{agent.Editing, "also", agent.Deny, false},
		{agent.Destructive, "a", agent.Deny, false},
	} {
		asked := approval{Request: agent.Request{Needs: test.needs}}
		if got, ok := asked.parse(test.typed); got != test.want || ok != test.ok {
			t.Errorf("%q for %v gives %v, %t", test.typed, test.needs, got, ok)
		}
	}
}

func TestHelpLosesNothingOnANarrowTerminal(t *testing.T) {
	letters := func(lines []string) string {
		runes := []rune(strings.Join(strings.Fields(ansi.Strip(strings.Join(lines, " "))), ""))
		slices.Sort(runes)
		return string(runes)
	}
	for _, sections := range [][]helpSection{reviewKeys.help(), autoKeys.help()} {
		help := newHelpWindow(sections)
		for width := minWidth - frameWidth; width <= 80; width++ {
			if lines := help.lines(width); widest(lines) > width || letters(lines) != letters(help.lines(200)) {
				t.Fatalf("at %d columns the help is:\n%s", width, strings.Join(lines, "\n"))
			}
		}
	}
}

func TestTheHeaderAlwaysNamesTheHelp(t *testing.T) {
	manual := openReview(t, gittest.Files{strings.Repeat("long", 10): "a\n"})
	auto := newAutoScreen(manual.Terminal, AutoReview{Report: sampleReport(t, "model")})
	for _, model := range []tea.Model{manual, auto} {
		for width := minWidth; width <= 100; width++ {
			model.Update(tea.WindowSizeMsg{Width: width, Height: 24})
			if header, _, _ := strings.Cut(drawn(model), "\n"); !strings.Contains(header, "? keys") {
				t.Fatalf("at %d columns the header is %q", width, header)
			}
		}
	}
}
