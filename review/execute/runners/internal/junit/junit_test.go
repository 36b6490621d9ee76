package junit_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/runners/internal/junit"
)

const report = `<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="all">
<testsuite name="cart" file="cart.rb">
<testcase classname="Cart" name="adds" line="3"><system-out>noise</system-out></testcase>
<testcase name="removes"><failure message="short">want ` + "\x1b" + `2</failure><system-out>had 3</system-out></testcase>
<testsuite name="empty">
<testcase name="later" file="other.rb"><skipped/></testcase>
<testcase name="crashes"><error message="boom"/></testcase>
</testsuite>
</testsuite>
</testsuites>
`

func TestReadGivesEachTestHoweverTheReportIsSaved(t *testing.T) {
	outer, inner := []string{"cart"}, []string{"cart", "empty"}
	want := []junit.Test{
		{Suites: outer, Class: "Cart", Name: "adds", File: "cart.rb", Line: 3, State: execute.Passed},
		{Suites: outer, Name: "removes", File: "cart.rb", State: execute.Failed, Output: "want 2\nhad 3"},
		{Suites: inner, Name: "later", File: "other.rb", State: execute.Skipped},
		{Suites: inner, Name: "crashes", File: "cart.rb", State: execute.Failed, Output: "boom"},
	}
	for _, saved := range []string{report, "\ufeff" + report, strings.ReplaceAll(report, "\n", "\r\n"), strings.Replace(report, "UTF-8", "ISO-8859-1", 1)} {
		if got, err := junit.Read([]byte(saved)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestReadRefusesWhatIsNoCompleteReport(t *testing.T) {
	for _, text := range []string{"", "ok", "<html/>", report[:len(report)/2]} {
		if got, err := junit.Read([]byte(text)); err == nil {
			t.Errorf("%q gives %+v", text, got)
		}
	}
}
