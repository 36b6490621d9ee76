package agent

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/orangu/orangu/cmd/orangu/internal/files"
	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/review/change"
)

const byteOrderMark = "\uFEFF"

type createArguments struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func (a *Agent) createFile(args createArguments) (Action, error) {
	file, err := a.openAsSeen(args.Path)
	was := file.was
	if err == nil && was != nil && !a.knows(file.local, *was) {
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
	return a.rewriteOnceAllowed(fileEdit{file, func(string) (string, error) { return args.Content, nil }}), nil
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

// overlapsItself reports whether text, which starts with old, has a second occurrence that overlaps the first, as "aa"
// does in "aaa".
func overlapsItself(text, old string) bool {
	return strings.Contains(text[1:min(2*len(old)-1, len(text))], old)
}

// modifyArguments contains one replacement in its own fields, a list of them in Edits, or both.
type modifyArguments struct {
	Path  string        `json:"path"`
	Old   string        `json:"old_string,omitempty"`
	New   *string       `json:"new_string,omitempty"`
	All   bool          `json:"replace_all,omitempty"`
	Edits []replacement `json:"edits,omitempty"`
}

// modifyFile is modifyFiles for one file.
func (a *Agent) modifyFile(args modifyArguments) (Action, error) {
	if args.Old != "" || len(args.Edits) == 0 {
		args.Edits = append([]replacement{{Old: args.Old, New: args.New, All: args.All}}, args.Edits...)
	}
	var batch batchArguments
	for _, edit := range args.Edits {
		batch.Edits = append(batch.Edits, fileReplacement{args.Path, edit})
	}
	return a.modifyFiles(batch)
}

type fileReplacement struct {
	Path string `json:"path"`
	replacement
}

type batchArguments struct {
	Edits []fileReplacement `json:"edits" jsonschema:"minItems=1"`
}

// modifyFiles makes all of its replacements or none. Within a file they are made in order, each on the result of the
// previous one.
func (a *Agent) modifyFiles(args batchArguments) (Action, error) {
	var opened []editable
	// Two paths may name one file, so the edits are grouped by the resolved path.
	indexes := map[string][]int{}
	for i, edit := range args.Edits {
		local, err := a.Tree.Changeable(edit.Path)
		if err == nil && indexes[local] == nil {
			var file editable
			file, err = a.openAsSeen(local)
			if err == nil && file.was == nil {
				err = errors.New("there is no such file")
			}
			opened = append(opened, file)
		}
		if err != nil {
			return Action{Subject: edit.Path}, failedEdit(i, len(args.Edits), err)
		}
		indexes[local] = append(indexes[local], i)
	}
	var edits []fileEdit
	for _, file := range opened {
		edits = append(edits, fileEdit{file, func(text string) (_ string, err error) {
			for _, i := range indexes[file.local] {
				if text, err = args.Edits[i].apply(text); err != nil {
					return "", failedEdit(i, len(args.Edits), err)
				}
			}
			return text, nil
		}})
	}
	return a.rewriteOnceAllowed(edits...), nil
}

// failedEdit says which edit of several has failed.
func failedEdit(index, count int, err error) error {
	if count == 1 {
		return err
	}
	return fmt.Errorf("nothing was changed, for edit %d: %w", index+1, err)
}

// inRoot makes an action's Run function from work on the tree's root.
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
		return Action{Subject: from + " → " + to, Needs: needs, Reveals: []string{from}, Run: a.inRoot(func(root *os.Root) error {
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

// remover makes a tool that deletes. Deleting counts as an ordinary edit only if nothing is lost: the conversation
// contains the full file, or the folder is empty.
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
