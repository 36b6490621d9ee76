package ask_test

import (
	"net/http"
	"strings"
	"testing"

	. "github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/policy"
	"github.com/orangu/orangu/review/run"
)

func wants(kind, name string) Script {
	return Say(`{"walkthrough":[],"look_up":[{"kind":"` + kind + `","name":"` + name + `"}],"findings":[],"verdict":"pass"}`)
}

// withUnchanged is a change to models.py, in a project that has these files too.
func withUnchanged(rules policy.Policy, unchanged map[string]string) run.Job {
	project := checktest.Project{Before: map[string]string{"models.py": "a = 1\n"}, After: map[string]string{"models.py": "a = 1\nemail = 2\n"}}
	for path, text := range unchanged {
		project.Before[path], project.After[path] = text, text
	}
	return run.Job{Change: project.Change(rules.Rules()), Policy: rules}
}

func TestAForgottenMigrationIsFoundByALookUpAndNotKeptPastItsArrival(t *testing.T) {
	rig := newWholeRig(t, func(w http.ResponseWriter, call Call) {
		switch {
		case !strings.Contains(call.Prompt, "Your look-up"):
			wants("paths", "migrations/")(w, call)
		case strings.Contains(call.Prompt, "> migrations/2_email.sql"):
			Say(Pass)(w, call)
		default:
			objectsIn("models.py", 2)(w, call)
		}
	})
	rig.cache = &memoryCache{}
	migrations := map[string]string{"migrations/1_start.sql": "--\n"}
	for range 2 {
		if state := rig.run(withUnchanged(policy.Policy{}, migrations)).State(); state != review.Failed || len(rig.wholePrompts()) != 2 {
			t.Fatalf("got %s after %d requests", state, len(rig.wholePrompts()))
		}
	}
	migrations["migrations/2_email.sql"] = "--\n"
	if state := rig.run(withUnchanged(policy.Policy{}, migrations)).State(); state != review.Passed {
		t.Errorf("with the migration: %s", state)
	}
}

func TestLookUpsEndAndShowNothingThatPolicyIgnores(t *testing.T) {
	glob, err := change.ParseGlob("private/")
	if err != nil {
		t.Fatal(err)
	}
	rules := policy.Policy{Paths: []change.PathRule{{Glob: glob, Ignore: new(true)}}}
	rig := newWholeRig(t, wants("paths", "plan"))
	report := rig.run(withUnchanged(rules, map[string]string{"private/plan.py": "", "plan.py": ""}))
	if report.State() != review.Incomplete {
		t.Errorf("a model that only ever asks has given the state %s", report.State())
	}
	prompts := rig.wholePrompts()
	if last := prompts[len(prompts)-1]; len(prompts) != 3 || !strings.Contains(last, "> plan.py") || strings.Contains(last, "private/") {
		t.Errorf("got %q", prompts)
	}
}
