package change_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/review/change"
)

// statusesOf gives each item as "status path".
func statusesOf(plan []change.Item) (statuses []string) {
	for _, item := range plan {
		statuses = append(statuses, fmt.Sprint(item.Status(), " ", item.Path()))
	}
	return statuses
}

// treatmentOf gives an item's reason to be skipped, or else its categories, with "all" for every one.
func treatmentOf(item change.Item) string {
	if slices.Equal(item.Categories, change.Categories()) {
		return "all" + string(item.Skip)
	}
	return strings.Trim(fmt.Sprint(item.Categories), "[]") + string(item.Skip)
}

// wantTreatments takes the treatment of a new file by its path.
func wantTreatments(tb testing.TB, rules change.Rules, want map[string]string) {
	tb.Helper()
	for path, treatment := range want {
		item := rules.Plan([]change.Entry{added(regular(path))})[0]
		if got := treatmentOf(item); got != treatment || rules.SkipOf(item.New) != item.Skip {
			tb.Errorf("%s gets %q, want %q; SkipOf says %q", path, got, treatment, rules.SkipOf(item.New))
		}
	}
}

func TestGlobs(t *testing.T) {
	for _, test := range []struct {
		pattern, path string
		want          bool
	}{
		{"vendor/", "a/vendor/x/y.go", true}, {"vendor/", "vendor", false}, {"vendor", "vendor", true},
		{"/vendor", "a/vendor/y.go", false}, {"/vendor", "vendor/y.go", true}, {"./vendor/", "vendor/y.go", true},
		{"*.pb.go", "api/v1/a.pb.go", true}, {"*.{c,h}", "a.h", true}, {"test", "testing/a.go", false},
		{"docs/*.md", "docs/a.md", true}, {"docs/*.md", "x/docs/a.md", false}, {"docs/*.md", "docs/x/a.md", false},
		{"src/**/gen", "src/a/b/gen/c.go", true}, {"src/**/gen", "src/gen/c.go", true},
	} {
		if got := glob(t, test.pattern).Match(test.path); got != test.want {
			t.Errorf("%s on %s: got %t", test.pattern, test.path, got)
		}
	}
}

func TestAPatternThatWouldNotDoWhatItSaysIsRefused(t *testing.T) {
	for _, pattern := range []string{"", "/", "!vendor", "[a", "*.{c,h"} {
		if _, err := change.ParseGlob(pattern); err == nil {
			t.Errorf("%q is accepted", pattern)
		}
	}
}

func TestNamesChooseCategories(t *testing.T) {
	wantTreatments(t, change.Rules{}, map[string]string{
		"main.go": "all", "Makefile": "all", "CMakeLists.txt": "all", "package.json": "all", "evil.lock": "all",
		"README.md": "documentation", "go.sum": "lock_file",
	})
}

func TestTheKindOfAFileBeatsItsName(t *testing.T) {
	submodule := change.Side{Path: "lib", Kind: change.Submodule}
	for name, test := range map[string]struct {
		entry           change.Entry
		status, treated string
	}{
		"an executable document":          {added(executable("a.md")), "added", "all"},
		"a link with a lock file's name":  {added(symlink("go.sum")), "added", "all"},
		"a document becomes executable":   {change.Entry{Old: regular("a.md"), New: executable("a.md")}, "whole", "all"},
		"a lock file becomes executable":  {change.Entry{Old: regular("go.sum"), New: executable("go.sum")}, "whole", "all"},
		"a script becomes executable":     {change.Entry{Old: regular("a.sh"), New: executable("a.sh")}, "modified", "all"},
		"a deleted document":              {deleted(regular("a.md")), "deleted", "documentation"},
		"a new submodule":                 {added(submodule), "added", "submodule"},
		"a submodule moves on":            {modified(submodule), "modified", "submodule"},
		"a file gives way to a submodule": {change.Entry{Old: regular("lib"), New: submodule}, "modified", "all"},
	} {
		item := change.Rules{}.Plan([]change.Entry{test.entry})[0]
		if string(item.Status()) != test.status || treatmentOf(item) != test.treated {
			t.Errorf("%s is %s, and gets %q", name, item.Status(), treatmentOf(item))
		}
	}
}

func TestPolicyNarrowsCategoriesAndAPathReplacesThem(t *testing.T) {
	wantTreatments(t, change.Rules{
		Categories: []change.Category{change.Security, change.Code},
		Paths: []change.PathRule{
			{Glob: glob(t, "docs/"), Categories: []change.Category{change.Documentation, change.Memory}},
			{Glob: glob(t, "docs/api/"), Categories: []change.Category{change.Code}},
		},
	}, map[string]string{
		"a.go": "code security", "README.md": "category",
		"docs/a.md": "memory documentation", "docs/api/a.md": "code", "docs/go.sum": "lock_file",
	})
}

func TestTheLastRuleOnIgnoringAPathWins(t *testing.T) {
	wantTreatments(t, change.Rules{
		Generated: map[string]bool{"a.pb.go": true, "ours/a.pb.go": true, "vendor/a.pb.go": true},
		Paths: []change.PathRule{
			{Glob: glob(t, "vendor/"), Ignore: new(true)},
			{Glob: glob(t, "ours/"), Ignore: new(false)},
			{Glob: glob(t, "*.min.js"), Ignore: new(true)},
			{Glob: glob(t, "*.go"), Instructions: "This rule says nothing of ignoring."},
		},
	}, map[string]string{
		"a.pb.go": "generated", "vendor/a.go": "ignored", "vendor/a.pb.go": "ignored", "vendor/go.sum": "ignored",
		"vendor/ours/a.go": "all", "ours/a.pb.go": "all", "ours/go.sum": "all", "ours/a.min.js": "ignored",
	})
}

