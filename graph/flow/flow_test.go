package flow_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/graph/flow"
	"github.com/orangu/orangu/graph/parse"
)

func codeOf(name, text string) (*parse.Language, string) {
	if template := flow.TemplateOf(name); template != nil {
		return template.Language, template.Code(text)
	}
	return parse.LanguageOf(name), text
}

func analyse(tb testing.TB, name, text string) ([]flow.Finding, error) {
	tb.Helper()
	language, text := codeOf(name, text)
	tree, omitted := language.Syntax(text)
	if omitted != "" {
		tb.Fatalf("%s was not parsed: %s", name, omitted)
	}
	// Code that does not parse would pass whatever the analysis does.
	if tree.HasError() {
		tb.Fatalf("%s has a syntax error:\n%s", name, text)
	}
	return flow.Analyse(language, tree)
}

// wanted matches the comment that marks a line of an example.
var wanted = regexp.MustCompile(`(?:blocks|advises) [a-z]+(?:-[a-z]+)*`)

// TestExamples reads source files from archives. A line with a fault has a comment such as "blocks sql-injection" or
// "advises eval". Every other line must pass.
func TestExamples(t *testing.T) {
	for _, file := range examples(t) {
		t.Run(file.Name, func(t *testing.T) { checkExample(t, file.Name, string(file.Data)) })
	}
}

func checkExample(t *testing.T, name, text string) {
	t.Helper()
	found, err := analyse(t, name, text)
	if err != nil {
		t.Fatal(err)
	}
	got := map[int][]string{}
	for _, f := range found {
		_, rule, _ := strings.Cut(f.Rule, "/")
		effect := "advises "
		if f.IsCertain {
			effect = "blocks "
		}
		got[f.Fault.Line] = append(got[f.Fault.Line], effect+rule)
	}
	for i, line := range strings.Split(text, "\n") {
		if want := wanted.FindAllString(line, -1); !slices.Equal(got[i+1], want) {
			t.Errorf("line %d: got %q: %s", i+1, got[i+1], strings.TrimSpace(line))
		}
	}
}

func TestEveryRuleHasAnExampleAndAdvice(t *testing.T) {
	shown := map[string]bool{}
	for _, file := range examples(t) {
		found, _ := analyse(t, file.Name, string(file.Data))
		for _, f := range found {
			shown[f.Rule] = true
		}
	}
	missing := map[string]bool{}
	for _, language := range parse.Languages() {
		facts := flow.FactsOf(language)
		if facts == nil {
			continue
		}
		for _, rule := range facts.Rules() {
			if !shown[rule.ID] || facts.Advice[rule.Weakness] == "" {
				missing[rule.ID] = true
			}
		}
	}
	if len(missing) > 0 {
		t.Errorf("no example or no advice: %v", slices.Sorted(maps.Keys(missing)))
	}
}

func TestAFindingShowsThePathFromItsSourceToItsSink(t *testing.T) {
	found, err := analyse(t, "a.py", `
def run(sql):
    cursor.execute(sql)

def search(request):
    name = request.GET["name"]
    sql = "SELECT id FROM users WHERE 1 = 1"
    sql += " AND name = '" + name + "'"
    run(sql)
`)
	if err != nil || len(found) != 1 {
		t.Fatalf("found %+v, %v", found, err)
	}
	f := found[0]
	var through []int
	for _, step := range f.Through {
		through = append(through, step.Line)
	}
	got := fmt.Sprintf("%s@%d %v fault@%d %s@%d", f.Source.Code, f.Source.Line, through, f.Fault.Line, f.Sink.Name, f.Sink.Line)
	if want := `request.GET["name"]@6 [6 8 9] fault@8 cursor.execute@3`; got != want || f.Origin != flow.Request {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestATemplateKeepsEachPieceOfCodeOnItsLine(t *testing.T) {
	for name, text := range map[string]string{
		"a.html.erb":  "<p>\n<%# one\ntwo %>\n<% if a\n%><%== b %>\n<% end -%>\n<%= last %>",
		"A.Blade.php": "<p>\n{{-- one\ntwo --}}\n@php\n$a = 1; @endphp {!! $b !!}\n@{!! $c !!}\n{!! $last !!}",
	} {
		lines := strings.Split(flow.TemplateOf(name).Code(text), "\n")
		if len(lines) != 8 || !strings.Contains(lines[4], "b") || !strings.Contains(lines[6], "last") {
			t.Errorf("%s: %q", name, lines)
		}
	}
}

func TestAnUnclosedTagEndsATemplate(t *testing.T) {
	code := flow.TemplateOf("a.blade.php").Code("{!! $seen !!}" + strings.Repeat("{{-- {!! $a !!}\n", 50_000))
	if !strings.Contains(code, "$seen") || strings.Contains(code, "$a") {
		t.Errorf("got %.80q", code)
	}
}

func TestASinksNameContainsNoMarkup(t *testing.T) {
	found, err := analyse(t, "a.js", "o['a` [b](c) `']('SELECT id FROM t WHERE a = ' + req.query.a)")
	if err != nil || len(found) != 1 || found[0].Sink.Name != "" {
		t.Errorf("found %+v, %v", found, err)
	}
}
