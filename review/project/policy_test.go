package project_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/policy"
	"github.com/orangu/orangu/review/project"
)

const (
	ruleFile = ".orangu/rules/no-print.txtar"
	noPrint  = `language: python
category: code
severity: major
message: Output goes through the logger.
-- query --
(call function: (identifier) @name (#eq? @name "print")) @fault
-- fails --
print(total)
-- passes --
log.info(total)
`
	disablesNoPrint = "[policy]\ndisable_rules = team/no-print\n"
	mistypedRule    = "[policy]\ndisable_rules = go/defer-in-lop\n"
)

// edits are what one commit does.
type edits struct {
	remove []string
	write  Files
	// link holds the targets of new links.
	link Files
}

func (e edits) commit(t *testing.T, repo *Repo) {
	t.Helper()
	for _, name := range e.remove {
		must(t, os.RemoveAll(filepath.Join(repo.Dir, name)))
	}
	for name, target := range e.link {
		path := filepath.Join(repo.Dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o750))
		must(t, os.Symlink(target, path))
	}
	repo.Commit(e.write)
}

// proposing gives a branch with one commit, on a main branch with another.
func proposing(t *testing.T, base, change edits) *Repo {
	t.Helper()
	repo := New(t)
	base.commit(t, repo)
	repo.Git("switch", "-qc", "feature")
	change.commit(t, repo)
	return repo
}

// mergeAndBranch merges what is checked out, whatever its review said, and starts another branch.
func mergeAndBranch(repo *Repo, name string) {
	repo.Git("branch", "-f", "main")
	repo.Git("switch", "-qc", name)
}

// brokenPolicyIn gives the messages of the findings that block under broken-policy.
func brokenPolicyIn(report *review.Report) (messages []string) {
	for _, entry := range review.NewBaseline(report).Findings {
		if entry.Rule == "broken-policy" {
			messages = append(messages, entry.Message)
		}
	}
	return messages
}

func wantBrokenPolicy(t *testing.T, dir string, selection git.Selection, says string) {
	t.Helper()
	got, err := tryReview(t, dir, selection)
	must(t, err)
	messages := brokenPolicyIn(got.Report)
	if got.State() != review.Failed || len(messages) != 1 || !strings.Contains(messages[0], says) {
		t.Errorf("the review is %s with %q, and want one finding with %q", got.State(), messages, says)
	}
}

func wantPass(t *testing.T, dir string, selection git.Selection) {
	t.Helper()
	got, err := tryReview(t, dir, selection)
	must(t, err)
	if got.State() != review.Passed {
		t.Errorf("the review is %s with %q", got.State(), brokenPolicyIn(got.Report))
	}
}

