package structure

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/graph/flow"
	"github.com/orangu/orangu/graph/parse"
)

// BenchmarkSoundCodeFlows is [BenchmarkSoundCode] for the rules that follow data.
func BenchmarkSoundCodeFlows(b *testing.B) {
	folders := filepath.SplitList(os.Getenv("ORANGU_SOUND_CODE"))
	if len(folders) == 0 {
		b.Skip("set ORANGU_SOUND_CODE to folders of sound code")
	}
	lines, alarms := map[string]int{}, map[string]int{}
	for _, folder := range folders {
		for _, path := range sourcesBelow(b, folder) {
			language := flowLanguage(path, parse.LanguageOf(path))
			if language == nil {
				continue
			}
			found, count := flowsIn(b, language, filepath.Join(folder, path))
			lines[flow.FactsOf(language).Language] += count
			for _, f := range found {
				if f.IsCertain {
					alarms[f.Rule]++
				}
				fmt.Printf("hit\t%s\tblocks=%t\t%s:%d\t%s reaches %s: %.140q\n",
					f.Rule, f.IsCertain, filepath.Join(folder, path), f.Fault.Line, sourceName(f), sinkName(f), f.Fault.Code)
			}
		}
	}
	fmt.Printf("lines\t%v\n", lines)
	for _, rule := range slices.Sorted(maps.Keys(alarms)) {
		language, _, _ := strings.Cut(strings.Replace(rule, "cpp/", "c/", 1), "/")
		rate := float64(alarms[rule]) * linesPerAlarm / float64(lines[language])
		fmt.Printf("rule\t%s\t%d\t%.2f\n", rule, alarms[rule], rate)
		if rate >= 1 {
			b.Errorf("%s blocks, and has %.2f hits in %d lines", rule, rate, linesPerAlarm)
		}
	}
}

func flowsIn(b *testing.B, language *parse.Language, path string) (found []flow.Finding, lines int) {
	b.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	job := fileJob{language: language}
	if template := flow.TemplateOf(path); template != nil {
		job.toCode = template.Code
	}
	code, err := job.open(string(data))
	if err == nil {
		defer code.Close()
		found, err = code.flows(language)
	}
	if err != nil {
		fmt.Printf("gap\t%s\t%v\n", path, err)
	}
	return found, strings.Count(string(data), "\n")
}
