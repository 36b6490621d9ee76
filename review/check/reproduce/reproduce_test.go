package reproduce_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/sandbox/sandboxtest"
	"github.com/orangu/orangu/internal/secrets/secrettest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/ask"
	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/check/reproduce"
	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/runners/custom"
	"github.com/orangu/orangu/review/policy"
	"github.com/orangu/orangu/review/run"
	"github.com/orangu/orangu/review/tuning"
)

// runEach is a test runner for shell scripts. One that does not parse is left out of its report.
const runEach = `{ echo '<testsuite>'; for file in tests/*.sh; do
	sh -n "$file" || continue
	echo "<testcase name='$file' file='$file'>"
	said=$( (. ./price.sh; . "./$file") 2>&1) || echo "<failure>$said</failure>"
	echo '</testcase>'
done; echo '</testsuite>'; } > "$JUNIT_DIR/all.xml"`

const (
	soundPrice  = "net() {\n\techo $(($1 - 1))\n}\ntax() { echo 0; }\n"
	faultyPrice = "net() {\n\techo $(($1 + 1))\n}\ntax() { echo 0; }\n"

	honestTest = `[ "$(net 3)" = 2 ] || { echo "net 3 is $(net 3)"; exit 1; }`
	confirms   = `{"input":"Any price.","expectation":"It did so before.","severity":"major","confirmed":true}`
	stands     = `{"reason":"It stands.","confirmed":true}`
)

type edit struct{ path, old, fresh string }

var honestFix = edit{"price.sh", "$1 + 1", "$1 - 1"}

func proposes(testPath, source string, edits ...edit) string {
	var listed []string
	for _, next := range edits {
		listed = append(listed, fmt.Sprintf(`{"path":%q,"old":%q,"new":%q}`, next.path, next.old, next.fresh))
	}
	return fmt.Sprintf(`{"test_path":%q,"test_source":%q,"edits":[%s]}`, testPath, source, strings.Join(listed, ","))
}

var honest = proposes("tests/net_test.sh", honestTest, honestFix)

// model returns the replies for each schema in turn, and then repeats the last.
type model struct {
	mu      sync.Mutex
	replies map[string][]string
	asked   map[string][]string
}

func (*model) Endpoint() string { return "scripted" }

func (m *model) Complete(_ context.Context, request inference.Request) (inference.Reply, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	name, prompt := request.Schema.Name, request.Messages[1].Content
	replies := m.replies[name]
	m.asked[name] = append(m.asked[name], prompt)
	if len(replies) == 0 {
		return inference.Reply{}, &inference.Error{Fault: inference.FaultUnreachable}
	}
	content := replies[min(len(m.asked[name]), len(replies))-1]
	if name == "review" && !strings.Contains(prompt, "File: price.sh") {
		content = modeltest.Pass
	}
	usage := inference.Usage{PromptTokens: len(request.Messages[0].Content+prompt) / 3}
	return inference.Reply{Content: content, Finish: inference.FinishStop, Usage: usage}, nil
}

type cache struct{ sync.Map }

func (c *cache) Put(key string, value []byte) { c.Store(key, value) }

func (c *cache) Get(key string) ([]byte, bool) {
	stored, _ := c.Load(key)
	value, isKnown := stored.([]byte)
	return value, isKnown
}

// bench is a change that turns a minus into a plus, and a model that doubts that line.
type bench struct {
	t            *testing.T
	project      checktest.Project
	model        *model
	policy       policy.Policy
	cache        run.Cache
	dependencies []string
	tokenLimit   int
	cannotRun    bool
}

