package session_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/cmd/orangu/internal/agent"
	"github.com/orangu/orangu/cmd/orangu/internal/schedule"
	"github.com/orangu/orangu/cmd/orangu/internal/session"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review/project"
)

type rejected struct{ error }

func (rejected) Shown() {}

func open(t *testing.T, configuration string, shown *[]string) *session.Session {
	t.Helper()
	home := gittest.At(t, t.TempDir())
	home.Write(gittest.Files{"orangu.conf": configuration})
	t.Setenv("ORANGU_HOME", home.Dir)
	show := func(line string) { *shown = append(*shown, line) }
	commands := append(session.Commands(),
		session.Command{Name: "auto_review", Run: func(*session.Session, context.Context, string) error {
			return rejected{errors.New("failed")}
		}},
		session.Command{Name: "export", Run: func(s *session.Session, _ context.Context, _ string) error {
			s.Say("exported")
			return nil
		}})
	s, err := session.Open(t.Context(), session.Options{
		Dir: t.TempDir(), Settings: project.Options{Warn: show}, Commands: commands, Attended: true,
	}, session.Headless{Out: show, Note: func(string) {}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func TestScheduledChains(t *testing.T) {
	server := modeltest.Start(modeltest.Obeys)
	defer server.Close()
	var shown []string
	s := open(t, "[a]\nendpoint = "+server.URL, &shown)
	s.Approvals.Reset(agent.AutoApprove)
	for command, want := range map[string][]string{
		"/shell echo a && /shell echo b":             {"a", "b"},
		"/shell cd / && pwd && /shell echo 'c && d'": {"/", "c && d"},
		"/disconnect": {
			"/disconnect cannot be scheduled", "The job failed. Commands skipped: 0.",
		},
		"/shell false && /export && /export":            {"✗ exit status 1", "The job failed. Commands skipped: 2."},
		"/auto_review && /export && /shell echo pushed": {"exported", "The review did not pass. Commands skipped: 1."},
		`do create_file {"path":"a","content":"unseen"}`: {
			"Results: Error: the user did not allow this; do not try it in another way",
		},
	} {
		jobs, _ := schedule.Parse("* * * * * " + command)
		shown = nil
		s.RunJob(t.Context(), jobs[0])
		if !slices.Equal(shown, want) {
			t.Errorf("%s shows %q", command, shown)
		}
	}
}

func TestAKeyDoesNotFollowASwitchOfServer(t *testing.T) {
	first, second := modeltest.Start(modeltest.Obeys), modeltest.Start(modeltest.Obeys)
	defer first.Close()
	defer second.Close()
	t.Setenv("ORANGU_API_KEY", "for-the-first")
	s := open(t, "[a]\nendpoint = "+first.URL+"\n[b]\nendpoint = "+second.URL, new([]string))
	for _, step := range [][2]string{
		{"/model other", "Key: Bearer for the first\n"},
		{"/server b", "Key: \n"},
		{"/reload", "Key: Bearer for the first\n"},
	} {
		_, switchErr := s.Run(t.Context(), step[0])
		answer, err := s.Run(t.Context(), "who")
		if errors.Join(switchErr, err) != nil || !strings.HasPrefix(answer, step[1]) {
			t.Errorf("after %s: %.40q, %v, %v", step[0], answer, switchErr, err)
		}
	}
}

func TestCompletion(t *testing.T) {
	s := open(t, "", new([]string))
	gittest.At(t, s.Project.Root()).Write(gittest.Files{"test/check.sh": "", "my notes.md": "", "Makefile": "docs:\n"})
	for line, want := range map[string]string{
		"/mod":            "/model ",
		"see @tchk":       "see @test/check.sh ",
		"/open_file no":   `/open_file "my notes.md" `,
		"/build debug do": "/build debug docs ",
		"/shell ./te":     "/shell ./test/check.sh ",
		"/show_file --h":  "/show_file --hash ",
		"/session ./t":    "/session ./test/",
		"/debu":           "/debugging ",
	} {
		if got := s.Status(false).Completer.Complete(t.Context(), line); len(got) == 0 || got[0].Line != want {
			t.Errorf("%s gives %v", line, got)
		}
	}
}

func TestAUsersSkillReplacesTheBundledOne(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	var shown []string
	s := open(t, "", &shown)
	listed := func() string {
		shown = nil
		if _, err := s.Run(t.Context(), "/skills"); err != nil {
			t.Fatal(err)
		}
		return strings.Join(strings.Fields(strings.Join(shown, " ")), " ")
	}
	if got := listed(); !strings.HasPrefix(got, "/debugging built in") {
		t.Errorf("at first /skills shows %q", got)
	}
	own := gittest.Files{"skills/debugging/SKILL.md": "---\ndescription: My way.\n---\nAdd prints.\n"}
	gittest.At(t, s.Project.Settings().Home).Write(own)
	if got := listed(); got != "/debugging user My way." {
		t.Errorf("then /skills shows %q", got)
	}
}
