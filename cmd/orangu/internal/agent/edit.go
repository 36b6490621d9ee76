package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/orangu/orangu/cmd/orangu/internal/files"
	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/review/change"
)

const byteOrderMark = "\uFEFF"

// current reads a file that is to be rewritten. It gives nil for one that does not exist.
func (a *Agent) current(path string) (local string, was *string, err error) {
	local, err = a.Tree.Changeable(path)
	if err != nil {
		return "", nil, err
	}
	content, err := a.Tree.Read(local)
	seen, known := a.Seen[local]
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return local, nil, nil
	case err == nil && known && seen != digest(content):
		err = fmt.Errorf("%w; read it again", files.ErrChanged)
	case err == nil && (!utf8.ValidString(content) || strings.Contains(content, "\x00")):
		err = errors.New("the file is not UTF-8 text, so an edit could damage it")
	}
	return local, &content, err
}

// rewrite makes the action that writes a file. Edit gets the file as the model sees it, with its secrets masked.
func (a *Agent) rewrite(local string, was *string, edit func(masked string) (string, error)) (Action, error) {
	before := ""
	if was != nil {
		before = *was
	}
	masked := a.masks().File(local, before)
	edited, err := edit(masked.Text)
	if err != nil {
		// Whether a text is in a file tells of its content, so the failure takes the same leave as reading it.
		return failingOnceAllowed(local, err), nil
	}
	content, err := masked.Restore(edited)
	switch {
	case err != nil:
		return Action{Subject: local}, err
	case was != nil && edited == masked.Text:
		return Action{Subject: local}, errors.New("this would change nothing")
	case len(content) > files.MaxBytes:
		return Action{Subject: local}, fmt.Errorf("the file would be over %d MiB", files.MaxBytes>>20)
	}
	diff := change.Unified(masked.Text, edited)
	needs := needsOfEdit(local, before, content)
	return Action{Subject: local, Diff: diff, Needs: needs, Reveals: local, Run: func(context.Context) (string, error) {
		if err := a.Tree.Replace(local, was, content); err != nil {
			return "", err
		}
		a.saw(local, content, was == nil || a.knows(local, before))
		return "Wrote " + local + ".", nil
	}}, nil
}

// Patch rewrites each file by its function, which gets "" for one that does not exist.
// It writes nothing unless every file can be rewritten, and that has been approved.
func (a *Agent) Patch(ctx context.Context, patches map[string]func(text string) (string, error)) error {
	const tool = "apply_fix"
	var actions []Action
	for _, path := range slices.Sorted(maps.Keys(patches)) {
		local, was, err := a.current(path)
		if err != nil {
			return err
		}
		var misfit error
		action, err := a.rewrite(local, was, func(text string) (string, error) {
			text, misfit = patches[path](text)
			return text, misfit
		})
		if err := cmp.Or(misfit, err); err != nil {
			return err
		}
		actions = append(actions, action)
	}
	for _, action := range actions {
		if err := a.permitAction(ctx, tool, action); err != nil {
			return err
		}
	}
	for _, action := range actions {
		result, err := action.Run(ctx)
		if err != nil {
			return err
		}
		a.Front.Show(ToolRow{Tool: tool, Subject: action.Subject, Diff: action.Diff, Result: result, Outcome: Succeeded})
	}
	return nil
}

type createArguments struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func (a *Agent) createFile(args createArguments) (Action, error) {
	local, was, err := a.current(args.Path)
	if err == nil && was != nil && !a.knows(local, *was) {
		err = errors.New("the file exists; read it before you replace it, all at once, or use modify_file")
	}
	if err != nil {
		return Action{Subject: args.Path}, err
	}
	if was != nil {
		args.Content = change.WithEndingsOf(*was, args.Content)
		if strings.HasPrefix(*was, byteOrderMark) {
			args.Content = byteOrderMark + strings.TrimPrefix(args.Content, byteOrderMark)
		}
	}
	return a.rewrite(local, was, func(string) (string, error) { return args.Content, nil })
}

type replacement struct {
	Old string  `json:"old_string"`
	New *string `json:"new_string"`
	All bool    `json:"replace_all,omitempty"`
}

func (r replacement) apply(content string) (string, error) {
	if r.Old == "" || r.New == nil {
		return "", errors.New("give old_string and new_string")
	}
	old := change.WithEndingsOf(content, r.Old)
	if !strings.Contains(content, old) {
		old = r.Old // the file's line endings are mixed
	}
	fresh := change.WithEndingsOf(content, *r.New)
	offsets := occurrences(content, old)
	switch {
	case len(offsets) == 0 && secrets.IsMasked(old):
		return "", errors.New("old_string is not in the file; read the file again, and copy each mask whole")
	case len(offsets) == 0:
		return "", errors.New("old_string is not in the file; copy it exactly, without line numbers")
	case !r.All && (len(offsets) > 1 || overlapsItself(content[offsets[0]:], old)):
		return "", errors.New("old_string occurs more than once; add lines around it, or set replace_all")
	case len(offsets)*(len(fresh)-len(old)) > files.MaxBytes:
		return "", errors.New("the file would grow too large")
	}
	var edited strings.Builder
	copied := 0
	for _, at := range offsets {
		edited.WriteString(content[copied:at] + fresh)
		copied = at + len(old)
	}
	return edited.String() + content[copied:], nil
}