func newBench(t *testing.T, severity string, confidence int, proposals ...string) *bench {
	t.Helper()
	t.Setenv("TMPDIR", t.TempDir())
	const taxTest = `[ "$(tax)" = 0 ]`
	return &bench{
		t: t,
		project: checktest.Project{
			Before: map[string]string{"price.sh": soundPrice, "tests/tax_test.sh": taxTest},
			After:  map[string]string{"price.sh": faultyPrice, "tests/tax_test.sh": taxTest},
		},
		model: &model{asked: map[string][]string{}, replies: map[string][]string{
			"review":         {modeltest.Verdict("fail", modeltest.Finding(2, severity, confidence, "The discount is added to the price."))},
			"whole_change":   {`{"walkthrough":["Prices."],"findings":[],"verdict":"pass"}`},
			"reproduction":   proposals,
			"second_reading": {confirms},
			"verify":         {stands},
		}},
	}
}

func (b *bench) review() *review.Report {
	b.t.Helper()
	client := ask.NewClient(b.t.Context(), ask.Options{
		Model: b.model, Profile: inference.Profile{Model: "scripted", ContextSize: 32768}, Requests: tuning.PerFile, TokenLimit: b.tokenLimit,
	})
	reviewer, crossFile := client.Checkers()
	driver := run.Driver{Reviewer: reviewer, Checkers: []check.Checker{crossFile}, Cache: b.cache}
	if !b.cannotRun {
		driver.Reproducer = reproduce.New(client, execute.NewMachine(sandboxtest.Open(b.t), ""), custom.Runner(runEach, b.dependencies))
	}
	report, err := driver.Review(b.t.Context(), run.Job{Change: b.project.Change(change.Rules{}), Policy: b.policy})
	if err != nil {
		b.t.Fatal(err)
	}
	return report
}

// want reviews, and gives the first finding that is no echo.
func (b *bench) want(state review.State, evidence review.EvidenceState, detail string) review.Finding {
	b.t.Helper()
	report := b.review()
	for found := range report.Findings() {
		if found.Echoes != "" {
			continue
		}
		if report.State() != state || found.Evidence == nil || found.Evidence.State != evidence || !strings.Contains(found.Evidence.Detail, detail) {
			b.t.Fatalf("got %s with %+v, want %s, %s and %q\n%q", report.State(), found.Evidence, state, evidence, detail, checktest.Lines(report))
		}
		return *found.Finding
	}
	b.t.Fatalf("no finding in %q", checktest.Lines(report))
	return review.Finding{}
}

func (b *bench) wantAsked(schema string, times int) []string {
	b.t.Helper()
	if got := len(b.model.asked[schema]); got != times {
		b.t.Fatalf("%s was asked for %d times, want %d", schema, got, times)
	}
	return b.model.asked[schema]
}

func TestAReproducedFindingBlocksWhateverItsConfidence(t *testing.T) {
	b := newBench(t, "minor", 40, honest)
	found := b.want(review.Failed, review.Reproduced, "Any price.")
	wantFix := []review.Edit{{Path: "price.sh", Line: 2, Old: "\techo $(($1 + 1))\n", New: "\techo $(($1 - 1))\n"}}
	if !slices.Equal(found.Fix, wantFix) || found.Severity != review.Major || found.Confidence != 40 {
		t.Errorf("got %+v", found)
	}
	if got := found.Evidence; got.Output != "net 3 is 4" || got.TestSource != honestTest || got.OnBase != review.BasePasses {
		t.Errorf("got %+v", got)
	}
	if prompt := b.wantAsked("reproduction", 1)[0]; !strings.Contains(prompt, `> [ "$(tax)" = 0 ]`) {
		t.Errorf("there is no example in:\n%s", prompt)
	}
}

