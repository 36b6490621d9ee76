package infrastructure_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/rules/infrastructure"
)

// checkNew returns the result on a file that a change adds, or nil if it is not text.
func checkNew(tb testing.TB, file, text string) *check.Result {
	tb.Helper()
	entry := change.Entry{New: change.Side{Path: file, Kind: change.Regular}}
	diff, _, _ := change.Compare(entry, change.Content{}, change.Content{Data: []byte(text)})
	if diff == nil {
		return nil
	}
	result, err := infrastructure.Checker.File(tb.Context(), &check.File{Diff: diff})
	if err != nil {
		tb.Fatal(err)
	}
	return &result
}

// numbered repeats a text, with each # replaced by the number of the repetition.
func numbered(text string, count int) string {
	var all strings.Builder
	for i := range count {
		all.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)))
	}
	return all.String()
}

func TestWhatWouldExhaustAParserIsIncomplete(t *testing.T) {
	var doubling strings.Builder
	doubling.WriteString("a0: &a0 {image: a}\n")
	for i := 1; i < 80; i++ {
		fmt.Fprintf(&doubling, "a%d: &a%d {<<: [*a%d, *a%d]}\n", i, i, i-1, i-1)
	}
	const depth = 20_000
	for file, text := range map[string]string{
		"doubling/compose.yaml": doubling.String() + "services: {web: *a79}\n",
		"cycle/compose.yaml":    "services: &all {<<: *all}\n",
		"brackets.tf":           "a = " + strings.Repeat("(", depth),
		"negations.tf":          "a = " + strings.Repeat("!", depth) + "a",
		"conditions.tf":         "a = " + strings.Repeat("a ? b : ", depth) + "c",
		"splats.tf":             "a = a" + strings.Repeat("[*]", depth),
		"directives.tf":         `a = "` + strings.Repeat("%{if a}", depth) + `"`,
		"heredoc.tf":            "a = <<END\n" + strings.Repeat("a line of a script\n", depth) + "END\n",
		"policy.tf":             "resource \"a\" \"b\" {\npolicy = <<END\n" + strings.Repeat("[", depth) + "\nEND\n}\n",
		"line/Dockerfile":       "FROM a\nRUN " + strings.Repeat("word ", depth) + "\n",
		"Dockerfile":            "FROM a\n" + strings.Repeat("ONBUILD \\\n", depth),
	} {
		result := checkNew(t, file, text)
		if len(result.Coverage) == 0 {
			t.Fatalf("%s: there is no gap", file)
		}
		if reason := result.Coverage[0].Gap.Reason; reason != review.TooLarge {
			t.Errorf("%s: the reason is %q", file, reason)
		}
	}
}

// shapes are files that repeat one part, which contains a fault.
var shapes = []struct{ name, file, head, part, tail string }{
	{"stages", "Dockerfile", "", "FROM a AS s#\nCOPY --from=b# a a\n", ""},
	{"services", "compose.yaml", "x: &x {privileged: true}\nservices:\n", "  s#: {<<: *x, image: a, ports: ['80:80'], depends_on: [t#]}\n", ""},
	{
		"workloads", "all.yaml", "",
		"---\napiVersion: v1\nkind: Pod\nmetadata: {name: a, labels: {a: b#}}\nspec: {containers: [{image: a}]}\n" +
			"---\napiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec: {selector: {a: c}}\n", "",
	},
	{"resources", "main.tf", "", "resource \"aws_db_instance\" \"a#\" { publicly_accessible = true }\n", ""},
	{
		"statements", "main.tf", "resource \"aws_iam_policy\" \"a\" {\npolicy = jsonencode({Statement = [\n",
		"{Action = \"*\", Resource = \"*\"},\n", "]})\n}\n",
	},
	{"columns", "migrations/1.sql", "", "ALTER TABLE a DROP COLUMN b#, ADD COLUMN c# int;\n", ""},
	{"rails", "db/migrate/1.rb", "class A < ActiveRecord::Migration\ndef up\n", "execute <<SQL\nDELETE FROM a#\nSQL\n", "end\nend\n"},
}

// Memory is a proxy for work here, since it does not depend on how busy the machine is. BenchmarkGrowth has the times.
func TestWorkGrowsWithTheFile(t *testing.T) {
	for _, shape := range shapes {
		allocated := func(count int) uint64 {
			text := shape.head + numbered(shape.part, count) + shape.tail
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			result := checkNew(t, shape.file, text)
			runtime.ReadMemStats(&after)
			if len(result.Claims) < count {
				t.Errorf("%s: %d parts give %d claims", shape.name, count, len(result.Claims))
			}
			return after.TotalAlloc - before.TotalAlloc
		}
		small, large := allocated(300), allocated(3000)
		if large > 20*small {
			t.Errorf("%s: ten times the size takes %d times the memory", shape.name, large/small)
		}
	}
}

func BenchmarkGrowth(b *testing.B) {
	for _, shape := range shapes {
		for _, count := range []int{300, 3000} {
			text := shape.head + numbered(shape.part, count) + shape.tail
			b.Run(fmt.Sprintf("%s/%d", shape.name, count), func(b *testing.B) {
				for b.Loop() {
					checkNew(b, shape.file, text)
				}
			})
		}
	}
}

func FuzzClaimsLieInTheFile(f *testing.F) {
	for _, archive := range readArchives(f) {
		for _, file := range archive.Files {
			f.Add(file.Name, string(file.Data))
		}
	}
	f.Fuzz(func(t *testing.T, file, text string) {
		result := checkNew(t, file, text)
		if result == nil {
			return
		}
		for _, claim := range result.Claims {
			if claim.Line < 1 {
				t.Errorf("%s has no line", claim.Rule)
			}
		}
	})
}
