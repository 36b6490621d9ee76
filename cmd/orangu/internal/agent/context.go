package agent

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"runtime"
	"strings"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/internal/shell"
	"github.com/orangu/orangu/review/change"
)

const (
	maxResultBytes = 30_000
	assumedWindow  = 32_000

	// bytesPerToken is deliberately low, so that a text's token count is overestimated.
	bytesPerToken = 3

	summaryRequest = "Summarise the conversation above for the assistant who carries it on: what the user wants, " +
		"what was learned, which files were changed, and what is left to do. Be brief."
)

// role is the start of the system prompt. It is a format string, whose argument is the name of the operating system.
//
//go:embed role.txt
var role string

var reference = regexp.MustCompile(`(?:^|\s)@(?:"([^"]+)"|(\S*[^\s.,;:!?)]))`)

func (a *Agent) instructions() string {
	var text strings.Builder
	fmt.Fprintf(&text, strings.TrimSpace(role), runtime.GOOS)
	guide, err := a.Tree.Read("AGENTS.md")
	switch {
	case err == nil:
		text.WriteString("\n\nThe project's AGENTS.md says:\n" + a.excerpt(a.masks().Text(change.Decode([]byte(guide)))))
	case !errors.Is(err, fs.ErrNotExist):
		a.Front.Show(Notice("AGENTS.md is left out: " + err.Error()))
	}
	text.WriteString(a.masks().Text(a.Orientation.render(a.resultLimit() / 4)))
	text.WriteString("\n\nSkills, which use_skill opens:")
	for _, skill := range a.Skills {
		fmt.Fprintf(&text, "\n- %s: %s", skill.Name, safe.Clip(skill.Description, 300))
	}
	return text.String()
}

// attachments returns the contents of the files that a prompt names with @. An @word that names no file is ignored.
func (a *Agent) attachments(ctx context.Context, prompt string) string {
	var text strings.Builder
	for _, match := range reference.FindAllStringSubmatch(prompt, 20) {
		path := match[1] + match[2]
		// Ask for approval, since the user may not have typed this prompt. A prompt for a fix quotes a finding, which
		// injected text may have made name a private file.
		action, _ := a.showFile(showArguments{Path: path})
		if a.permitAction(ctx, "show_file", action) != nil {
			continue
		}
		if shown, err := action.Run(ctx); err == nil {
			fmt.Fprintf(&text, "\n\n<file path=%q>\n%s</file>", path, a.excerpt(shown))
		}
	}
	return text.String()
}

// resultLimit is the most bytes that one tool result may take: about a quarter of the context window.
func (a *Agent) resultLimit() int { return min(maxResultBytes, cmp.Or(a.Window, assumedWindow)*3/4) }

// excerpt masks a text's secrets, and shortens it for the model. It allows a little more than resultLimit, so that a
// result which a tool has already cut to the limit keeps its closing note.
func (a *Agent) excerpt(text string) string {
	return excerpt(a.masks().Prompt(text), a.resultLimit()+200)
}

func excerpt(text string, limit int) string {
	kept := shell.Excerpt{Limit: limit}
	fmt.Fprint(&kept, text)
	return strings.ToValidUTF8(kept.String(), "\uFFFD")
}

// crowded reports whether a request may leave too little of the context window for its reply. It errs towards true.
func (a *Agent) crowded(request inference.Request) bool {
	size := len(asText(request.Messages))
	for _, tool := range request.Tools {
		size += (len(tool.Description) + len(tool.Parameters)) * 3 / 4
	}
	return a.Window > 0 && size/bytesPerToken > a.Window*85/100
}

func asText(messages []inference.Message) string {
	var text strings.Builder
	for _, message := range messages {
		fmt.Fprintf(&text, "%s: %s\n", message.Role, message.Content)
		for _, call := range message.Calls {
			fmt.Fprintf(&text, "(calls %s %s)\n", call.Name, call.Arguments)
		}
	}
	return text.String()
}

// Compact replaces the messages with the model's summary of them. If that fails, they stay as they are.
func (a *Agent) Compact(ctx context.Context) error {
	if len(a.Messages) == 0 {
		return errors.New("there is nothing to compact")
	}
	a.Front.Show(Notice("Compacting the conversation…"))
	history := excerpt(asText(a.Messages), 2*cmp.Or(a.Window, assumedWindow))
	message := inference.Message{Role: inference.User, Content: history + "\n" + summaryRequest}
	reply, err := a.ask(ctx, inference.Request{Messages: []inference.Message{message}}, func(inference.Reply) {})
	if err != nil || strings.TrimSpace(reply.Content) == "" {
		return cmp.Or(err, ErrEmpty)
	}
	summary := "A summary of the conversation so far:\n" + reply.Content
	// In the middle of a turn, repeat the user's request verbatim, since the summary may have distorted it.
	if last := a.Messages[len(a.Messages)-1]; last.Role != inference.Assistant && a.prompt != "" {
		summary += "\n\nGo on with this request:\n" + a.prompt
	}
	a.Earlier = append(a.Earlier, a.Messages...)
	a.Messages = []inference.Message{{Role: inference.User, Content: summary}}
	a.ContextUsed = reply.Usage.CompletionTokens
	a.Save()
	return nil
}
