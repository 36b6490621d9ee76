package review

import "testing"

func TestARepairOnARulesLineIsShownAsThatFinding(t *testing.T) {
	repair := func(line, endLine int) Finding {
		return Finding{Claim: Claim{Line: line, EndLine: endLine, Severity: Major}, Checker: Repair, Fingerprint: "repair"}
	}
	rule := Finding{Claim: Claim{Line: 3, EndLine: 3, Severity: Major}, Rule: "python/eval", Fingerprint: "rule"}
	file := File{Checks: []Check{{Findings: []Finding{repair(2, 3), repair(4, 4)}}, {Findings: []Finding{rule}}}}
	file.markEchoes()
	repairs := file.Checks[0].Findings
	if repairs[0].Echoes != "rule" || repairs[1].Echoes != "" || file.Checks[1].Findings[0].Echoes != "" {
		t.Errorf("got %+v", file.Checks)
	}
}