// Each change is blocked. If it is merged all the same, it stops the next review, but not that of its revert.
func TestAChangeThatBreaksPolicyIsBlockedAndItsRevertIsNot(t *testing.T) {
	conf := func(text string) edits { return edits{write: Files{"orangu.conf": text}} }
	linkedGuide := edits{write: Files{"CLAUDE.md": "Mind it.\n"}, link: Files{"pay/AGENTS.md": "../CLAUDE.md"}}
	disabledRule := edits{write: Files{"orangu.conf": disablesNoPrint, ruleFile: noPrint}}
	for name, test := range map[string]struct {
		base, change edits
		// says is in the finding, and in the refusal of the next review.
		says string
	}{
		"an unknown key":            {change: conf("[policy]\nblock_severty = minor\n"), says: "no key block_severty"},
		"an unknown rule":           {change: conf(mistypedRule), says: "go/defer-in-lop"},
		"an unknown rule of a path": {change: conf("[path \"a/\"]\ndisable_rules = gone\n"), says: `"gone"`},
		"an unknown checker":        {change: conf("[policy]\nchecker.secret = off\n"), says: "checker.secret"},
		"another letter case":       {change: edits{write: Files{"Orangu.CONF": mistypedRule}}, says: "Orangu.CONF"},
		"a second spelling that comes to light": {
			base:   edits{write: Files{"orangu.conf": "[policy]\n", "ORANGU.conf": "junk\n"}},
			change: edits{remove: []string{"orangu.conf"}}, says: "ORANGU.conf",
		},
		"the file that orangu.conf links to": {
			base:   edits{write: Files{"ci/policy.ini": "[policy]\n"}, link: Files{"orangu.conf": "ci/policy.ini"}},
			change: edits{write: Files{"ci/policy.ini": mistypedRule}}, says: "go/defer-in-lop",
		},

		"a broken rule":   {change: edits{write: Files{ruleFile: "junk\n"}}, says: ruleFile},
		"an empty rule":   {change: edits{write: Files{ruleFile: ""}}, says: ruleFile},
		"a misnamed rule": {change: edits{write: Files{".orangu/rules/no-print.txt": noPrint}}, says: "no-print.txt"},
		"a link for the rules' folder": {
			change: edits{link: Files{".orangu/rules": "../rules"}}, says: "must be a folder",
		},
		"a disabled rule that is removed": {base: disabledRule, change: edits{remove: []string{ruleFile}}, says: "team/no-print"},
		"a disabled rule that is renamed": {
			base: disabledRule, says: "team/no-print",
			change: edits{remove: []string{ruleFile}, write: Files{".orangu/rules/quiet.txtar": noPrint}},
		},
		"a disabled rule that is broken": {base: disabledRule, change: edits{write: Files{ruleFile: "junk\n"}}, says: ruleFile},

		"a baseline with a conflict": {
			change: edits{write: Files{review.BaselineName: "<<<<<<< HEAD\n{}\n"}}, says: "not a baseline",
		},
		"a newer baseline": {change: edits{write: Files{review.BaselineName: `{"schema_version": 2}`}}, says: "schema_version"},

		"a guide that links to nothing":   {change: edits{link: Files{"pay/agents.md": "gone.md"}}, says: "pay/agents.md"},
		"a guide whose target is removed": {base: linkedGuide, change: edits{remove: []string{"CLAUDE.md"}}, says: "pay/AGENTS.md"},
		"attributes that link out":        {change: edits{link: Files{"far/.gitattributes": "../../outside"}}, says: "far/.gitattributes"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := proposing(t, test.base, test.change)
			wantBrokenPolicy(t, repo.Dir, git.Selection{}, test.says)

			mergeAndBranch(repo, "next")
			repo.Commit(Files{"pay/notes.txt": "Fine.\n"})
			wantRefusal(t, repo.Dir, git.Selection{}, test.says)
			wantRefusal(t, repo.Dir, git.Selection{All: true}, test.says)

			repo.Git("revert", "--no-edit", "main")
			got, err := tryReview(t, repo.Dir, git.Selection{})
			must(t, err)
			if got.State() == review.Failed {
				t.Errorf("the revert fails with %q", brokenPolicyIn(got.Report))
			}
		})
	}
}

