package schemas

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

func TestReportSchemaListsWhatTheCodeCanWrite(t *testing.T) {
	text, err := files.ReadFile("report.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	var schema struct {
		Defs map[string]struct{ Enum []string } `json:"$defs"`
	}
	if err := json.Unmarshal(text, &schema); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"reason": fmt.Sprint(review.Reasons()), "category": fmt.Sprint(append(change.Categories(), change.Overall)), "skip": fmt.Sprint(change.Skips()),
	} {
		if got := fmt.Sprint(schema.Defs[name].Enum); got != want {
			t.Errorf("%s: the schema has %s, the code %s", name, got, want)
		}
	}
}

func TestValidateRefusesAnIncompleteCheckWithNoReason(t *testing.T) {
	const report = `{"schema_version":1,"state":"incomplete","scope":{"mode":"all","base":"","head":"","untracked":[]},
		"files":[{"path":"a","state":"incomplete","checks":[{"category":"code","state":"incomplete","findings":[]%s}]}]}`
	if err := Validate(Report, fmt.Appendf(nil, report, `,"reason":"timeout"`)); err != nil {
		t.Errorf("with a reason: %v", err)
	}
	if Validate(Report, fmt.Appendf(nil, report, "")) == nil {
		t.Error("without a reason: no error")
	}
}
