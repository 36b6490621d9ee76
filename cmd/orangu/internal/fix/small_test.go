package fix

import (
	"cmp"
	"errors"
	"strings"
	"testing"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/desk"
)

// findingAt is a finding on the first line of a text that contains "bad".
func findingAt(path, text, message string) export.Located {
	before, _, _ := strings.Cut(text, "bad")
	line := strings.Count(before, "\n") + 1
	return export.Located{File: &review.File{Path: path}, Finding: review.Finding{
		Claim:  review.Claim{Line: line, EndLine: line, Message: message},
		Source: &review.Excerpt{StartLine: 1, Lines: change.LinesOf(text)},
	}}
}

func fixerOf(text string) *desk.Fixer {
	return desk.NewFixer(review.File{Digest: change.DigestOf(change.LinesOf(text))}, text)
}

func TestOnlyTheFixIsTakenFromAReply(t *testing.T) {
	const (
		script = "import { a } from \"x\";\n\nclass C {\n  f() {\n    first();\n    bad();\n    last();\n  }\n}\n"
		golang = "package p\n\nfunc f() {\n\tbad()\n}\n"
	)
	with := func(text, old, fresh string) string { return strings.Replace(text, old, fresh, 1) }
	fixed := with(script, "bad", "good")
	for name, test := range map[string]struct {
		path, text, message, code, want string
		err                             error
	}{
		"the line alone":      {code: "good();", want: fixed},
		"a fragment":          {code: "f() {\n  first();\n  good();\n  last();\n}", want: fixed},
		"all of it":           {code: fixed, want: fixed},
		"a dropped neighbour": {code: with(fixed, "    last();\n", ""), err: errDeletes},
		"an added line":       {code: "bad();\nreturn;", want: with(script, "bad();", "bad();\n    return;")},
		"an unused import":    {code: "import z from \"z\";\n\ngood();", want: fixed},
		"a wider import":      {code: "import { a, bad } from \"x\";", want: with(script, "{ a }", "{ a, bad }")},
		"a further import":    {code: "import { bad } from \"y\";", want: with(script, "\n", "\nimport { bad } from \"y\";\n")},
		"no change":           {code: script, err: errUnchanged},
		"only a comment":      {code: "// It is fixed.\nbad();", err: errUnchanged},
		"another line":        {code: with(script, "last", "other"), err: errUnchanged},
		"a deletion":          {code: "first();\nlast();", err: errDeletes},
		"commented out":       {code: "// bad();", err: errDeletes},
		"a wanted deletion":   {message: "It is unreachable.", code: "first();\nlast();", want: with(script, "    bad();\n", "")},
		"more than the wanted deletion": {
			text: "first();\nbad();\ncheck();\nnext();\nlast();\n", message: "It is unreachable.", code: "first();\nnext();\nlast();", err: errDeletes,
		},
		"broken syntax":                    {code: "good(;", err: errSyntax},
		"its neighbours too":               {code: with(with(fixed, "first", "one"), "last", "two"), err: errRewrites},
		"an open bracket, with no grammar": {path: "a.txt", code: "good(", err: errSyntax},
		"a first import": {
			path: "a.go", text: golang, code: "import (\n\t\"fmt\"\n\t\"os\"\n)\n\nos.Exit(1)",
			want: "package p\n\nimport (\n\t\"os\"\n)\n\nfunc f() {\n\tos.Exit(1)\n}\n",
		},
		"the heading, and an edited neighbour": {
			path: "a.py", text: "def f():\n    a = args['a']\n    bad(a)\n", code: "def f():\n    a = args.get('a')\n    good(a)",
			want: "def f():\n    a = args.get('a')\n    good(a)\n",
		},
		"below a docstring": {
			path: "a.py", text: "\"\"\"One.\n\nTwo.\n\"\"\"\ndef f():\n    bad()\n", code: "import os\nos.abort()",
			want: "\"\"\"One.\n\nTwo.\n\"\"\"\n\nimport os\n\ndef f():\n    os.abort()\n",
		},
		"CRLF, a mark and no last line break": {
			path: "a.py", text: "\uFEFFif a:\r\n    bad()", code: "one()\ntwo()", want: "\uFEFFif a:\r\n    one()\r\n    two()",
		},
	} {
		t.Run(name, func(t *testing.T) {
			text := cmp.Or(test.text, script)
			found := findingAt(cmp.Or(test.path, "a.js"), text, test.message)
			part, _ := passageOf(found, fixerOf(text), text, text)
			got, err := applyReply(text, found, part, "```js\n"+test.code+"\n```")
			if got != test.want || !errors.Is(err, test.err) {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
}

func TestAPassageIsTheWidestShortBlockWhereverItHasMoved(t *testing.T) {
	long := "class C\n{\n" + strings.Repeat("    int a;\n", maxPassageLines)
	text := "using X;\n" + long + "    void F()\n    {\n        bad();\n    }\n}\n"
	found := findingAt("a.cs", text, "")
	moved, edited := "using Y;\n"+text, strings.ReplaceAll(text, "bad", "good")
	part, err := passageOf(found, fixerOf(text), moved, moved)
	if want := "using Y;\nusing X;\n\nvoid F()\n{\n    bad();\n}"; err != nil || part.shown() != want {
		t.Errorf("got %q", part.shown())
	}
	if _, err := passageOf(found, fixerOf(text), edited, edited); !errors.Is(err, errLineGone) {
		t.Error("a line that is gone was found")
	}
}

func TestAnUndefinedNameIsToldFromAMisspeltOne(t *testing.T) {
	part := passage{lines: []string{"total = useState(baskets)"}}
	for message, want := range map[string][2]string{
		"Undefined name `totl`.":              {"totl", "total"},
		"Undefined name `baksets`.":           {"baksets", "baskets"},
		"Cannot find name 'useEffect'.":       {"useEffect", ""},
		`The project has no class App\Log.`:   {"Log", ""},
		"undefined: strings":                  {"strings", ""},
		"The class Optional is not imported.": {"Optional", ""},
		"It is wrong.":                        {},
	} {
		name := missingName(message)
		if got := [2]string{name, similarName(name, part)}; got != want {
			t.Errorf("%s: got %q", message, got)
		}
	}
}

func TestASmallModelIsNotToldWhatAnAttackerCouldDo(t *testing.T) {
	found := findingAt("a.rb", "bad", "`a` reaches `b`, where it can set any field, such as a role. Name the fields.")
	if got := messageOf(found); got != "`a` reaches `b`. Name the fields." {
		t.Errorf("got %q", got)
	}
}