func TestAHarmlessChangeToPolicyPassesAndSoDoesTheNext(t *testing.T) {
	baseline := edits{write: Files{review.BaselineName: `{"schema_version": 1, "findings": []}` + "\n"}}
	for name, test := range map[string]struct{ base, change edits }{
		"a .gitkeep among the rules": {change: edits{write: Files{".orangu/rules/.gitkeep": ""}}},
		"an emptied baseline":        {base: baseline, change: edits{write: Files{review.BaselineName: ""}}},
		"a removed baseline":         {base: baseline, change: edits{remove: []string{review.BaselineName}}},
		"an empty calibration":       {change: edits{write: Files{policy.CalibrationName: ""}}},
		"a stale calibration":        {change: edits{write: Files{policy.CalibrationName: "{}\n"}}},
		"an orangu.conf in a folder": {change: edits{write: Files{"docs/orangu.conf": "junk\n"}}},
		"a rule that is added and disabled at once": {
			change: edits{write: Files{"orangu.conf": disablesNoPrint, ruleFile: noPrint}},
		},
		"a rule that is removed with its mention": {
			base:   edits{write: Files{"orangu.conf": disablesNoPrint, ruleFile: noPrint}},
			change: edits{remove: []string{ruleFile}, write: Files{"orangu.conf": "[policy]\n"}},
		},
		"beside mistakes that bear on neither review": {
			base:   edits{write: Files{policy.CalibrationName: "{"}, link: Files{"far/AGENTS.md": "gone.md"}},
			change: edits{write: Files{"orangu.conf": "[policy]\nconfidence = 90\n"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := proposing(t, test.base, test.change)
			wantPass(t, repo.Dir, git.Selection{})
			mergeAndBranch(repo, "next")
			repo.Commit(Files{"notes.txt": "Fine.\n"})
			wantPass(t, repo.Dir, git.Selection{})
		})
	}
}

// It would stop only the repair pass, which is how a colleague's default model reviews.
func TestABrokenCalibrationIsBlockedWhicheverModelReviews(t *testing.T) {
	repo := changed(t, Files{policy.CalibrationName: `{"version": "two"}`})
	wantBrokenPolicy(t, repo.Dir, git.Selection{}, policy.CalibrationName)
}

func TestPolicyCannotBeBrokenInAFileThatNobodyReads(t *testing.T) {
	for name, files := range map[string]Files{
		"ignored":   {ruleFile: "junk\n", "a.go": "package a\n"},
		"UTF-16":    {"orangu.conf": "\xff\xfe" + inUTF16(mistypedRule)},
		"too large": {"AGENTS.md": strings.Repeat("x", change.MaxFileBytes+1)},
	} {
		repo := branchFrom(t, Files{"orangu.conf": "[policy]\nignore = .orangu/\n"})
		repo.Commit(files)
		got, err := tryReview(t, repo.Dir, git.Selection{})
		must(t, err)
		if got.State() != review.Failed {
			t.Errorf("%s: the review is %s", name, got.State())
		}
	}
}

func TestAFixIsJudgedByTheRestOfTheBasesPolicyAndNeverByItsOwn(t *testing.T) {
	repo := branchFrom(t, Files{
		"orangu.conf": "[policy]\ncertainty = 50\nblock_severity = minor\nignore = private/\n",
		ruleFile:      noPrint, ".orangu/rules/other.txtar": "junk\n",
	})
	repo.Commit(Files{
		"orangu.conf": "[policy]\nignore = *\n", ".orangu/rules/other.txtar": strings.ReplaceAll(noPrint, "print", "input"),
		"nit.go": "package a // NIT\n", "prints.py": "print(1)\n", "asks.py": "input(1)\n", "private/a.go": bug,
	})
	var warnings []string
	p, _ := open(t, repo.Dir, project.Options{Warn: func(message string) { warnings = append(warnings, message) }})
	var failed []string
	for _, file := range reviewBranch(t, p).FilesIn(review.Failed) {
		failed = append(failed, file.Path)
	}
	if want := []string{"nit.go", "prints.py"}; !slices.Equal(failed, want) {
		t.Errorf("%q have failed, want %q", failed, want)
	}
	for _, part := range []string{"certainty", "other.txtar"} {
		saysSo := func(warning string) bool {
			return strings.Contains(warning, "without") && strings.Contains(warning, part)
		}
		if !slices.ContainsFunc(warnings, saysSo) {
			t.Errorf("no warning says that %s is left out: %q", part, warnings)
		}
	}
}

func TestAFixThatLeavesAMistakeIsReviewedAndBlocked(t *testing.T) {
	base := edits{write: Files{"orangu.conf": mistypedRule, review.BaselineName: "[]\n"}}
	repo := proposing(t, base, edits{write: Files{"orangu.conf": "[policy]\ndisable_rules = go/defer-in-loop\n"}})
	wantBrokenPolicy(t, repo.Dir, git.Selection{}, review.BaselineName)

	repo = proposing(t, edits{write: Files{"orangu.conf": mistypedRule}}, edits{write: Files{"orangu.conf": mistypedRule + "# Later.\n"}})
	wantBrokenPolicy(t, repo.Dir, git.Selection{}, "go/defer-in-lop")
}

func TestAnEditToOtherPolicyDoesNotExcuseAMistake(t *testing.T) {
	repo := proposing(t, edits{write: Files{review.BaselineName: "[]\n"}}, edits{write: Files{"orangu.conf": "[policy]\n"}})
	wantRefusal(t, repo.Dir, git.Selection{}, review.BaselineName)
}

func TestAMistakeInTheUsersOwnFileIsNotTheChangesToFix(t *testing.T) {
	home := At(t, t.TempDir())
	home.Write(Files{"orangu.conf": mistypedRule})
	p, _ := open(t, changed(t, Files{"orangu.conf": "[policy]\n"}).Dir, project.Options{Home: home.Dir})
	_, err := p.Review(t.Context(), git.Selection{}, project.ReviewOptions{})
	if err == nil || !strings.Contains(err.Error(), home.Dir) {
		t.Errorf("got %v", err)
	}
}

func TestPolicyMayNameAProgramsOwnChecker(t *testing.T) {
	repo := changed(t, Files{"orangu.conf": "[policy]\nchecker.my-own = block\n"})
	content := func(context.Context, *check.File) (check.Result, error) { return check.Finished(), nil }
	p, _ := open(t, repo.Dir, project.Options{Checkers: []check.Checker{{Name: "my-own", File: content}}})
	if report := reviewBranch(t, p); report.State() != review.Passed {
		t.Errorf("the review is %s with %q", report.State(), brokenPolicyIn(report))
	}
}

func TestAPersonCanReviewWhateverTheRulesSay(t *testing.T) {
	repo := proposing(t, edits{write: Files{"orangu.conf": mistypedRule, ruleFile: "junk\n"}}, edits{write: Files{"a.go": bug}})
	p, _ := open(t, repo.Dir, project.Options{})
	plan, err := p.Plan(t.Context(), git.Selection{})
	must(t, err)
	must(t, plan.Close())
}

func TestAPartOfABranchIsHeldAgainstAllOfIt(t *testing.T) {
	repo := changed(t, Files{ruleFile: noPrint})
	repo.Write(Files{"orangu.conf": disablesNoPrint})
	repo.Git("add", "orangu.conf")
	wantPass(t, repo.Dir, git.Selection{Staged: true})
	wantPass(t, repo.Dir, git.Selection{Paths: []string{"orangu.conf"}})

	repo.Write(Files{"orangu.conf": mistypedRule})
	wantPass(t, repo.Dir, git.Selection{Staged: true})
	wantBrokenPolicy(t, repo.Dir, git.Selection{}, "go/defer-in-lop")
}

func TestABranchThatIsBehindIsHeldAgainstTheTipOfItsBase(t *testing.T) {
	behind := func(change edits, meanwhile Files) string {
		repo := proposing(t, edits{write: Files{ruleFile: noPrint}}, change)
		repo.Git("switch", "-q", "main")
		repo.Commit(meanwhile)
		repo.Git("switch", "-q", "feature")
		return repo.Dir
	}
	selection := git.Selection{AllowBehind: true}
	wantBrokenPolicy(t, behind(edits{remove: []string{ruleFile}}, Files{"orangu.conf": disablesNoPrint}), selection, "team/no-print")
	// To lack the commit that broke the policy is not to fix it.
	wantRefusal(t, behind(edits{write: Files{"a.go": bug}}, Files{"orangu.conf": mistypedRule}), selection, "go/defer-in-lop")
}
