package agent

import (
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/review"
)

// ConversationVersion is the format of a stored Conversation.
const ConversationVersion = 1

const failurePrefix = "Error: "

// Conversation is the stored state of a session at the prompt.
type Conversation struct {
	Version   int       `json:"version"`
	ID        string    `json:"id"`
	Workspace string    `json:"workspace"`
	Branch    string    `json:"branch,omitempty"`
	Started   time.Time `json:"started"`
	Updated   time.Time `json:"updated"`
	Theme     string    `json:"theme,omitempty"`
	// Inputs are the lines that were entered.
	Inputs []string `json:"inputs"`
	// Messages are what the model is sent, and Earlier those that a summary has replaced.
	Messages []inference.Message `json:"messages"`
	Earlier  []inference.Message `json:"earlier,omitempty"`
	Tasks    []Task              `json:"tasks,omitempty"`
	// Seen has the digest of each file as the model last read or wrote it.
	Seen map[string]string `json:"seen,omitempty"`
	// Whole marks the files in Seen of which the model has seen every line.
	Whole       map[string]bool `json:"whole,omitempty"`
	Usage       review.Usage    `json:"usage"`
	Dollars     float64         `json:"dollars,omitempty"`
	ContextUsed int             `json:"context_used,omitempty"`

	// memory is never stored, since it contains the values of secrets.
	memory *secrets.Memory
}

// Task is a line of the model's checklist.
type Task struct {
	Text   string     `json:"text"`
	Status TaskStatus `json:"status" jsonschema:"enum=pending,enum=in_progress,enum=done"`
}

// TaskStatus is how far a task has come.
type TaskStatus string

// The statuses of a task.
const (
	TaskPending TaskStatus = "pending"
	TaskActive  TaskStatus = "in_progress"
	TaskDone    TaskStatus = "done"
)

var taskMarks = map[TaskStatus]string{TaskPending: "□ ", TaskActive: "◧ ", TaskDone: "■ "}

func (t Task) String() string { return taskMarks[t.Status] + t.Text }

// NewConversation starts a conversation in a workspace.
func NewConversation(workspace string) *Conversation {
	return &Conversation{
		Version:   ConversationVersion,
		ID:        strings.ToLower(rand.Text()[:12]),
		Workspace: workspace,
		Started:   time.Now().UTC(),
	}
}

// add appends messages. It merges two user messages in a row, since some chat templates require alternating roles.
func (c *Conversation) add(messages ...inference.Message) {
	last := len(c.Messages) - 1
	if last >= 0 && c.Messages[last].Role == inference.User && messages[0].Role == inference.User {
		c.Messages[last].Content += "\n\n" + messages[0].Content
		messages = messages[1:]
	}
	c.Messages = append(c.Messages, messages...)
}

// masked returns a copy with all secrets masked.
func (c *Conversation) masked(keys []string) *Conversation {
	masker := c.masks(keys)
	masked := *c
	masked.Inputs = slices.Clone(c.Inputs)
	for i, input := range c.Inputs {
		masked.Inputs[i] = masker.Text(input)
	}
	masked.Tasks = slices.Clone(c.Tasks)
	for i, task := range c.Tasks {
		masked.Tasks[i].Text = masker.Text(task.Text)
	}
	masked.Messages = inference.MapTexts(c.Messages, masker.Prompt)
	masked.Earlier = inference.MapTexts(c.Earlier, masker.Prompt)
	return &masked
}

// Replay returns the events that show the conversation again.
func (c *Conversation) Replay() (events []Event) {
	calls := map[string]inference.ToolCall{}
	for _, message := range slices.Concat(c.Earlier, c.Messages) {
		switch message.Role {
		case inference.User:
			typed, _, _ := strings.Cut(message.Content, "\n\n<file path=")
			events = append(events, Heard(typed))
		case inference.ToolRole:
			call, outcome := calls[message.CallID], Succeeded
			if strings.HasPrefix(message.Content, failurePrefix) {
				outcome = Failed
			}
			row := ToolRow{Tool: call.Name, Subject: call.Arguments, Result: message.Content, Outcome: outcome}
			events = append(events, row)
		default:
			events = append(events, Speaking{Reply: inference.Reply{Content: message.Content}, Ended: true})
			for _, call := range message.Calls {
				calls[call.ID] = call
			}
		}
	}
	return events
}
