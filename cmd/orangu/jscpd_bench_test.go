package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/graph/duplicates"
	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/internal/testkit/golden"
)

// cloneSide is one half of a clone in jscpd's report.
type cloneSide struct {
	Name       string
	Start, End int
}

// isMostlyIn reports whether some places hold at least half of its lines between them.
func (s cloneSide) isMostlyIn(places ...duplicates.Function) bool {
	held := 0
	for line := s.Start; line <= s.End; line++ {
		holds := func(f duplicates.Function) bool { return f.Path == s.Name && f.StartLine <= line && line <= f.EndLine }
		if slices.ContainsFunc(places, holds) {
			held++
		}
	}
	return 2*held >= s.End-s.Start+1
}

// BenchmarkClones counts how many of jscpd's clones of ten lines or more orangu reports, in the files that a grammar
// reads. ORANGU_PROJECTS lists folders, and JSCPD names a jscpd 5. A clone is paired if one group holds both of its
// sides, and flagged if each side is in some group.
func BenchmarkClones(b *testing.B) {
	program, projects := os.Getenv("JSCPD"), strings.Fields(os.Getenv("ORANGU_PROJECTS"))
	if program == "" || len(projects) == 0 {
		b.Skip("set JSCPD to a program and ORANGU_PROJECTS to folders")
	}
	for _, project := range projects {
		b.Run(filepath.Base(project), func(b *testing.B) { compareClones(b, program, project) })
	}
}

func compareClones(b *testing.B, program, project string) {
	b.Helper()
	out, home := b.TempDir(), b.TempDir()
	theirs := measure(b, home, program, "--silent", "--reporters", "json", "--output", out, "--ignore", "**/.git/**", project)
	cold := measure(b, home, "orangu", "-C", project, "duplicates", "--all", "--json")
	warm := measure(b, home, "orangu", "-C", project, "duplicates", "--all", "--json")
	b.ReportMetric(cold.wall.Seconds()/theirs.wall.Seconds(), "cold-of-jscpd-time")
	b.ReportMetric(warm.wall.Seconds()/theirs.wall.Seconds(), "warm-of-jscpd-time")

	command := exec.CommandContext(b.Context(), "orangu", "-C", project, "duplicates", "--all", "--json")
	command.Env = append(os.Environ(), "ORANGU_HOME="+home)
	text, err := command.Output()
	if err != nil {
		b.Fatal(err)
	}
	var groups [][]duplicates.Function
	for _, group := range parsed[duplicates.Report](b, string(text)).Groups {
		members := []duplicates.Function{group.Representative}
		for _, other := range group.Copies {
			members = append(members, other.Function)
		}
		groups = append(groups, members)
	}
	type clone struct {
		Lines                 int
		FirstFile, SecondFile cloneSide
	}
	var wanted, paired, flagged float64
	all := slices.Concat(groups...)
	for _, c := range golden.ReadJSON[struct{ Duplicates []clone }](b, filepath.Join(out, "jscpd-report.json")).Duplicates {
		if c.Lines < 10 || parse.LanguageIn(c.FirstFile.Name) == nil || parse.LanguageIn(c.SecondFile.Name) == nil {
			continue
		}
		wanted++
		holdsBoth := func(places []duplicates.Function) bool {
			return c.FirstFile.isMostlyIn(places...) && c.SecondFile.isMostlyIn(places...)
		}
		if slices.ContainsFunc(groups, holdsBoth) {
			paired++
		}
		if holdsBoth(all) {
			flagged++
		} else {
			b.Logf("missed %+v", c)
		}
	}
	b.ReportMetric(wanted, "clones")
	b.ReportMetric(paired/wanted, "paired")
	b.ReportMetric(flagged/wanted, "flagged")
	b.ReportMetric(float64(len(groups)), "groups")
}
