package export_test

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/export/document"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/internal/testkit/golden"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// In the sample "model", the first finding under Code has an echo under Security.
const (
	originalMessage = "which allows"
	echoMessage     = "SQL injection: the id"
)

func original(report *review.Report) *review.Finding { return &report.Files[1].Checks[0].Findings[0] }

func sectionOf(report *review.Report, category change.Category) export.Section {
	sections := export.NewOutline(report).Sections
	return sections[slices.IndexFunc(sections, func(s export.Section) bool { return s.Category == category })]
}

// forPeople returns the report as each of the renderers shows it.
func forPeople(t *testing.T, report *review.Report) map[string]string {
	t.Helper()
	pages := export.Pages(report)
	blocks := pages.Front
	for _, section := range pages.Sections {
		blocks = append(blocks, section.Blocks...)
	}
	return map[string]string{
		"by file":     golden.Written(t, func(w io.Writer) error { return export.Terminal(w, report, export.Options{}) }),
		"by category": golden.Written(t, func(w io.Writer) error { return export.ByCategory(w, report, export.Options{}) }),
		"Markdown":    golden.Written(t, func(w io.Writer) error { return export.Markdown(w, report) }),
		"pages":       golden.Written(t, func(w io.Writer) error { return document.WriteText(w, blocks) }),
		"summary":     export.Summary(report, export.SummaryOptions{Limit: 65_000}),
	}
}

func TestAnEchoIsShownOnceWithItsCategories(t *testing.T) {
	report := sample(t, "model")
	for renderer, text := range forPeople(t, report) {
		text, _, _ = strings.Cut(text, "\nFAILED") // below that, what blocks is recalled
		if strings.Count(text, originalMessage) != 1 || strings.Contains(text, echoMessage) {
			t.Errorf("%s does not show the finding once:\n%s", renderer, text)
		}
		if !strings.Contains(text, "also under Security") && !strings.Contains(text, "Code, Security") {
			t.Errorf("%s does not name the echo's category:\n%s", renderer, text)
		}
	}
	security := sectionOf(report, change.Security)
	if security.Blocking != 1 || security.Remark != "Its findings are listed under other categories" {
		t.Errorf("a category whose one finding is an echo looks clean: %+v", security)
	}
}

func TestAnEchoIsShownIfItsOriginalIsMissingOrLessUrgent(t *testing.T) {
	for name, spoil := range map[string]func(*review.File, *review.Finding){
		"gone":      func(_ *review.File, finding *review.Finding) { finding.Fingerprint = "another" },
		"dismissed": func(_ *review.File, finding *review.Finding) { finding.Dismissed = &review.Waiver{By: "maintainer"} },
	} {
		report := sample(t, "model")
		spoil(&report.Files[1], original(report))
		for renderer, text := range forPeople(t, report) {
			if !strings.Contains(text, echoMessage) {
				t.Errorf("with the original %s, %s hides a finding that blocks", name, renderer)
			}
		}
	}
}

func TestAFindingOfAnUnknownCategoryIsNotLost(t *testing.T) {
	report := sample(t, "model")
	report.Files[1].Checks[0].Category = "licensing"
	for renderer, text := range forPeople(t, report) {
		if !strings.Contains(text, originalMessage) {
			t.Errorf("%s loses the finding", renderer)
		}
	}
}

func TestOnlyAFinishedCategoryHasNoIssues(t *testing.T) {
	for _, test := range []struct {
		sample   string
		category change.Category
		want     string
	}{
		{"shard", change.Code, "No issues found"},
		{"shard", change.Memory, "No file was checked in this category"},
		{"hostile", change.Memory, "Incomplete for 1 file"},
		{"model", change.Memory, "Incomplete for 2 files"},
		{"model", change.TestSuite, ""},
		{"person", change.Code, "No comments so far"},
	} {
		if got := sectionOf(sample(t, test.sample), test.category).Remark; got != test.want {
			t.Errorf("%s under %s: got %q, want %q", test.sample, test.category, got, test.want)
		}
	}
}

func TestAChangeOfSkippedFilesIsNotCalledApproved(t *testing.T) {
	report := &review.Report{Files: []review.File{{Path: "go.sum", Skip: change.SkipLockFile}}}
	for name, text := range forPeople(t, report) {
		if !strings.Contains(text, "Nothing was reviewed") || strings.Contains(text, "approves") {
			t.Errorf("%s:\n%s", name, text)
		}
	}
}

func TestOneShardNeverApproves(t *testing.T) {
	report := sample(t, "shard")
	for _, block := range export.Pages(report).Front {
		if banner, ok := block.(document.Banner); ok && banner.Text != "Incomplete" {
			t.Errorf("the banner says %q", banner.Text)
		}
	}
	for renderer, text := range forPeople(t, report) {
		if !strings.Contains(text, "orangu merge gives the verdict") || strings.Contains(text, "approves") {
			t.Errorf("%s gives a verdict:\n%s", renderer, text)
		}
	}
}

// fencedDiff matches a diff in a code fence, in which no forge renders anything.
var fencedDiff = regexp.MustCompile("(?m)^  ```+diff\n(  [-+].*\n)+  ```+$")

func TestHostileTextStaysText(t *testing.T) {
	report := sample(t, "hostile")
	outputs := forPeople(t, report)
	for _, format := range []export.Format{
		export.FormatJSON, export.FormatSARIF, export.FormatCodeQuality, export.FormatJUnit, export.FormatBaseline,
	} {
		outputs[string(format)] = golden.Written(t, func(w io.Writer) error {
			return export.Write(w, report, format, export.Options{})
		})
	}
	for name, text := range outputs {
		for line := range strings.SplitSeq(text, "\n") {
			isCommand := strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[")
			if isCommand || strings.ContainsFunc(line, safe.Hidden) {
				t.Errorf("%s has a live line: %q", name, line)
			}
		}
	}
	for _, name := range []string{"Markdown", "summary"} {
		for _, live := range []string{"<img", "[link](", "@all", "https://example.com", "\n/", "\n# Approved"} {
			if strings.Contains(fencedDiff.ReplaceAllString(outputs[name], ""), live) {
				t.Errorf("%s holds %q", name, live)
			}
		}
	}
}
