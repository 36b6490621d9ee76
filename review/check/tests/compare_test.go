package tests

import (
	"testing"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/execute"
)

func unchanged(path string) testFile { return testFile{path: path} }

func TestAnOldFailureInARenamedFileIsNotNew(t *testing.T) {
	fails := execute.Results{Cases: []execute.Case{{Name: "total", State: execute.Failed}}}
	units := []execute.Unit{"new_test.py", "old_test.py"}
	head := execute.Outcome{"new_test.py": fails}
	found := compare(runs{units: units, askedOfBase: units, head: head, again: head, base: execute.Outcome{"old_test.py": fails}}, unchanged)
	if len(found.newFailing) > 0 || len(found.alreadyFailing) != 1 {
		t.Errorf("got %+v", found)
	}
}

func TestANamesakeDoesNotHideAStoppedTest(t *testing.T) {
	works := func(class string) execute.Case {
		return execute.Case{Name: class + ".works", Declared: "works", State: execute.Passed, Place: review.Location{Path: class + ".java"}}
	}
	units := []execute.Unit{"."}
	found := compare(runs{
		units: units, askedOfBase: units,
		head: execute.Outcome{".": {Cases: []execute.Case{works("B")}}},
		base: execute.Outcome{".": {Cases: []execute.Case{works("A"), works("B")}}},
	}, unchanged)
	if len(found.stopped) != 1 || found.stopped[0].Name != "A.works" {
		t.Errorf("got %+v", found.stopped)
	}
}