func TestPolicySaysHowEachSideIsRead(t *testing.T) {
	rules := change.Rules{Paths: []change.PathRule{
		{Glob: glob(t, "*"), Encoding: "gbk"},
		{Glob: glob(t, "jp/"), Encoding: "shift_jis"},
		{Glob: glob(t, "*.svg"), Ignore: new(false)},
	}}
	plan := rules.Plan([]change.Entry{deleted(regular("a.c")), added(regular("jp/a.svg"))})
	wantList(t, "the entries", []change.Entry{plan[0].Entry, plan[1].Entry}, []change.Entry{
		deleted(change.Side{Path: "a.c", Kind: change.Regular, Encoding: "gbk"}),
		added(change.Side{Path: "jp/a.svg", Kind: change.Regular, Encoding: "shift_jis", Wanted: true}),
	})
}

func TestARenameAcrossARuleOfPolicyIsSplit(t *testing.T) {
	for name, rule := range map[string]change.PathRule{
		"ignored":          {Ignore: new(true)},
		"other categories": {Categories: []change.Category{change.Code}},
		"another encoding": {Encoding: "gbk"},
	} {
		rule.Glob = glob(t, "z/")
		plan := change.Rules{Paths: []change.PathRule{rule}}.Plan([]change.Entry{renamed("a.go", "z/a.go"), renamed("z/b.go", "b.go")})
		wantList(t, name, statusesOf(plan), []string{"deleted a.go", "added b.go", "added z/a.go", "deleted z/b.go"})
	}
}

func TestAPlanLosesNoFileAndSaysWhatBecomesOfEach(t *testing.T) {
	paths := rapid.SampledFrom([]string{"a.go", "b.go", "a_test.go", "README.md", "go.sum", "vendor/a.go", "docs/a.md"})
	sides := rapid.Custom(func(t *rapid.T) change.Side {
		kinds := []change.Kind{change.Regular, change.Executable, change.Symlink, change.Submodule}
		return change.Side{Path: paths.Draw(t, "path"), Kind: rapid.SampledFrom(kinds).Draw(t, "kind")}
	})
	entries := rapid.OneOf(rapid.Map(sides, added), rapid.Map(sides, deleted), rapid.Custom(func(t *rapid.T) change.Entry {
		return change.Entry{Old: sides.Draw(t, "old"), New: sides.Draw(t, "new")}
	}))
	pathRules := rapid.SampledFrom([]change.PathRule{
		{Glob: glob(t, "vendor/"), Ignore: new(true)},
		{Glob: glob(t, "*"), Ignore: new(false)},
		{Glob: glob(t, "docs/"), Categories: []change.Category{change.Code}},
		{Glob: glob(t, "*.go"), Categories: []change.Category{}},
	})
	rapid.Check(t, func(t *rapid.T) {
		given := rapid.SliceOf(entries).Draw(t, "entries")
		plan := change.Rules{Paths: rapid.SliceOfN(pathRules, 0, 3).Draw(t, "rules")}.Plan(given)
		planned := map[string]bool{}
		for i, item := range plan {
			if (len(item.Categories) == 0) == (item.Skip == "") {
				t.Fatalf("%+v must have either categories or a reason to be skipped", item)
			}
			if i > 0 && plan[i-1].Path() > item.Path() {
				t.Fatalf("the plan is out of order: %q", statusesOf(plan))
			}
			planned[item.Old.Path], planned[item.New.Path] = true, true
		}
		for _, entry := range given {
			if entry.Old.Exists() && !planned[entry.Old.Path] || entry.New.Exists() && !planned[entry.New.Path] {
				t.Fatalf("%+v is not in the plan %q", entry, statusesOf(plan))
			}
		}
	})
}

func TestOnlyNarrowsAnItemAndLeavesTheOriginal(t *testing.T) {
	plan := change.Rules{}.Plan([]change.Entry{added(regular("a.go")), added(regular("b.md")), added(regular("go.sum"))})
	narrowed := func(wanted ...change.Category) (treatments []string) {
		for _, item := range plan {
			treatments = append(treatments, treatmentOf(item.Only(wanted)))
		}
		return treatments
	}
	wantList(t, "two", narrowed(change.Memory, change.Security), []string{"security memory", "category", "lock_file"})
	wantList(t, "none", narrowed(), []string{"all", "documentation", "lock_file"})
}

func TestInstructionsGoFromTheGeneralToTheSpecific(t *testing.T) {
	rules := change.Rules{
		Instructions: "policy",
		Guides:       map[string]string{".": "top guide", "pay/tax": "tax guide", "shop": "shop guide"},
		Paths: []change.PathRule{
			{Glob: glob(t, "*.go"), Instructions: "for Go"},
			{Glob: glob(t, "pay/"), Ignore: new(false)},
			{Glob: glob(t, "tax/"), Instructions: "for tax"},
		},
	}
	for path, want := range map[string][]string{
		"README.md":       {"top guide", "policy"},
		"pay/tax/eu/a.go": {"top guide", "tax guide", "policy", "for Go", "for tax"},
		"shopping/a.py":   {"top guide", "policy"},
	} {
		wantList(t, path, rules.InstructionsFor(path), want)
	}
}
