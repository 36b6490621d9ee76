package structure

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/graph/flow"
	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review"
)

// linesPerAlarm is the least sound code that a blocking rule must pass for each false alarm.
const linesPerAlarm = 100_000

// BenchmarkSoundCode runs the rules over every line below the folders in ORANGU_SOUND_CODE, a list like PATH.
// It prints each hit and each rule's rate, and fails if a blocking rule hits too often.
// It takes every hit for a false alarm, so a rate is an upper bound.
func BenchmarkSoundCode(b *testing.B) {
	folders := filepath.SplitList(os.Getenv("ORANGU_SOUND_CODE"))
	if len(folders) == 0 {
		b.Skip("set ORANGU_SOUND_CODE to folders of sound code")
	}
	rules := builtInRules(b)
	count := tally{lines: map[*parse.Language]int{}, hits: map[*rule]int{}}
	for _, folder := range folders {
		for _, path := range sourcesBelow(b, folder) {
			count.add(b, rules, folder, path)
		}
	}
	for _, language := range slices.SortedFunc(maps.Keys(count.lines), byName) {
		fmt.Printf("lines\t%s\t%d\n", language.Name, count.lines[language])
	}
	for _, r := range rules.rules {
		lines := 0
		for _, language := range r.languages {
			lines += count.lines[language]
		}
		if lines == 0 {
			continue
		}
		rate := float64(count.hits[r]) * linesPerAlarm / float64(lines)
		fmt.Printf("rule\t%s\t%s\t%d\t%.2f\n", r.ID, r.Severity, count.hits[r], rate)
		if r.Severity.Compare(review.Major) <= 0 && rate >= 1 {
			b.Errorf("%s blocks, and has %.2f hits in %d lines", r.ID, rate, linesPerAlarm)
		}
	}
}

func byName(a, b *parse.Language) int { return strings.Compare(a.Name, b.Name) }

// notSoundCode matches code that is wrong on purpose, is another project's, or is the output of a build.
var notSoundCode = regexp.MustCompile(`(^|/)(testdata|vendor|node_modules|built|dist|\.git)/|\.min\.js$`)

func sourcesBelow(b *testing.B, folder string) []string {
	b.Helper()
	var paths []string
	err := fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && (parse.LanguageOf(path) != nil || flow.TemplateOf(path) != nil) && !notSoundCode.MatchString(path) {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	return paths
}

type tally struct {
	lines map[*parse.Language]int
	hits  map[*rule]int
}

func (t tally) add(b *testing.B, rules *set, folder, path string) {
	b.Helper()
	fullPath := filepath.Join(folder, path)
	data, err := os.ReadFile(fullPath)
	if err != nil {
		b.Fatal(err)
	}
	text := string(data)
	language := languageOf(path, text)
	programs, err := sets{rules}.programsFor(language)
	if err != nil {
		b.Fatal(err)
	}
	if len(programs) == 0 {
		return
	}
	code, err := open(language, text, testpath.IsTest(path))
	if err != nil {
		fmt.Printf("gap\t%s\t%v\n", fullPath, err)
		return
	}
	defer code.Close()
	hits, err := code.search(b.Context(), programs, code.allText())
	if err != nil {
		fmt.Printf("gap\t%s\t%v\n", fullPath, err)
		return
	}
	if share := 100 * code.work.spent() / code.work.limit; share >= 5 {
		fmt.Printf("work\t%s\t%d%% of the bound\n", fullPath, share)
	}
	t.lines[language] += strings.Count(text, "\n")
	for _, h := range hits {
		if !h.rule.isFor(path) {
			continue
		}
		t.hits[h.rule]++
		line := code.line(h.line)
		shown := strings.TrimSpace(text[line.start:line.end])
		fmt.Printf("hit\t%s\t%s\t%s:%d\t%.140s\n", h.rule.ID, h.rule.Severity, fullPath, h.line, shown)
	}
}
