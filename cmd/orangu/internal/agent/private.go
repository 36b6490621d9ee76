package agent

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// permitAction is permit for an action. An action that would reveal a private file always needs a person's approval.
func (a *Agent) permitAction(ctx context.Context, tool string, action Action) error {
	request := Request{Tool: tool, Subject: action.Subject, Diff: action.Diff, Needs: action.Needs}
	for _, path := range action.Reveals {
		if request.Needs.NeedsPerson() {
			break
		}
		private, err := a.holdsPrivate(ctx, path)
		if err != nil {
			return err
		}
		if private {
			request.Needs = Disclosing
		}
	}
	return a.permit(ctx, request)
}

func isIgnoreFile(path string) bool { return strings.EqualFold(filepath.Base(path), ".gitignore") }

// needsOfEdit requires a person's approval for an edit that may make git ignore fewer files, since the model could then
// read those files without asking.
func needsOfEdit(path, before, after string) Need {
	if !isIgnoreFile(path) {
		return Editing
	}
	added, onlyAdds := strings.CutPrefix(after, strings.TrimRight(before, "\r\n"))
	joinsLastLine := before != "" && strings.TrimLeft(added, "\r\n") == added
	if !onlyAdds || joinsLastLine || strings.Contains(added, "!") {
		return Disclosing
	}
	return Editing
}

// holdsPrivate reports whether there is a file at or below a path that may not be read without asking. A file is no
// longer private once the model has read or written its present content.
func (a *Agent) holdsPrivate(ctx context.Context, path string) (bool, error) {
	local, err := a.Tree.Locate(path)
	if err != nil {
		return false, nil //nolint:nilerr // it cannot be read at all, and the action will say why
	}
	shareable, err := a.Files(ctx)
	if err != nil {
		return false, err
	}
	private := false
	// A path that does not exist contains no private file, so the walk's error is ignored.
	_ = filepath.WalkDir(filepath.Join(a.Tree.Dir, local), func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return nil //nolint:nilerr // nor can the model read it
		}
		name, _ = filepath.Rel(a.Tree.Dir, name) // the walk began below it
		if _, listed := slices.BinarySearch(shareable, name); listed {
			return nil
		}
		content, _ := a.Tree.Read(name) // one that cannot be read was never seen
		if a.Seen[name] != digest(content) {
			private = true
			return fs.SkipAll
		}
		return nil
	})
	return private, nil
}
