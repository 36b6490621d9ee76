package ask

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/tuning"
)

//go:embed prompts
var prompts embed.FS

// prompt returns the text of prompts/NAME.txt.
func prompt(name string) string {
	text, _ := prompts.ReadFile("prompts/" + name + ".txt") // a test checks that every prompt exists
	return strings.TrimSpace(string(text))
}

// promptsDigest changes with any prompt, so that no check is answered from the cache under a prompt that was edited.
var promptsDigest = sync.OnceValue(func() string {
	sum := sha256.New()
	_ = fs.WalkDir(prompts, ".", func(path string, _ fs.DirEntry, _ error) error {
		text, _ := prompts.ReadFile(path) // a folder reads as empty
		fmt.Fprintf(sum, "%q %q", path, text)
		return nil
	})
	return fmt.Sprintf("%x", sum.Sum(nil))
})

func systemPrompt(techniques tuning.Techniques) string {
	text := prompt("system") + "\n" + prompt("findings")
	// A small model that has begun a list of findings tends to fill it. So this prompt makes it decide first whether
	// there is a mistake, and shows an example with an empty list.
	if techniques.Has(tuning.Analysis) {
		text += "\n" + prompt("decide-first")
	}
	return text
}

func conversation(system, user string) []inference.Message {
	return []inference.Message{{Role: inference.System, Content: system}, {Role: inference.User, Content: user}}
}

// questionFor returns the end of a prompt about a file. Everything before it is the same for each category.
func questionFor(categories []change.Category) string {
	if len(categories) == 1 {
		return fmt.Sprintf("Category: %s\nLook only for %s.", categories[0].Title(), focusOf(categories[0]))
	}
	lines := []string{"Look for each of these, and give each finding its category:"}
	for _, category := range categories {
		lines = append(lines, fmt.Sprintf("- %s: %s", category, focusOf(category)))
	}
	return strings.Join(lines, "\n")
}

func focusOf(category change.Category) string { return prompt("focus/" + string(category)) }

func crossFileQuestion(categories []change.Category) string {
	names := make([]string, len(categories))
	for i, category := range categories {
		names[i] = string(category)
	}
	return "Review the change as a whole. Report only under these categories: " + strings.Join(names, ", ") + "."
}

// placeOf describes a claim's line, and its file if the claim has a path.
func placeOf(claim check.Claim) string {
	if claim.Path == "" {
		return fmt.Sprint("line ", claim.Line)
	}
	return fmt.Sprintf("line %d of %s", claim.Line, safe.Flat(claim.Path))
}

// askForOthers returns the text to append to the question when the last list of findings was full.
func askForOthers(known []check.Claim, repeated bool) string {
	const messageBytes = 100
	var text strings.Builder
	text.WriteString("\nThese are known already:\n")
	for _, claim := range known {
		fmt.Fprintf(&text, "- %s: %s\n", placeOf(claim), safe.Clip(safe.Flat(claim.Message), messageBytes))
	}
	text.WriteString("Report only others, above all grave ones.")
	if repeated {
		text.WriteString(" Your last list only repeated these. If there are no others, list none.")
	}
	return text.String()
}

// reminder returns the text to append to the question when the last reply was malformed.
func reminder(err error) string {
	return fmt.Sprintf("\nAn earlier reply could not be used: %v. Reply with the JSON object alone.", err)
}

func verifyQuestion(claim check.Claim, mayLookUp bool) string {
	const messageBytes = 1000
	message := safe.Clip(safe.Flat(claim.Message), messageBytes)
	text := fmt.Sprintf("A reviewer reported this on %s: %s\n%s", placeOf(claim), message, prompt("verify"))
	if mayLookUp {
		text += "\n" + prompt("look-up")
	}
	return text
}
