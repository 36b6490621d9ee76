package structure_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check"
)

const searchView = `def search(request):
    name = request.GET["name"]
    sql = "SELECT id FROM users WHERE 1 = 1"
    sql += " AND name = '" + name + "'"
    cursor.execute(sql)
`

func TestAFlowShowsItsPathHoweverTheFileIsSaved(t *testing.T) {
	want := []review.Location{
		{Line: 2, EndLine: 2, Message: "The data comes from here."},
		{Line: 4, EndLine: 4, Message: "It goes through `sql`."},
		{Line: 5, EndLine: 5, Message: "It reaches `cursor.execute` here."},
	}
	for path, text := range map[string]string{
		"views.py": searchView,
		"VIEWS.PY": "\uFEFF" + strings.ReplaceAll(searchView, "\n", "\r\n"),
	} {
		result, err := standard(t).File(t.Context(), added(t, path, text))
		if err != nil || len(result.Claims) != 1 || result.Claims[0].Line != 4 || !slices.Equal(result.Claims[0].Related, want) {
			t.Errorf("%s: %+v, %v", path, result.Claims, err)
		}
	}
}

func TestAFilePastTheFlowAnalysisBoundIsIncomplete(t *testing.T) {
	result, err := standard(t).File(t.Context(), added(t, "a.rb", "a = "+strings.Repeat("b + ", 11_000)+"b\n"))
	if err != nil || len(result.Coverage) != 1 || result.Coverage[0].Gap.Reason != review.TooLarge {
		t.Errorf("got %+v, %v", result.Coverage, err)
	}
}

// Policies, baselines and dismissals name these.
func TestTheReleasedRulesAboutInjectionKeepTheirIDs(t *testing.T) {
	rules := standard(t).Rules
	for id := range strings.FieldsSeq(`
		c/command-injection c/sql-injection cpp/shell-from-string rust/command-injection rust/sql-injection
		go/command-injection go/markup-injection go/path-traversal go/request-forgery go/sql-injection
		java/command-injection java/markup-injection java/path-traversal java/sql-injection java/unsafe-deserialisation
		javascript/code-injection javascript/command-injection javascript/eval javascript/markup-from-variable
		javascript/markup-injection javascript/open-redirect javascript/path-traversal javascript/sql-injection
		javascript/unsanitised-html python/code-injection python/command-injection python/eval python/markup-injection
		python/path-traversal python/pickle-input python/sql-injection python/unsafe-deserialisation`) {
		if !slices.ContainsFunc(rules, func(r check.Rule) bool { return r.ID == id }) {
			t.Errorf("there is no rule %s", id)
		}
	}
}
