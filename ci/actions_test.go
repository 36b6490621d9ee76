package ci_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orangu/orangu/ci"
	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/internal/testkit/forgetest"
	"github.com/orangu/orangu/review"
)

func annotations(t *testing.T, result forgetest.Review) string {
	t.Helper()
	var out strings.Builder
	ci.Annotate(&out, result.Report(t))
	return out.String()
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// mixed has one of each thing that a step reports on.
var mixed = forgetest.Review{
	Findings: []forgetest.Finding{
		{Path: "advisory.go", Line: 1, Advisory: true},
		{Path: "blocking.go", Line: 2, EndLine: 3},
		{Path: "dismissed.go", Line: 1, Dismissed: true},
	},
	Gaps: map[string]review.Reason{"cut.go": review.Truncated},
}

func TestWhatBlocksOrIsIncompleteIsAnError(t *testing.T) {
	want := []string{
		"::error file=blocking.go,line=2,endLine=3,title=orangu code::Wrong.",
		"::error file=cut.go,line=1,endLine=1,title=orangu incomplete::",
		"::warning file=advisory.go,line=1,",
	}
	got := strings.Split(strings.TrimSpace(annotations(t, mixed)), "\n")
	if len(got) != len(want) {
		t.Fatalf("got %q", got)
	}
	for i := range want {
		if !strings.HasPrefix(got[i], want[i]) {
			t.Errorf("got %q, want %q", got[i], want[i])
		}
	}
}

func TestEachLevelGetsTenAnnotations(t *testing.T) {
	var result forgetest.Review
	for i := range 30 {
		result.Findings = append(result.Findings, forgetest.Finding{Path: "a.go", Line: i + 1, Advisory: i%2 == 0})
	}
	if got := annotations(t, result); strings.Count(got, "::error ") != 10 || strings.Count(got, "::warning ") != 10 {
		t.Errorf("got:\n%s", got)
	}
}

func TestAPathOrAMessageCannotBecomeACommand(t *testing.T) {
	finding := forgetest.Finding{Path: "a,line=9::\n%.go", Line: 1, Message: "One%0A\r\n::stop-commands::two"}
	got := annotations(t, forgetest.Review{Findings: []forgetest.Finding{finding}})
	properties, message, _ := strings.Cut(strings.TrimPrefix(got, "::"), "::")
	if strings.Count(properties, ",") != 3 || !strings.HasSuffix(properties, "title=orangu code") {
		t.Errorf("the path changed the properties: %q", got)
	}
	if strings.Count(got, "\n") != 1 || strings.Contains(got, "\r") || !strings.HasPrefix(message, "One%250A") {
		t.Errorf("the annotation is not one escaped line: %q", got)
	}
}

func TestWriteStepAddsToWhatEarlierStepsWrote(t *testing.T) {
	dir := t.TempDir()
	output, summary := filepath.Join(dir, "output"), filepath.Join(dir, "summary")
	if err := os.WriteFile(output, []byte("earlier=1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	setEnv(t, "GITHUB_OUTPUT="+output, "GITHUB_STEP_SUMMARY="+summary)
	if err := ci.WriteStep(mixed.Report(t), forge.Address{}, 1); err != nil {
		t.Fatal(err)
	}
	// An incomplete check is no blocking finding.
	if got, want := contentOf(t, output), "earlier=1\nstate=failed\nexit-code=1\nblocking=1\n"; got != want {
		t.Errorf("the outputs are %q, want %q", got, want)
	}
	if got := contentOf(t, summary); !strings.Contains(got, "blocking.go") || !strings.Contains(got, "cut.go") {
		t.Errorf("the summary is:\n%s", got)
	}
}

func TestTheOutputsAreWrittenEvenIfTheSummaryCannotBe(t *testing.T) {
	setEnv(t)
	if err := ci.WriteStep(mixed.Report(t), forge.Address{}, 1); err != nil {
		t.Errorf("with nowhere to write: %v", err)
	}
	dir := t.TempDir()
	output := filepath.Join(dir, "output")
	setEnv(t, "GITHUB_OUTPUT="+output, "GITHUB_STEP_SUMMARY="+dir)
	if err := ci.WriteStep(mixed.Report(t), forge.Address{}, 1); err == nil || !strings.Contains(contentOf(t, output), "state=failed") {
		t.Errorf("with a folder for the summary: %v", err)
	}
}
