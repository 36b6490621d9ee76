package fix_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/cmd/orangu/internal/agent"
	"github.com/orangu/orangu/internal/secrets/secrettest"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/review/git"
)

func TestSuggestedFixesGoInBeforeAnyModelIsAsked(t *testing.T) {
	b := reviewed(t, gittest.Files{"a.go": "a() // BUG: one FIX: x()\r\nb()\r\nc() // BUG: two FIX: y()\r\n"}, git.Selection{})
	denied := &worker{patchErr: agent.ErrDenied}
	b.wantFiles(denied, "a.go failed")
	w := &worker{}
	b.wantFiles(w, "a.go passed")
	if got := w.read("a.go"); got != "x()\r\nb()\r\ny()\r\n" || len(w.prompts)+len(denied.prompts) > 0 {
		t.Errorf("the file is %q, and the model got %q and %q", got, w.prompts, denied.prompts)
	}
}

func TestASuggestedFixForAFileThatHasChangedIsLeftToTheModel(t *testing.T) {
	const faulty = "a() // BUG: one FIX: x()\n"
	b := reviewed(t, gittest.Files{"a.go": faulty}, git.Selection{})
	b.repo.Write(gittest.Files{"a.go": "mine()\n" + faulty})
	w := &worker{}
	b.wantFiles(w, "a.go failed")
	if got := w.read("a.go"); got != "mine()\n"+faulty || len(w.prompts) != 1 {
		t.Errorf("the file is %q, and the model got %q", got, w.prompts)
	}
}

func TestOnlyAnUnchangedFailureIsARepeat(t *testing.T) {
	b := reviewed(t, gittest.Files{"a.go": bug}, git.Selection{})
	wantRepeat := func(w *worker, want bool) {
		t.Helper()
		result, err := b.run(w)
		must(t, err)
		if result.IsRepeat != want || slices.Contains(w.notices, "Nothing was edited.") != (w.writes == nil) {
			t.Errorf("IsRepeat is %v, after %q", result.IsRepeat, w.notices)
		}
	}
	wantRepeat(&worker{}, true)
	wantRepeat(&worker{writes: gittest.Files{"b.go": "b()\n"}}, false)
	b.repo.Write(gittest.Files{"a.go": bug + "c() // BUG: a person's own\n"})
	wantRepeat(&worker{}, false)
}

func TestASmallModelFixesEachFindingAndIsAskedAgainInAnotherWay(t *testing.T) {
	const base = "def a():\n    return 1\n\ndef b():\n    return key('"
	token := secrettest.Token()
	b := reviewedFrom(t, gittest.Files{"a.py": base + token + "')\n"},
		gittest.Files{"a.py": "def a():\n    return one  # BUG: first\n\ndef b():\n    return two  # BUG: second\n"}, git.Selection{})
	w := &worker{replies: []string{"```\nreturn (\n```", "```python\nimport os\n\ndef b():\n    return os.sep\n```", "```\nreturn 1\n```"}}
	b.wantFiles(w, "a.py passed")
	if got := w.read("a.py"); got != "import os\n\ndef a():\n    return 1\n\ndef b():\n    return os.sep\n" {
		t.Errorf("the file is %q", got)
	}
	if len(w.prompts) != 3 || w.prompts[0] == w.prompts[1] || !strings.Contains(w.prompts[2], "was `return 1`") {
		t.Errorf("the model got %q", w.prompts)
	}
	if all := strings.Join(w.prompts, ""); strings.Contains(all, token) || strings.Contains(all, "key(") {
		t.Errorf("a former line with a secret was sent: %q", all)
	}
}
