package fix_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/cmd/orangu/internal/agent"
	"github.com/orangu/orangu/cmd/orangu/internal/fix"
	"github.com/orangu/orangu/internal/secrets/secrettest"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/review"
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

// replying returns a worker whose small model always replies with the same code.
func replying(code string) *worker {
	return &worker{replies: slices.Repeat([]string{"```\n" + code + "\n```"}, 6)}
}

func TestASmallModelsFixKeepsTheLinesBetweenSourceAndSink(t *testing.T) {
	const (
		source = "def f():\n    name = read(request)\n"
		check  = "    check_permission(request)\n"
		sink   = "    execute('SELECT ' + name)  # BUG: `read(request)` reaches `execute`.\n"
		bound  = "    execute('SELECT ?', [name])\n"
	)
	for name, test := range map[string]struct{ reply, want string }{
		"kept":                         {source + check + bound, source + check + bound},
		"dropped":                      {source + bound, source + check + sink},
		"dropped, with the sink split": {source + "    sql = 'SELECT ?'\n    execute(sql, [name])\n", source + check + sink},
		"replaced":                     {source + "    begin()\n" + bound, source + check + sink},
	} {
		t.Run(name, func(t *testing.T) {
			b := reviewed(t, gittest.Files{"a.py": source + check + sink}, git.Selection{})
			b.findingOn(4).Related = []review.Location{{Path: "a.py", Line: 2}}
			b.wantText(replying(test.reply), test.want)
		})
	}
}

func TestCodeQuotedInAFindingCannotAskForItsDeletion(t *testing.T) {
	const first, last = "def f():\n    first()\n", "    last()\n"
	const faulty = "    os.remove(unused)  # BUG: x\n"
	for message, want := range map[string]string{
		"`name` reaches `os.remove`.":              first + faulty + last,
		"Property 'duplicate' does not exist.":     first + faulty + last,
		"undefined: unused":                        first + faulty + last,
		"Not enough arguments to os.remove.":       first + faulty + last,
		"A * in the path would delete more files.": first + faulty + last,
		"`os.remove` is unreachable.":              first + last,
		"It's for debugging. Remove it; it's old.": first + last,
	} {
		t.Run(message, func(t *testing.T) {
			b := reviewed(t, gittest.Files{"a.py": first + faulty + last}, git.Selection{})
			b.findingOn(3).Message = message
			b.wantText(replying(first+last), want)
		})
	}
}

func TestASmallModelDoesNotEditALineThatOnlyResemblesTheFindings(t *testing.T) {
	const faulty = "a = one  # BUG: x"
	for name, test := range map[string]struct {
		// line is where the finding is put. The edit rewrites that line.
		line   int
		edited string
	}{
		"the same start": {1, "a = 1\n\nb = 2\n" + faulty + "y\n"},
		"an empty line":  {2, faulty + "\na = 1\nb = 2\n"},
	} {
		t.Run(name, func(t *testing.T) {
			b := reviewed(t, gittest.Files{"a.py": faulty + "\n\nb = 2\n"}, git.Selection{})
			finding := b.findingOn(1)
			finding.Line, finding.EndLine = test.line, test.line
			// The reviewed text is then known from the commit.
			b.last.Scope.Head = b.repo.Commit(nil)
			b.repo.Write(gittest.Files{"a.py": test.edited})
			b.wantText(replying("a = 3"), test.edited)
		})
	}
}

func TestASmallModelFollowsALineThatAnEditHasMovedFar(t *testing.T) {
	above := strings.Repeat("pad()\n", 40)
	b := reviewed(t, gittest.Files{"a.py": "a = one  # BUG: x\n"}, git.Selection{})
	b.last.Scope.Head = b.repo.Commit(nil)
	b.repo.Write(gittest.Files{"a.py": above + "a = one  # BUG: x\n"})
	b.wantText(replying("a = 1"), above+"a = 1\n")
}

func TestSuggestedFixesFollowATestedOneAndShareItsImport(t *testing.T) {
	b := reviewed(t, gittest.Files{"a.go": "a() // BUG: one\nb()\nc() // BUG: two\n"}, git.Selection{})
	importing := review.Edit{Path: "a.go", Line: 1, Old: "a() // BUG: one\n", New: "import\na() // BUG: one\n"}
	tested := b.findingOn(1)
	tested.Evidence = &review.Evidence{State: review.Reproduced}
	tested.Fix = []review.Edit{importing, {Path: "a.go", Line: 2, Old: "b()\n", New: "x()\n"}}
	b.findingOn(3).Fix = []review.Edit{{Path: "a.go", Line: 1, New: "import\n"}, {Path: "a.go", Line: 3, Old: "c() // BUG: two\n", New: "y()\n"}}
	w := &worker{repo: b.repo}
	must(t, fix.EditAll(t.Context(), b.project, w, b.last, fix.Options{}))
	if got := w.read("a.go"); got != "import\na() // BUG: one\nx()\ny()\n" || len(w.prompts) > 0 {
		t.Errorf("the file is %q, and the model got %q", got, w.prompts)
	}
}

func TestSuggestedFixesApplyToAFileWithSecrets(t *testing.T) {
	kept := "keep(\"" + secrettest.Token() + "\")\n"
	b := reviewed(t, gittest.Files{"a.go": "a(\"" + secrettest.Token() + "\") // BUG: one FIX: x()\n" + kept + "c() // BUG: two FIX: y()\n"}, git.Selection{})
	b.wantText(&worker{}, "x()\n"+kept+"y()\n")
}

func TestASmallModelIsNotShownFlaggedLinesAsExamples(t *testing.T) {
	b := reviewed(t, gittest.Files{
		"a.py": "pay(1)  # BUG: `total_cents` is missing.\n",
		"b.py": "sound = total_cents\nfaulty = total_cents  # NIT: x\n",
	}, git.Selection{})
	w := replying("pay(2)")
	b.wantText(w, "pay(2)\n")
	if !strings.Contains(w.prompts[0], "Other lines that use these names:\nb.py: sound = total_cents\n\n") {
		t.Errorf("the model got %q", w.prompts[0])
	}
}
