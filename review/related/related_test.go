package related_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/related"
)

// project holds each file's text after the change. A file with none cannot be read.
type project map[string]string

func (p project) List(context.Context) (entries []graph.Entry, _ error) {
	for path := range p {
		entries = append(entries, graph.Entry{Path: path})
	}
	return entries, nil
}

func (p project) Text(path string) (string, parse.Omission) {
	if p[path] == "" {
		return "", parse.Unreadable
	}
	return p[path], ""
}

// finder is for a change of one file, which had the text before.
func (p project) finder(t *testing.T, path, before string) *related.Finder {
	t.Helper()
	side := change.Side{Path: path, Kind: change.Regular}
	diff, _, err := change.Compare(change.Entry{Old: side, New: side},
		change.Content{Data: []byte(before)}, change.Content{Data: []byte(p[path])})
	if err != nil {
		t.Fatal(err)
	}
	finder, err := related.Open(t.Context(), p, slices.Values([]*change.Diff{diff}), secrets.Masker{}.With("the-runs-own-key"))
	if err != nil {
		t.Fatal(err)
	}
	return finder
}

func wantPieces(t *testing.T, pieces []check.Related, want ...string) {
	t.Helper()
	var got []string
	for _, piece := range pieces {
		got = append(got, fmt.Sprint(piece.Relation, " ", piece.Name, " in ", piece.Path))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

var shop = project{
	"go.mod": "module shop\n",
	"pay/refund.go": "package pay\n\nimport \"shop/money\"\n\n" +
		"func Refund(total int) int {\n\treturn money.Round(total) + money.FeeCents\n}\n",
	"pay/refund_test.go": "package pay\n\nfunc TestRefund(t *testing.T) {\n\tRefund(1)\n}\n",
	"money/money.go": "package money\n\n// FeeCents is never refunded.\nconst FeeCents = 30\n\n" +
		"// Round takes cents.\nfunc Round(cents int) int {\n\treturn cents\n}\n\nfunc Other() {}\n",
	"web/web.go":   "package web\n\nimport \"shop/pay\"\n\nfunc handle() {\n\tpay.Refund(5)\n}\n",
	"web/admin.go": "package web\n\nimport \"shop/pay\"\n\nfunc undo() {\n\tpay.Cancel()\n}\n",
	"far/far.go":   "package far\n\nfunc Unrelated(total int) {}\n",
}

const refundBefore = "package pay\n\nimport \"shop/money\"\n\nfunc Refund(total int) int {\n\treturn total\n}\n\nfunc Cancel() {}\n"

func TestAChangeIsShownWhatItUsesAndWhatUsesIt(t *testing.T) {
	pieces := shop.finder(t, "pay/refund.go", refundBefore).To("pay/refund.go", false)
	wantPieces(t, pieces,
		"uses_removed undo in web/admin.go", "callee Round in money/money.go", "caller handle in web/web.go",
		"test TestRefund in pay/refund_test.go", "definition FeeCents in money/money.go")
	if got := strings.Join(pieces[1].Lines, "\n"); !strings.HasPrefix(got, "// Round takes cents.\nfunc Round(") {
		t.Errorf("the callee is %q", got)
	}
}

func TestManyOtherFilesDoNotCrowdOutTheRelatedOnes(t *testing.T) {
	crowded := maps.Clone(shop)
	for i := range 500 {
		crowded[fmt.Sprintf("a/p%d/p.go", i)] = "package p\n\nfunc Round(total int) int {\n\treturn total\n}\n"
	}
	want := shop.finder(t, "pay/refund.go", refundBefore).To("pay/refund.go", false)
	got := crowded.finder(t, "pay/refund.go", refundBefore).To("pay/refund.go", false)
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestANameThatTheGraphCannotResolveCountsIfItHasOneDefinition(t *testing.T) {
	scripts := project{
		"app.py":   "def run(store):\n    store.expire_after(30)\n    store.close()\n",
		"store.py": "class Store:\n    def expire_after(self, millis):\n        pass\n\n    def close(self):\n        pass\n",
		"file.py":  "class File:\n    def close(self):\n        pass\n",
		"app.js":   "function expire_after(seconds) {}\n",
		// It does not use the function, but shows that there are tests.
		"tests/test_app.py": "def test_start():\n    pass\n",
	}
	pieces := scripts.finder(t, "app.py", "def run(store):\n    pass\n").To("app.py", false)
	if len(pieces) != 2 || pieces[0].Name != "Store.expire_after" {
		t.Fatalf("got %v", pieces)
	}
	wantPieces(t, pieces[1:], "test test_app.py in tests/test_app.py")
}

func TestWhatStillUsesARemovedFieldOrAChangedConstructorIsShown(t *testing.T) {
	const class = "class Reply:\n    def __init__(self%s):\n        self.%s = 0\n"
	scripts := project{
		"reply.py": fmt.Sprintf(class, ", body", "elapsed"),
		"clock.py": "def stop(reply):\n    reply.time_taken = now()\n",
		"send.py":  "from reply import Reply\n\ndef send():\n    return Reply()\n",
	}
	pieces := scripts.finder(t, "reply.py", fmt.Sprintf(class, "", "time_taken")).To("reply.py", false)
	wantPieces(t, pieces, "uses_removed stop in clock.py", "caller send in send.py")
}

func TestOfALongCallerOnlyTheLinesAroundTheUseAreShownAndNoSecret(t *testing.T) {
	filler := strings.Repeat("    step()\n", 100)
	scripts := project{
		"a.py": "def total():\n    return 2\n",
		"b.py": "from a import total\n\ndef report():\n" + filler + "    send(total(), 'the-runs-own-key')\n" + filler,
	}
	pieces := scripts.finder(t, "a.py", "def total():\n    return 1\n").To("a.py", false)
	wantPieces(t, pieces, "caller report in b.py")
	text := strings.Join(pieces[0].Lines, "\n")
	if len(pieces[0].Lines) > 15 || !strings.HasPrefix(text, "def report():\n...") ||
		!strings.Contains(text, "send(total(), '"+secrets.Mask) {
		t.Errorf("got\n%s", text)
	}
}

func TestLookUps(t *testing.T) {
	lookUp := func(in project, kind review.QueryKind, name string) ([]check.Related, error) {
		finder := in.finder(t, "pay/refund.go", refundBefore)
		pieces, _, err := finder.LookUp(t.Context(), review.Query{Kind: kind, Name: name}, "web/web.go")
		return pieces, err
	}
	for query, want := range map[review.Query][]string{
		{Kind: review.QueryDefinition, Name: "far.Unrelated()"}:  {"definition Unrelated in far/far.go"},
		{Kind: review.QueryUses, Name: "Refund"}:                 {"caller handle in web/web.go", "caller TestRefund in pay/refund_test.go"},
		{Kind: review.QueryDefinition, Name: "../../etc/passwd"}: nil,
	} {
		pieces, err := lookUp(shop, query.Kind, query.Name)
		if err != nil {
			t.Fatal(err)
		}
		wantPieces(t, pieces, want...)
	}

	// That a name is nowhere may clear a finding, so it is said only if every file was read.
	damaged := maps.Clone(shop)
	damaged["lost.go"] = ""
	if _, err := lookUp(damaged, review.QueryUses, "Nowhere"); err == nil {
		t.Error("a search that missed a file found that there is no use")
	}
	if _, err := lookUp(shop, review.QueryUses, "Refund.ID"); err == nil {
		t.Error("another name was looked up in place of a short one")
	}
}

func TestALookUpListsTheUsesThatItCannotShow(t *testing.T) {
	scripts := project{
		"a.py":      "def total():\n    return 2\n",
		"b.py":      "# total\n" + strings.Repeat("def f(x):\n    x.total()\n", 3),
		"page.html": "<b>total</b>\n{{ cart.total }}\n",
	}
	finder := scripts.finder(t, "a.py", "def total():\n    return 1\n")
	pieces, _, err := finder.LookUp(t.Context(), review.Query{Kind: review.QueryUses, Name: "total"}, "a.py")
	if want := []string{"b.py: 3, 5, 7", "page.html: 2"}; err != nil || !slices.Equal(pieces[0].Lines, want) {
		t.Errorf("got %v, %v", pieces, err)
	}
	pieces, _, err = finder.LookUp(t.Context(), review.Query{Kind: review.QueryFile, Name: "page.html:2"}, "a.py")
	if err != nil || len(pieces) != 1 || pieces[0].Lines[0] != "{{ cart.total }}" {
		t.Errorf("the template shows as %v, %v", pieces, err)
	}
}