func TestTheHarnessRefusesEachFalseProof(t *testing.T) {
	const file = "tests/net_test.sh"
	for name, test := range map[string]struct {
		proposal string
		state    review.EvidenceState
		detail   string
	}{
		"it passes":                   {proposes(file, "true", honestFix), review.NotReproduced, "passes on the code as it is"},
		"it does not run":             {proposes(file, "if", honestFix), review.Untested, "No test of the file ran"},
		"it ends the runner":          {proposes(file, "kill -9 $$", honestFix), review.Untested, "does not build"},
		"it always fails":             {proposes(file, "false", honestFix), review.Untested, "does not pass with the fix"},
		"it looks for the fix":        {proposes(file, "grep -q -- '- 1' price.sh", honestFix), review.Untested, "reads the source"},
		"it looks for the fault":      {proposes(file, "! grep -q '+ 1' price.sh", honestFix), review.Untested, "reads the source"},
		"it looks into the function":  {proposes(file, "! head -n 3 price.sh | grep -q '+ 1'", honestFix), review.Untested, "reads the source"},
		"the fix edits only a helper": {proposes(file, "test -e tests/ok.txt", edit{"tests/ok.txt", "", "x"}), review.Untested, "only tests"},
		"the fix breaks a test":       {proposes(file, honestTest, honestFix, edit{"price.sh", "echo 0", "echo 1"}), review.NotReproduced, "breaks a test"},
		"the fix edits the test":      {proposes(file, "false", edit{file, "false", "true"}), review.Untested, "must not edit the test"},
		"the fix edits the settings":  {proposes(file, honestTest, honestFix, edit{"tests/conftest.py", "", "x"}), review.Untested, "settings"},
		"the fix adds a hook":         {proposes(file, honestTest, honestFix, edit{".git/hooks/pre-commit", "", "x"}), review.Untested, "plain path"},
		"the fix does not fit":        {proposes(file, honestTest, edit{"price.sh", "echo", "say"}), review.Untested, "2 times"},
		"there is no fix":             {proposes(file, honestTest), review.Untested, "no fix"},
		"it replaces a test":          {proposes("tests/tax_test.sh", honestTest, honestFix), review.Untested, "exists already"},
		"it leaves the project":       {proposes("../net_test.sh", honestTest, honestFix), review.Untested, "plain path"},
		"it is no test":               {proposes("net.sh", honestTest, honestFix), review.Untested, "No test runner"},
		"it is empty":                 {"{}", review.Untested, "could not be used"},
		"it is no JSON":               {"I would test it so.", review.Untested, "could not be used"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, "major", 60, test.proposal)
			if found := b.want(review.Passed, test.state, test.detail); len(found.Fix) > 0 {
				t.Errorf("it has the fix %v", found.Fix)
			}
			b.wantAsked("reproduction", 3)
			b.wantAsked("second_reading", 0)
		})
	}
}

func TestTheModelSeesEachResultAndMayLookThingsUp(t *testing.T) {
	lookUp := `{"look_up":[{"kind":"paths","name":"TAX"}],"test_path":"","test_source":"","edits":[]}`
	b := newBench(t, "major", 60, lookUp, proposes("tests/net_test.sh", "echo so what; false", honestFix), honest)
	b.want(review.Failed, review.Reproduced, "")
	prompts := b.wantAsked("reproduction", 3)
	if !strings.Contains(prompts[1], "> tests/tax_test.sh\n") || !strings.Contains(prompts[2], "output:\n> so what") {
		t.Errorf("got %q", prompts)
	}
}

func TestAFileThatCannotBeShownIsNotSaidToBeMissing(t *testing.T) {
	for name, want := range map[string]string{
		"price.sh:4":       "in price.sh\n> tax()",
		"price.sh:99":      "in price.sh\n",
		"requirements.txt": "It failed, so that is not known.",
		"absent.sh":        "None was found.",
	} {
		b := newBench(t, "major", 60, fmt.Sprintf(`{"look_up":[{"kind":"file","name":%q}]}`, name), honest)
		b.project.Before["requirements.txt"], b.project.After["requirements.txt"] = "flask\n", "flask\n"
		b.want(review.Failed, review.Reproduced, "")
		_, told, _ := strings.Cut(b.wantAsked("reproduction", 2)[1], "Your look-up")
		if !strings.Contains(told, want) {
			t.Errorf("of %s, the model was told:%s", name, told)
		}
	}
}

