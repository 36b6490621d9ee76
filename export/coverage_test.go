package export_test

import (
	"io"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/internal/testkit/golden"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

func written(t *testing.T, report *review.Report, format export.Format) string {
	t.Helper()
	return golden.Written(t, func(w io.Writer) error { return export.Write(w, report, format, export.Options{}) })
}

// passedInPart is a review that has passed, with a small model and no rule for its language.
func passedInPart(t *testing.T) *review.Report {
	t.Helper()
	report := sample(t, "partial")
	report.Files, report.ChangeChecks, report.Unavailable = report.Files[1:4], nil, nil
	return report
}

func TestEveryFormatForPeopleSaysWhatWasNotExamined(t *testing.T) {
	report := passedInPart(t)
	for renderer, text := range forPeople(t, report) {
		text = strings.Join(strings.Fields(text), " ")
		_, afterVerdict, _ := strings.Cut(text, "orangu approves this patch, as far as it could examine it")
		for _, want := range []string{
			"Not examined: Documentation in every file; Memory, Performance and Test Suite in 2 of 3 files; Code in 1 of 3 files.",
			"Security was checked for secrets only in every file.", "--endpoint", "caught 17% of the bugs", "under 1% of the sound changes",
		} {
			if !strings.Contains(afterVerdict, want) {
				t.Errorf("%s lacks %q after its verdict:\n%s", renderer, want, text)
			}
		}
		if strings.Contains(text, "No issues found") {
			t.Errorf("%s calls a category clean that was not examined in full:\n%s", renderer, text)
		}
	}
}

func TestOnlyAFullCheckIsDrawnAsATick(t *testing.T) {
	report := passedInPart(t)
	_, table, _ := strings.Cut(forPeople(t, report)["summary"], "| File |")
	for renderer, text := range map[string]string{"summary": table, "pages": forPeople(t, report)["pages"]} {
		if ticks := strings.Count(text, "✓"); ticks != 1 {
			t.Errorf("%s has %d ticks, and only one file's code was examined:\n%s", renderer, ticks, text)
		}
	}
	junit := written(t, report, export.FormatJUnit)
	if !strings.Contains(junit, `tests="14" failures="0" errors="0" skipped="10"`) || strings.Count(junit, "security (secrets only)") != 3 {
		t.Errorf("got %s", junit)
	}
	if !strings.Contains(written(t, report, export.FormatSARIF), "Not examined: ") {
		t.Error("the SARIF log looks clean")
	}
}

func TestACategoryThatOnlyRulesExaminedSaysSo(t *testing.T) {
	report := passedInPart(t)
	report.Files = report.Files[1:2]
	report.Files[0].Checks[1].ExaminedBy, report.Files[0].Checks[1].Only = []string{"secrets", "structure"}, nil
	if code, security := sectionOf(report, change.Code).Remark, sectionOf(report, change.Security).Remark; code != "No issues found" ||
		!strings.Contains(security, "rules") {
		t.Errorf("got %q and %q", code, security)
	}
}

func TestEveryFormatShowsWhatAFindingBringsAlong(t *testing.T) {
	report := sample(t, "partial")
	all := forPeople(t, report)
	for _, format := range []export.Format{export.FormatJSON, export.FormatSARIF, export.FormatCodeQuality, export.FormatJUnit} {
		all[string(format)] = written(t, report, format)
	}
	for name, text := range all {
		for _, want := range []string{
			"now needs a discount", "defined here", "total(items, 0)", "Prices are in cents",
			"passes on the base", "rake test", "1 failure", "This may be a secret",
		} {
			if !strings.Contains(text, want) {
				t.Errorf("%s lacks %q", name, want)
			}
		}
		for line := range strings.Lines(text) {
			if start := strings.TrimSpace(line); strings.HasPrefix(start, "/") || strings.HasPrefix(start, "::") || strings.Contains(line, "\x1b") {
				t.Errorf("%s has a line that a forge, a runner or a terminal would act on: %q", name, line)
			}
		}
	}
}

func TestSARIFWithRelatedPlacesAndAFixIsValid(t *testing.T) {
	log, err := sarif.FromString(written(t, sample(t, "partial"), export.FormatSARIF))
	if err != nil {
		t.Fatal(err)
	}
	if err := log.Validate(); err != nil {
		t.Error(err)
	}
	result := log.Runs[0].Results[0]
	if len(result.RelatedLocations) != 2 || len(result.Fixes) != 1 || len(result.Fixes[0].ArtifactChanges) != 2 {
		t.Errorf("got %+v", result)
	}
}
