package agent

// These edits are started by orangu's own code, outside any turn.

import (
	"context"
	"maps"
	"slices"

	"github.com/orangu/orangu/inference"
)

// Patch rewrites each file with its function, without a model. The function gets the text with its secrets masked, or
// "" if the file does not exist. Nothing is written unless every function succeeds and the edits are approved.
func (a *Agent) Patch(ctx context.Context, patches map[string]func(text string) (string, error)) error {
	var edits []fileEdit
	for _, path := range slices.Sorted(maps.Keys(patches)) {
		file, err := a.open(path)
		if err != nil {
			return err
		}
		edits = append(edits, fileEdit{file, patches[path]})
	}
	return a.write(ctx, "apply_fix", edits...)
}

// Ask sends one request to the model, outside the conversation, and returns the complete reply.
type Ask func(inference.Request) (string, error)

// Revision returns a file's new text, and may ask the model for it. The secrets in both texts are masked.
type Revision func(text string, ask Ask) (string, error)

// Revise is Patch for one file whose new text comes from the model. A private file needs approval before it is sent.
func (a *Agent) Revise(ctx context.Context, path string, revise Revision) error {
	file, err := a.open(path)
	if err != nil {
		return err
	}
	if err := a.permitAction(ctx, "show_file", Action{Subject: file.local, Reveals: []string{file.local}}); err != nil {
		return err
	}
	ask := func(request inference.Request) (string, error) {
		reply, err := a.ask(ctx, request, func(inference.Reply) {})
		return reply.Content, err
	}
	return a.write(ctx, "modify_file", fileEdit{file, func(text string) (string, error) { return revise(text, ask) }})
}

// write makes edits once they are approved, and shows them under a tool's name.
func (a *Agent) write(ctx context.Context, tool string, edits ...fileEdit) error {
	action, err := a.rewrite(edits...)
	if err != nil {
		return err
	}
	if err := a.permitAction(ctx, tool, action); err != nil {
		return err
	}
	result, err := action.Run(ctx)
	if err != nil {
		return err
	}
	a.Front.Show(ToolRow{Tool: tool, Subject: action.Subject, Diff: action.Diff, Result: result, Outcome: Succeeded})
	return nil
}
