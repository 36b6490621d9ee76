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
)

//go:embed prompts
var prompts embed.FS

// prompt gives the text of prompts/NAME.txt.
func prompt(name string) string {
	text, _ := prompts.ReadFile("prompts/" + name + ".txt") // a test sees that each is there
	return strings.TrimSpace(string(text))
}

// promptsDigest changes with any prompt, so that no check is answered from the cache under a prompt that was edited.
var promptsDigest = sync.OnceValue(func() string {
	sum := sha256.New()
	_ = fs.WalkDir(prompts, ".", func(path string, _ fs.DirEntry, _ error) error {
		text, _ := prompts.ReadFile(path) // a folder has none
		fmt.Fprintf(sum, "%q %q", path, text)
		return nil
	})
	return fmt.Sprintf("%x", sum.Sum(nil))
})

func systemPrompt(techniques Techniques) string {
	// Once a small model has begun a list it fills it, so it is made to decide first, and is shown the empty one.
	if techniques.has(Analysis) {
		return prompt("system") + "\n" + prompt("decide-first")
	}
	return prompt("system")
}

func conversation(system, user string) []inference.Message {
	return []inference.Message{{Role: inference.System, Content: system}, {Role: inference.User, Content: user}}
}

// questionFor ends a prompt. All that comes before it is the same for each category.
func questionFor(category change.Category) string {
	return "Category: " + category.Title() + "\n" + prompt("focus/"+string(category))
}

// askForOthers follows the question when the last list of findings was full.
func askForOthers(known []check.Claim, repeated bool) string {
	const messageBytes = 100
	var text strings.Builder
	text.WriteString("\nThese are known already:\n")
	for _, claim := range known {
		fmt.Fprintf(&text, "- line %d: %s\n", claim.Line, safe.Clip(safe.Flat(claim.Message), messageBytes))
	}
	text.WriteString("Report only others, above all grave ones.")
	if repeated {
		text.WriteString(" Your last list only repeated these. If there are no others, list none.")
	}
	return text.String()
}

// reminder follows the question when the last reply was out of form.
func reminder(err error) string {
	return fmt.Sprintf("\nAn earlier reply could not be used: %v. Reply with the JSON object alone.", err)
}

func verifyQuestion(claim check.Claim) string {
	const messageBytes = 400
	message := safe.Clip(safe.Flat(claim.Message), messageBytes)
	return fmt.Sprintf("A reviewer reported this on line %d: %s\n%s", claim.Line, message, prompt("verify"))
}