// overlapsItself reports whether a text that starts with old holds it again before that ends, as "aaa" does "aa".
func overlapsItself(text, old string) bool {
	return strings.Contains(text[1:min(2*len(old)-1, len(text))], old)
}

// modifyArguments holds one replacement in its own fields, a list of them in Edits, or both.
type modifyArguments struct {
	Path  string        `json:"path"`
	Old   string        `json:"old_string,omitempty"`
	New   *string       `json:"new_string,omitempty"`
	All   bool          `json:"replace_all,omitempty"`
	Edits []replacement `json:"edits,omitempty"`
}

// modifyFile makes all of its replacements or none.
func (a *Agent) modifyFile(args modifyArguments) (Action, error) {
	local, was, err := a.current(args.Path)
	if err == nil && was == nil {
		err = errors.New("there is no such file")
	}
	if err != nil {
		return Action{Subject: args.Path}, err
	}
	if args.Old != "" || len(args.Edits) == 0 {
		args.Edits = append([]replacement{{Old: args.Old, New: args.New, All: args.All}}, args.Edits...)
	}
	return a.rewrite(local, was, func(masked string) (string, error) { return applyAll(args.Edits, masked) })
}

func failingOnceAllowed(local string, err error) Action {
	return Action{Subject: local, Reveals: local, Run: func(context.Context) (string, error) { return "", err }}
}

func applyAll(edits []replacement, content string) (string, error) {
	for i, edit := range edits {
		var err error
		if content, err = edit.apply(content); err != nil {
			return "", fmt.Errorf("nothing was changed, for edit %d: %w", i+1, err)
		}
	}
	return content, nil
}

// inRoot is an action's work on the tree.
func (a *Agent) inRoot(work func(*os.Root) error) func(context.Context) (string, error) {
	return func(context.Context) (string, error) {
		if err := a.Tree.With(work); err != nil {
			return "", err
		}
		return "Done.", nil
	}
}

type pathArguments struct {
	Path string `json:"path"`
}

func (a *Agent) createDirectory(args pathArguments) (Action, error) {
	local, err := a.Tree.Changeable(args.Path)
	create := func(root *os.Root) error { return root.MkdirAll(local, 0o777) }
	return Action{Subject: args.Path, Needs: Editing, Run: a.inRoot(create)}, err
}

// entry finds a file or a folder that is to be moved or deleted.
func (a *Agent) entry(path string, folder bool) (string, error) {
	local, err := a.Tree.Entry(path)
	if err != nil {
		return path, err
	}
	return local, a.Tree.With(func(root *os.Root) error {
		info, err := root.Lstat(local)
		switch {
		case err != nil || info.IsDir() == folder:
			return err
		case folder:
			return errors.New("that tool is for a folder")
		default:
			return errors.New("that tool is for a file")
		}
	})
}

type moveArguments struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func mover(folder bool) func(*Agent, moveArguments) (Action, error) {
	return func(a *Agent, args moveArguments) (Action, error) {
		from, err := a.entry(args.From, folder)
		to, toErr := a.Tree.Changeable(args.To)
		needs := Editing
		if isIgnoreFile(from) || isIgnoreFile(to) {
			needs = Disclosing
		}
		return Action{Subject: from + " → " + to, Needs: needs, Reveals: from, Run: a.inRoot(func(root *os.Root) error {
			if _, err := root.Lstat(to); !errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("%s exists already", to)
			}
			if err := root.MkdirAll(filepath.Dir(to), 0o777); err != nil {
				return err
			}
			return root.Rename(from, to)
		})}, errors.Join(err, toErr)
	}
}

// remover makes a tool that deletes. That is a mere edit only if nothing is lost by it: the conversation
// holds the whole file, or the folder is empty.
func remover(folder bool) func(*Agent, pathArguments) (Action, error) {
	return func(a *Agent, args pathArguments) (Action, error) {
		local, err := a.entry(args.Path, folder)
		action := Action{Subject: local, Needs: Destructive}
		if err != nil {
			return action, err
		}
		was, _ := a.Tree.Read(local) // a folder, or a file past the limit, has no diff
		text, isText := textOf(was)
		masked := a.masks().File(local, text).Text
		if isText {
			action.Diff = change.Unified(masked, "")
		}
		entries, listErr := os.ReadDir(filepath.Join(a.Tree.Dir, local))
		knownFile := !folder && a.knows(local, was) && masked == text && !isIgnoreFile(local)
		emptyFolder := folder && listErr == nil && len(entries) == 0
		if knownFile || emptyFolder {
			action.Needs = Editing
		}
		action.Run = a.inRoot(func(root *os.Root) error {
			if now, _ := a.Tree.Read(local); now != was {
				return files.ErrChanged
			}
			if action.Needs == Editing {
				return root.Remove(local)
			}
			return root.RemoveAll(local)
		})
		return action, nil
	}
}
