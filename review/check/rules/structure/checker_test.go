package structure_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/check/rules/structure"
)

// withRule returns the checker of a team that has one file.
func withRule(t *testing.T, name, text string) (check.Checker, error) {
	t.Helper()
	return structure.New(t.Context(), structure.Team{Folder: "own/", Files: map[string]string{"own/" + name: text}})
}

func standard(t *testing.T) check.Checker {
	t.Helper()
	checker, err := structure.New(t.Context(), structure.Team{})
	if err != nil {
		t.Fatal(err)
	}
	return checker
}

func added(t *testing.T, path, text string) *check.File {
	t.Helper()
	entry := change.Entry{New: change.Side{Path: path, Kind: change.Regular}}
	diff, _, err := change.Compare(entry, change.Content{}, change.Content{Data: []byte(text)})
	if diff == nil {
		t.Fatalf("no diff: %v", err)
	}
	return &check.File{Diff: diff}
}

func TestChanges(t *testing.T) { checktest.Run(t, standard(t), "testdata/*.txtar") }

const noPrint = `language: python
category: code
severity: major
message: Output goes through the logger.
  Call log.info.
-- query --
((call function: (identifier) @name) @fault
  (#eq? @name "print"))
-- fails --
print(1)

print(2)
-- passes --
log.info(1)
`

func TestATeamsRuleRunsWhateverItsLineEndings(t *testing.T) {
	windows := "\uFEFF" + strings.ReplaceAll(noPrint, "\n", "\r\n")
	for _, text := range []string{noPrint, windows, strings.ReplaceAll(noPrint, "\n", " \t\n")} {
		checker, err := withRule(t, "style/no-print.txtar", text)
		if err != nil {
			t.Fatal(err)
		}
		result, err := checker.File(t.Context(), added(t, "a.py", "\uFEFFx = 1\r\nprint(x)\r\n"))
		if err != nil || len(result.Claims) != 1 {
			t.Fatalf("got %+v, %v", result, err)
		}
		claim := result.Claims[0]
		if claim.Rule != "team/style/no-print" || claim.Line != 2 ||
			claim.Message != "Output goes through the logger. Call log.info." {
			t.Errorf("got %+v", claim)
		}
	}
}

func TestABrokenRuleIsRefusedWithItsFileAndLine(t *testing.T) {
	const predicate = `(#eq? @name "print")`
	for _, test := range []struct{ old, edited, want string }{
		{"python", "cobol", `1: the language "cobol"`},
		{"category: code", "category: taste", "2: "},
		{"severity: major", "severity: dire", "3: "},
		{"severity: major", "cwe: CWE-1", "3: cwe is a number"},
		{"severity: major", "tests: never", "3: tests is"},
		{"severity: major", "paths: (", "3: error parsing regexp"},
		{"severity: major", "category: code", "3: category is given twice"},
		{"severity: major", "level: major", `3: "level" is none of`},
		{"severity: major\n", "", "1: the header needs"},
		{"-- query --", "-- qeury --", "6: -- qeury -- is out of place"},
		{"-- fails --", "-- passes --", "1: the rule needs an example that it objects to"},
		{"-- passes --", "-- fails --", "1: the rule needs an example that it lets through"},
		{"(identifier)", "(name)", "7: the query does not fit the grammar of python: invalid node type 'name'"},
		{"function:", "callee:", "7: the query does not fit"},
		{"@fault", "@call", "7: each pattern must capture @fault"},
		{`"print"))`, `"print")`, "7: this bracket is not closed"},
		{`"print"))`, `"print")))`, "8: this ) closes nothing"},
		{`"print"`, `"print`, "8: this string is not closed"},
		{predicate, `(#eq? @other "print")`, "8: the query does not fit"},
		{predicate, `(#eq? @name)`, "7: wrong number of arguments"},
		{predicate, `(#like? @name "print")`, "7: #like? in this pattern: there is no such predicate"},
		{predicate, `(#match? @name "(")`, "7: #match? in this pattern: error parsing regexp"},
		{predicate, `(#match? @name "{{other}}")`, "7: #match? in this pattern: {{other}} is neither"},
		{predicate, `(#inside? @name "loop")`, `7: #inside? in this pattern: the grammar has no node of the kind "loop"`},
		{predicate, `(#inside? @name)`, "7: #inside? in this pattern: it has too few"},
		{predicate, `(#commented? @name "x")`, "7: #commented? in this pattern: it has too many"},
		{predicate, `(#commented? "x")`, "7: #commented? in this pattern: its first argument"},
		{predicate, `(#repeated? @name "x")`, `7: #repeated? in this pattern: "x" stands where a capture`},
		{predicate, `(#value? @name @fault)`, "7: #value? in this pattern: @fault stands where a string"},
		{"print(2)", "show(2)", "12: this example should fail"},
		{"log.info(1)", "print(3)", "14: this example should pass"},
		{"log.info(1)", "log.info(1 ?? 2)", "14: this example does not parse"},
	} {
		t.Run(test.want, func(t *testing.T) {
			_, err := withRule(t, "no-print.txtar", strings.Replace(noPrint, test.old, test.edited, 1))
			if err == nil || !strings.HasPrefix(err.Error(), "own/no-print.txtar:"+test.want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestARuleAppliesOnlyToThePathsThatItNames(t *testing.T) {
	checker, err := withRule(t, "no-print.txtar", "paths: ^app/\nskip_paths: /cli\\.py$\n"+noPrint)
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]int{"app/views.py": 1, "app/cli.py": 0, "scripts/app/views.py": 0} {
		result, err := checker.File(t.Context(), added(t, path, "print(x)\n"))
		if err != nil || len(result.Claims) != want {
			t.Errorf("%s: got %+v, %v", path, result, err)
		}
	}
}

func TestAMisnamedRuleIsRefusedAndNotesAreNot(t *testing.T) {
	for name, refused := range map[string]bool{
		"no-print.scm": true, "No Print.txtar": true, ".hidden.txtar": true, "README.md": false, "Notes.MD": false, "go/.gitkeep": false,
	} {
		if _, err := withRule(t, name, noPrint); (err != nil) != refused {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestALimitLeavesAGap(t *testing.T) {
	const everyPair = `language: python
category: code
severity: minor
message: It is slow. Do not ask.
-- query --
(list (integer) @fault (integer) @other (string))
-- fails --
[1, 2, "a"]
-- passes --
[1]
`
	checker, err := withRule(t, "pairs.txtar", everyPair)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"too many bytes":   strings.Repeat("# "+strings.Repeat("x", 98)+"\n", parse.MaxBytes/100+1),
		"too many matches": "x = [" + strings.Repeat("1, ", 200) + "]\n",
	} {
		result, err := checker.File(t.Context(), added(t, "a.py", text))
		if err != nil || len(result.Coverage) != 1 || result.Coverage[0].Gap.Reason != review.TooLarge {
			t.Errorf("%s: got %+v, %v", name, result, err)
		}
	}
}

func TestAnInterruptedSearchIsNoPass(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	result, err := standard(t).File(ctx, added(t, "a.py", "x = 1\n"))
	if !errors.Is(err, context.Canceled) || len(result.Coverage) != 0 {
		t.Errorf("got %+v, %v", result, err)
	}
}
