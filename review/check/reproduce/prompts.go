package reproduce

// This file builds the prompts, and defines the replies.

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"regexp"
	"strings"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/internal/shell"
	"github.com/orangu/orangu/review/check/ask"
)

var (
	//go:embed prompts/writer.txt
	writerPrompt string
	//go:embed prompts/reader.txt
	readerPrompt string

	proposalSchema = inference.SchemaOf[proposal]("reproduction")
	readingSchema  = inference.SchemaOf[reading]("second_reading")
)

func promptsDigest() string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(writerPrompt+readerPrompt)))
}

// proposal is a test with a fix. A model writes the fields in this order.
// Each text has a bound, since a small model otherwise repeats itself up to the token cap.
type proposal struct {
	Plan       string        `json:"plan" jsonschema:"maxLength=500"`
	Queries    []ask.Query   `json:"look_up" jsonschema:"maxItems=3"`
	TestPath   string        `json:"test_path" jsonschema:"maxLength=300"`
	TestSource string        `json:"test_source" jsonschema:"maxLength=1900"`
	Edits      []replacement `json:"edits" jsonschema:"maxItems=6"`
}

// replacement replaces Old, which must occur in the file exactly once, with New. With an empty Old it creates the file.
type replacement struct {
	Path string `json:"path" jsonschema:"maxLength=300"`
	Old  string `json:"old" jsonschema:"maxLength=800"`
	New  string `json:"new" jsonschema:"maxLength=1200"`
}

// reading is the model's reply in the second reading. The reasons come first, so that the model writes them before its
// verdict.
type reading struct {
	Input       string `json:"input" jsonschema:"maxLength=400"`
	Expectation string `json:"expectation" jsonschema:"maxLength=400"`
	Severity    string `json:"severity" jsonschema:"enum=critical,enum=major,enum=minor,enum=info"`
	// Confirmed is a pointer so that a reply which lacks it is read as neither true nor false.
	Confirmed *bool `json:"confirmed"`
}

const (
	// Every request repeats the code, so these limits bound a trial's cost. Less is sent for a small context window.
	writerCodeBytes = 10 << 10
	readerCodeBytes = 7 << 10
	exampleBytes    = 2500
	outputBytes     = 1500
)

// writerText returns the prompt that asks for a test and a fix. What differs between tries comes last, so that a server
// can cache the rest.
func (t *trial) writerText(of example, last attempt) string {
	room := t.model.Room(writerPrompt)
	var text strings.Builder
	text.WriteString(ask.Excerpt(t.File, t.Claim.Line, min(writerCodeBytes, room/2)))
	if of.path != "" {
		fmt.Fprintf(&text, "\nThe tests run with %s. The nearest is %s, which starts:\n", of.runner, safe.Visible(of.path))
		text.WriteString(ask.Quote(safe.Clip(of.text, min(exampleBytes, room/8))))
	}
	text.WriteString(t.claimText() + "\n" + t.lookedUp)
	if t.lookUpRounds == maxLookUpRounds {
		text.WriteString("No more look-ups can be made.\n")
	}
	if last.evidence.State != "" {
		text.WriteString("Your last attempt was not accepted.\n" + last.text() + "Write the entire test and fix again.\n")
	}
	return text.String()
}

// readerText returns the prompt for the second reading. It omits the plan that came with the test, so that the test is
// judged on its own.
func (t *trial) readerText(passed attempt) string {
	code := ask.Excerpt(t.File, t.Claim.Line, min(readerCodeBytes, t.model.Room(readerPrompt)/2))
	return code + t.lookedUp + t.intentText() + t.claimText() + passed.text() + baseSentences[passed.evidence.OnBase]
}

func (t *trial) secondLookText(best attempt) string {
	return ask.Excerpt(t.File, t.Claim.Line, min(readerCodeBytes, t.model.Room(readerPrompt)/2)) + best.text() + "\n"
}

// intentText quotes the author's title and description, so that the second reading can tell a fault from an intended change.
func (t *trial) intentText() string {
	const intentBytes = 1000
	said := strings.TrimSpace(t.File.Intent.Title + "\n" + t.File.Intent.Description)
	if said == "" {
		return ""
	}
	return "\nThe author says:\n" + ask.Quote(safe.Clip(said, intentBytes))
}

func (t *trial) claimText() string {
	const messageBytes = 1000
	return fmt.Sprintf("\nThe suspected defect, at line %d:\n%s", t.Claim.Line, ask.Quote(safe.Clip(t.Claim.Message, messageBytes)))
}

// volatile matches the addresses, times and counters that differ from run to run. Without them, the same test gives the same prompt.
var volatile = regexp.MustCompile(`\b0x[0-9a-f]{5,}\??|\(\d+(?:\.\d+)?m?s\)|\bgoroutine \d+|\d{4}[-/]\d\d[-/]\d\d(?: -)?[ T]\d\d:\d\d:\d\d\S*`)

// text formats an attempt for a prompt.
func (a attempt) text() string {
	var text strings.Builder
	if a.proposal.TestSource != "" {
		fmt.Fprintf(&text, "The test, %s:\n%s", safe.Visible(a.proposal.TestPath), ask.Quote(safe.Clip(a.proposal.TestSource, maxTestBytes)))
	}
	for _, edit := range a.proposal.Edits {
		fmt.Fprintf(&text, "The fix replaces in %s:\n%swith:\n%s", safe.Visible(edit.Path), ask.Quote(edit.Old), ask.Quote(edit.New))
	}
	if a.evidence.Detail != "" {
		fmt.Fprintf(&text, "The result: %s\n", safe.Visible(a.evidence.Detail))
	}
	if a.evidence.Output != "" {
		text.WriteString("The test's output:\n" + ask.Quote(shell.PlainExcerpt(volatile.ReplaceAllString(a.evidence.Output, "…"), outputBytes)))
	}
	return text.String()
}
