package forgetest

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/orangu/orangu/review"
)

// Finding is a finding under Code. Unless its fields say otherwise, it blocks and lies on an added line.
type Finding struct {
	Path                 string
	Line, EndLine        int
	Message, Replacement string
	// Checker is optional. Surroundings, when set, represents the code around the finding, and so changes its id.
	Surroundings string
	Checker      string
	// Confidence is 95 if it is not set.
	Confidence int
	// OldLine is the former number of an unchanged last line.
	OldLine int
	// Advisory makes the finding minor, and OutsideDiff leaves it without an anchor.
	Advisory, Dismissed, OutsideDiff bool
}

// ID returns the finding's id, which depends only on its path, line and Surroundings.
func (f Finding) ID() string { return review.ID(f.fingerprint()) }

func (f Finding) fingerprint() string {
	lasting := fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, f.Path, ":", f.Line)))
	if f.Surroundings == "" {
		return lasting
	}
	return fmt.Sprintf("%.8x%s", sha256.Sum256([]byte(lasting+f.Surroundings)), lasting)
}

func (f Finding) blocks() bool { return !f.Advisory && !f.Dismissed }

func (f Finding) object() object {
	finding := object{
		"line": f.Line, "end_line": cmp.Or(f.EndLine, f.Line), "severity": review.Major,
		"confidence": cmp.Or(f.Confidence, 95), "message": cmp.Or(f.Message, "Wrong."), "replacement": f.Replacement,
		"blocking": f.blocks(), "fingerprint": f.fingerprint(),
	}
	if f.Checker != "" {
		finding["checker"] = f.Checker
	}
	if f.Advisory {
		finding["severity"] = review.Minor
	}
	if f.Dismissed {
		finding["dismissed"] = object{"by": Maintainer, "reason": "On purpose."}
	}
	if !f.OutsideDiff {
		finding["anchor"] = object{"old_line": f.OldLine}
	}
	return finding
}

// Review is something to publish: a review of Head, with one check for each file that it names.
type Review struct {
	Head     string
	Findings []Finding
	// Gaps maps each file whose check did not finish to the reason.
	Gaps map[string]review.Reason
}

// Report reads the review from its JSON form, as `orangu merge` does.
func (r Review) Report(tb testing.TB) *review.Report {
	tb.Helper()
	byPath := map[string][]Finding{}
	for path := range r.Gaps {
		byPath[path] = nil
	}
	for _, finding := range r.Findings {
		byPath[finding.Path] = append(byPath[finding.Path], finding)
	}
	var files []object
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		var findings []object
		for _, finding := range byPath[path] {
			findings = append(findings, finding.object())
		}
		state := stateOf(byPath[path], r.Gaps[path] != "")
		check := object{"category": "code", "state": state, "reason": r.Gaps[path], "findings": findings}
		files = append(files, object{"path": path, "status": "modified", "state": state, "checks": []object{check}})
	}
	data, err := json.Marshal(object{
		"schema_version": review.SchemaVersion,
		"state":          stateOf(r.Findings, len(r.Gaps) > 0),
		"scope":          object{"mode": "branch", "head": r.Head},
		"reviewer":       object{"model": "scripted", "blocks": review.DefaultThreshold()},
		"files":          files,
	})
	if err != nil {
		tb.Fatal(err)
	}
	var report review.Report
	if err := json.Unmarshal(data, &report); err != nil {
		tb.Fatal(err)
	}
	return &report
}

func stateOf(findings []Finding, hasGap bool) review.State {
	switch {
	case slices.ContainsFunc(findings, Finding.blocks):
		return review.Failed
	case hasGap:
		return review.Incomplete
	default:
		return review.Passed
	}
}
