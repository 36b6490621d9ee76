package tui

import (
	"fmt"
	"image/color"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/review/desk"
	"github.com/orangu/orangu/review/project"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/review/git"
)

func openReview(tb testing.TB, changed gittest.Files) *reviewScreen {
	tb.Helper()
	return openReviewOf(tb, nil, changed)
}

func openReviewOf(tb testing.TB, base, changed gittest.Files) *reviewScreen {
	tb.Helper()
	repo := gittest.New(tb)
	repo.Commit(base)
	repo.Git("switch", "-qc", "feature")
	repo.Commit(changed)
	opened := must(project.Open(tb.Context(), repo.Dir, project.Options{Home: hometest.New(tb)}))
	plan := must(opened.Plan(tb.Context(), git.Selection{}))
	tb.Cleanup(func() { _ = plan.Close() })
	terminal := Terminal{Theme: must(LoadTheme("", "")), Project: opened}
	s := newReviewScreen(terminal, must(desk.Open(tb.Context(), opened, plan)))
	s.ctx = tb.Context()
	return s
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestReviewFillsAnyTerminalExactly(t *testing.T) {
	s := openReview(t, gittest.Files{
		"a.go": strings.Repeat("\t你好, 世界 👩‍💻 \x1b[2J\n", 60), "b.txt": strings.Repeat("wide", 5000) + "\n",
		strings.Repeat("深い/", 20) + "\x1b]2;x\a.py": "x = 1\n", "go.sum": "x\n",
	})
	keys := strings.Fields("down pgdown right esc G j k c ? # 世 w z Z f n ] }")
	rapid.Check(t, func(t *rapid.T) {
		size := tea.WindowSizeMsg{
			Width:  rapid.IntRange(20, 200).Draw(t, "width"),
			Height: rapid.IntRange(8, 60).Draw(t, "height"),
		}
		s.Update(size)
		for _, key := range rapid.SliceOfN(rapid.SampledFrom(keys), 0, 6).Draw(t, "keys") {
			s.Update(keyNamed(key))
		}
		lines := strings.Split(s.View().Content, "\n")
		for _, line := range lines {
			escaped := strings.Contains(line, "\x1b[2J") || strings.Contains(line, "\a")
			if ansi.StringWidth(line) != size.Width || len(lines) != size.Height || escaped {
				t.Fatalf("one of %d lines is %q", len(lines), line)
			}
		}
	})
}

func TestThemeFilesAsPeopleSaveThem(t *testing.T) {
	dir := t.TempDir()
	for text, complaint := range map[string]string{
		"accent = #ff8800\n": "", "\uFEFF[Colours]\r\n\r\nAccent=#FF8800 ; orange\r\n": "",
		"accent = orange\n": "not a colour", "acent = #ff8800\n": "sets none of",
	} {
		if err := os.WriteFile(filepath.Join(dir, "Mine.theme"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		theme, err := LoadTheme(dir, "mine")
		loaded := err == nil && theme.colours[accent].Hex() == "#ff8800"
		if (complaint == "" && !loaded) || !strings.Contains(fmt.Sprint(err), complaint) {
			t.Errorf("%q gives %v, %v", text, theme, err)
		}
	}
}

func TestThemesCanBeReadOnAnyBackground(t *testing.T) {
	for name := range builtinThemes {
		for _, background := range []color.Color{color.Black, color.White, color.RGBA{0x28, 0x2c, 0x34, 0xff}} {
			theme := must(LoadTheme("", name))
			theme.fit(background)
			for i, code := range theme.codes {
				shown := color.RGBA{A: 0xff}
				must(fmt.Sscanf(code, "\x1b[38;2;%d;%d;%dm", &shown.R, &shown.G, &shown.B))
				if ratio := contrast(shown, background); ratio < 4.4 {
					t.Errorf("%s: %s on %v has a contrast of %.1f", name, inkNames[i], background, ratio)
				}
			}
		}
	}
}

// BenchmarkKeyPress pages through a 20,000-line diff in a change of 1,000 files. Every other line is edited.
func BenchmarkKeyPress(b *testing.B) {
	var before, after strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&before, "\ttotal = add(total, weight(%d, \"name\")) // step %d\n", i, i)
		fmt.Fprintf(&after, "\ttotal = add(total, weight(%d, \"name\")) // step %d\n", i+i%2, i)
	}
	changed := gittest.Files{"a.go": after.String()}
	for i := range 999 {
		changed[fmt.Sprintf("pkg%d/file%d.go", i%20, i)] = "package pkg\n"
	}
	s := openReviewOf(b, gittest.Files{"a.go": before.String()}, changed)
	s.Update(tea.WindowSizeMsg{Width: 160, Height: 50})
	s.Update(s.read()())
	s.View()
	for b.Loop() {
		const presses = 300
		var total, slowest time.Duration
		for range presses {
			started := time.Now()
			s.Update(tea.KeyPressMsg{Code: tea.KeyPgDown})
			s.View()
			total, slowest = total+time.Since(started), max(slowest, time.Since(started))
		}
		for name := range strings.FieldsSeq("] Z Z w w f q enter n") {
			started := time.Now()
			sendKeys(s, name)
			slowest = max(slowest, time.Since(started))
		}
		b.ReportMetric(total.Seconds()*1000/presses, "ms/key")
		b.ReportMetric(slowest.Seconds()*1000, "ms/slowest-key")
	}
}

func TestTheEndOfADownloadTakesAwayOnlyItsOwnNotice(t *testing.T) {
	half, over := progressLine{text: "half", number: 1}, progressLine{number: 2}
	for _, test := range []struct {
		messages []tea.Msg
		want     string
	}{
		{[]tea.Msg{half}, "half"},
		{[]tea.Msg{half, over}, ""},
		{[]tea.Msg{over, half}, ""},
		{[]tea.Msg{half, notice("a warning"), over}, "a warning"},
	} {
		var s screen
		for _, msg := range test.messages {
			s.take(msg)
		}
		if s.notice != test.want {
			t.Errorf("%v leaves %q", test.messages, s.notice)
		}
	}
}

func TestTheTitleIsEscaped(t *testing.T) {
	var s screen
	if got, want := s.fullView("a\a\x1b]2;b\u009c\nc", nil).WindowTitle, `a\x07\x1b]2;b\u009c c`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheBellRingsAtTheEndOfARun(t *testing.T) {
	for _, test := range []struct {
		quiet bool
		keys  []string
		rings bool
	}{
		{rings: true},
		{quiet: true},
		{keys: []string{"esc", "esc"}},
	} {
		manual := openReview(t, gittest.Files{"a.txt": "a\n"})
		s := newAutoScreen(manual.Terminal, AutoReview{Report: sampleReport(t, "model")})
		s.ctx, s.Quiet, s.cancel = t.Context(), test.quiet, func() {}
		for _, name := range test.keys {
			s.typed(keyNamed(name))
		}
		s.ended <- runEnded{report: s.Report}
		if rings := s.update(runOver{}) != nil; rings != test.rings {
			t.Errorf("%+v: rings is %t", test, rings)
		}
	}
}