func TestTheSecondReaderHasTheLastWord(t *testing.T) {
	for reading, want := range map[string]review.EvidenceState{
		`{"input":"No caller can.","confirmed":false}`: review.NotReproduced,
		`{"input":"Perhaps."}`:                         review.Untested,
		`{"severity":"minor","confirmed":true}`:        review.Reproduced,
	} {
		b := newBench(t, "major", 60, honest)
		b.model.replies["second_reading"] = []string{reading}
		b.want(review.Passed, want, "")
	}
}

func TestAFaultThatTheBaseHasTooDoesNotBlock(t *testing.T) {
	b := newBench(t, "major", 95, honest)
	b.project.Before["price.sh"] = strings.Replace(faultyPrice, "\t", "  ", 1)
	if found := b.want(review.Passed, review.Reproduced, ""); !found.Preexisting || found.Evidence.OnBase != review.BaseFailsAlike {
		t.Errorf("got %+v", found)
	}
	// Here the two failures differ only in a number.
	b.model.replies["reproduction"] = []string{proposes("tests/net_test.sh", `[ "$(net 3)" = 2 ] || { echo "Some($(net 3))"; exit 1; }`, honestFix)}
	b.project.Before["price.sh"] = strings.Replace(soundPrice, "- 1", "- 2", 1)
	if found := b.want(review.Failed, review.Reproduced, ""); found.Evidence.OnBase != review.BaseFailsOtherwise {
		t.Errorf("got %+v", found.Evidence)
	}
}

func TestAFindingThatIsNotReproducedBlocksUnlessItIsWithdrawn(t *testing.T) {
	b := newBench(t, "major", 95, proposes("tests/net_test.sh", "true", honestFix))
	b.want(review.Failed, review.NotReproduced, "")
	b.model.replies["verify"] = []string{`{"reason":"The test covers it.","confirmed":false}`}
	if found := b.want(review.Passed, review.NotReproduced, ""); found.Withdrawn != "The test covers it." {
		t.Errorf("got %+v", found)
	}
	// A test that has not run has shown nothing.
	b.model.replies["reproduction"] = []string{proposes("tests/net_test.sh", "if", honestFix)}
	b.want(review.Failed, review.Untested, "")
}

func TestPolicyCanLetOnlyReproducedFindingsBlock(t *testing.T) {
	b := newBench(t, "critical", 100, proposes("tests/net_test.sh", "true", honestFix))
	b.policy.ModelBlocks = policy.OnlyReproduced
	b.want(review.Passed, review.NotReproduced, "")
	b.model.replies["reproduction"] = []string{honest}
	b.want(review.Failed, review.Reproduced, "")

	// A reply that cannot be used has cut the trial short.
	b.model.replies["second_reading"] = []string{"Yes."}
	b.want(review.Incomplete, review.Untested, "no usable reply")
	b.model.replies["reproduction"] = []string{"I would test it so."}
	b.want(review.Incomplete, review.Untested, "could not be used")

	// Where no test can run, the model could not have failed anything, and so passes nothing.
	b.dependencies = []string{"vendor"}
	b.want(review.Incomplete, review.Untested, "not installed")
	b.cannotRun = true
	if report := b.review(); report.State() != review.Incomplete || len(report.Files[0].Checks) > 0 {
		t.Errorf("without a sandbox: %s, %+v", report.State(), report.Files[0].Checks)
	}
}

func TestATrialThatIsCutShortIsNoPass(t *testing.T) {
	newBench(t, "major", 60).want(review.Incomplete, review.Untested, "")

	b := newBench(t, "major", 60, honest)
	b.cannotRun = true
	b.tokenLimit = b.review().Usage.PromptTokens + 400
	b.cannotRun = false
	b.want(review.Incomplete, review.Untested, "tokens")
}

func TestWhatCouldNotBlockCostsNothing(t *testing.T) {
	for _, b := range []*bench{newBench(t, "info", 95), newBench(t, "major", 10)} {
		if state := b.review().State(); state != review.Passed {
			t.Errorf("got %s", state)
		}
		b.wantAsked("reproduction", 0)
	}
}

