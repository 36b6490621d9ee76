package agent

// Every change to a file's text goes through rewrite, so that the same size limit, masking and approval apply to all.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode/utf8"

	"github.com/orangu/orangu/cmd/orangu/internal/files"
	"github.com/orangu/orangu/review/change"
)

// editable is a file that may be rewritten.
type editable struct {
	local string
	// was is nil for a file that does not exist.
	was *string
}

func (e editable) content() string {
	if e.was == nil {
		return ""
	}
	return *e.was
}

// open reads a file that is to be rewritten.
func (a *Agent) open(path string) (editable, error) {
	local, err := a.Tree.Changeable(path)
	if err != nil {
		return editable{}, err
	}
	content, err := a.Tree.Read(local)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return editable{local: local}, nil
	case err != nil:
		return editable{}, err
	case !utf8.ValidString(content) || strings.Contains(content, "\x00"):
		return editable{}, errors.New("the file is not UTF-8 text, so an edit could damage it")
	}
	return editable{local, &content}, nil
}

// openAsSeen is open for an edit by the model. It refuses a file that has changed since the model read it.
func (a *Agent) openAsSeen(path string) (editable, error) {
	file, err := a.open(path)
	if seen, known := a.Seen[file.local]; known && file.was != nil && seen != digest(*file.was) {
		return editable{}, fmt.Errorf("%w; read it again", files.ErrChanged)
	}
	return file, err
}

// fileEdit changes one file. Its function gets the text as the model sees it, with the secrets masked.
type fileEdit struct {
	editable
	edit func(masked string) (string, error)
}

// rewrite makes one action that writes all of the files or none. On an error, the action still names the files.
func (a *Agent) rewrite(edits ...fileEdit) (Action, error) {
	var named Action
	for _, edit := range edits {
		named.Reveals = append(named.Reveals, edit.local)
	}
	named.Subject = strings.Join(named.Reveals, ", ")

	action := named
	action.Needs = Editing
	var writes []files.Write
	for _, edit := range edits {
		content, diff, err := a.preview(edit)
		if err != nil && len(edits) > 1 {
			err = fmt.Errorf("%s: %w", edit.local, err)
		}
		if err != nil {
			return named, err
		}
		if len(edits) > 1 {
			// The name is quoted, since one with a line break could otherwise pass for lines of the diff.
			diff = fmt.Sprintf("In %q:\n%s", edit.local, diff)
		}
		action.Diff += diff
		if needs := needsOfEdit(edit.local, edit.content(), content); needs.NeedsPerson() {
			action.Needs = needs
		}
		writes = append(writes, files.Write{Name: edit.local, Was: edit.was, Content: content})
	}
	action.Run = func(context.Context) (string, error) {
		if err := a.Tree.ReplaceAll(writes); err != nil {
			return "", err
		}
		for _, write := range writes {
			a.saw(write.Name, write.Content, write.Was == nil || a.knows(write.Name, *write.Was))
		}
		return "Wrote " + action.Subject + ".", nil
	}
	return action, nil
}

// preview returns a file's content after an edit, with its secrets put back, and the diff with them masked.
func (a *Agent) preview(edit fileEdit) (content, diff string, _ error) {
	masked := a.masks().File(edit.local, edit.content())
	edited, err := edit.edit(masked.Text)
	if err != nil {
		return "", "", err
	}
	content, err = masked.Restore(edited)
	switch {
	case err != nil:
		return "", "", err
	case edit.was != nil && edited == masked.Text:
		return "", "", errors.New("this would change nothing")
	case len(content) > files.MaxBytes:
		return "", "", fmt.Errorf("the file would be over %d MiB", files.MaxBytes>>20)
	}
	return content, change.Unified(masked.Text, edited), nil
}

// rewriteOnceAllowed is rewrite for a tool: it delays any error until the action is approved. An error tells the model
// something about the files, such as whether one contains a text, so it needs the same approval as reading them.
func (a *Agent) rewriteOnceAllowed(edits ...fileEdit) Action {
	action, err := a.rewrite(edits...)
	if err != nil {
		action.Run = func(context.Context) (string, error) { return "", err }
	}
	return action
}
