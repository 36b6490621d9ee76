package issue

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
)

func sarifRun(t *testing.T, issues ...Issue) *sarif.Run {
	t.Helper()
	var out bytes.Buffer
	if err := SARIF(&out, Run{Version: "1.2.3"}, issues); err != nil {
		t.Fatal(err)
	}
	var report sarif.Report
	if err := json.Unmarshal(out.Bytes(), &report); err != nil {
		t.Fatal(err)
	}
	return report.Runs[0]
}

func TestSARIFKeepsUntrustedTextInert(t *testing.T) {
	result := sarifRun(t, Issue{Rule: "code", Path: "a b#c.go", Message: "[x](1) {0}\nmore"}).Results[0]
	if got, want := *result.Message.Text, `\[x\](1) {{0}} more`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := *result.Locations[0].PhysicalLocation.ArtifactLocation.URI, "a%20b%23c.go"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCodeScanningIsGivenWhatItWouldShow(t *testing.T) {
	run := sarifRun(t, Issue{Rule: "code", Excuse: "dismissed"}, Issue{Rule: IncompleteRule, Blocks: true}, Issue{Rule: "code"})
	if len(run.Results) != 2 || *run.Results[0].RuleID != IncompleteRule || !*run.Invocations[0].ExecutionSuccessful {
		t.Errorf("%d results, successful: %v", len(run.Results), *run.Invocations[0].ExecutionSuccessful)
	}
	if run := sarifRun(t, slices.Repeat([]Issue{{Rule: "code"}}, maxSARIFResults+1)...); len(run.Results) != maxSARIFResults {
		t.Errorf("%d results, which GitHub refuses", len(run.Results))
	}
}

func TestCodeQualityGivesAnExcusedIssueTheLowestSeverity(t *testing.T) {
	var out bytes.Buffer
	if err := CodeQuality(&out, []Issue{{Severity: Critical, Message: "Leak", Excuse: "dismissed"}}); err != nil {
		t.Fatal(err)
	}
	var entries []qualityEntry
	if err := json.Unmarshal(out.Bytes(), &entries); err != nil {
		t.Fatal(err)
	}
	if entry := entries[0]; entry.Severity != Info || entry.Description != "Leak (dismissed)" {
		t.Errorf("got %+v", entry)
	}
}

func TestFingerprintsTellPartsApart(t *testing.T) {
	if Fingerprint("a b", "c") == Fingerprint("a", "b c") {
		t.Error("two issues share a fingerprint")
	}
}