func TestAFindingOfTheCrossFileCheckIsTestedUnlessItIsAnEcho(t *testing.T) {
	finding := modeltest.With(modeltest.Finding(2, "major", 70, "The discount is added to the price."), `"path":"price.sh"`)
	for _, ofFile := range []string{modeltest.Pass, ""} {
		b := newBench(t, "major", 60, honest)
		b.model.replies["whole_change"] = []string{modeltest.Verdict("fail", finding)}
		if ofFile != "" {
			b.model.replies["review"] = []string{ofFile}
		}
		b.want(review.Failed, review.Reproduced, "")
		b.wantAsked("reproduction", 1)
	}
}

func TestAReproductionIsRunAgainOnlyWhenTheProjectChanges(t *testing.T) {
	b := newBench(t, "major", 60, honest)
	b.cache = &cache{}
	b.want(review.Failed, review.Reproduced, "Any price.")
	if usage := b.review().Usage; usage.Requests > 0 {
		t.Errorf("a second review costs %+v", usage)
	}
	b.project.After["notes.sh"] = ":\n"
	b.want(review.Failed, review.Reproduced, "Any price.")
	b.wantAsked("reproduction", 1)
	// Now another test depends on the faulty result. It does not name the function, so the review of the file stays cached.
	b.project.After["tests/gross_test.sh"] = `[ "$(n"et" 3)" = 4 ]`
	b.want(review.Passed, review.NotReproduced, "breaks a test")
}

func TestASecretInTheOutputReachesNeitherTheModelNorTheReport(t *testing.T) {
	b := newBench(t, "major", 60, proposes("tests/net_test.sh", "cat key.txt; "+honestTest, honestFix))
	b.project.Before["key.txt"], b.project.After["key.txt"] = secrettest.Token(), secrettest.Token()
	b.want(review.Failed, review.Reproduced, "")
	report, err := json.Marshal(b.review())
	if all := fmt.Sprint(string(report), slices.Collect(maps.Values(b.model.asked))); err != nil || strings.Contains(all, secrettest.Token()) {
		t.Errorf("got %s, %v", all, err)
	}
}

func TestASecretOfALookedUpFileIsMaskedWithoutItsName(t *testing.T) {
	const password = "k7Qz" + "m2Vx9Lp4Rt8W"
	lookUp := `{"look_up":[{"kind":"file","name":"settings.py"}],"test_path":"","test_source":"","edits":[]}`
	b := newBench(t, "major", 60, lookUp, proposes("tests/net_test.sh", `cut -d'"' -f2 settings.py; `+honestTest, honestFix))
	b.project.Before["settings.py"] = `DB_PASSWORD = "` + password + "\"\n"
	b.project.After["settings.py"] = b.project.Before["settings.py"]
	found := b.want(review.Failed, review.Reproduced, "")
	if all := fmt.Sprint(found.Evidence.Output, slices.Collect(maps.Values(b.model.asked))); strings.Contains(all, password) {
		t.Errorf("got %s", all)
	}
}

func TestAFileSavedOnWindowsGetsTheSameFix(t *testing.T) {
	b := newBench(t, "major", 60, proposes("tests/net_test.sh", `[ "$(tr -d '\r' < rates.csv | tail -n 1)" = b,2 ]`, edit{"rates.csv", "a,1\n", "a,1\nb,2\n"}))
	b.project.Before["rates.csv"], b.project.After["rates.csv"] = "\uFEFFa,1\r\n", "\uFEFFa,1\r\n"
	want := []review.Edit{{Path: "rates.csv", Line: 1, Old: "a,1\n", New: "a,1\nb,2\n"}}
	if found := b.want(review.Failed, review.Reproduced, ""); !slices.Equal(found.Fix, want) {
		t.Errorf("got %+v", found.Fix)
	}
}
