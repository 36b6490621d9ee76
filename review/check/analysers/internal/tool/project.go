package tool

// This file works out which files a tool gets on each side of a change, and copies them.

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/execute"
)

// file is one version of a file, with the means to read it.
type file struct {
	change.Side
	load func() (change.Content, error)
}

// side is the project before a change or after it, by path.
type side map[string]file

// sides lists the files of the base and the head. The base is the head with the selected changes undone, so if the user
// named only some of the changed files, the comparison shows what those cause. A file that is reviewed in full is on
// both sides.
func (a *analysis) sides(ctx context.Context) (base, head side, _ error) {
	entireChange := a.entireChange
	if entireChange.Files == nil {
		return nil, nil, errors.New("this change comes with no list of its project's files")
	}
	files, err := entireChange.Files(ctx)
	if err != nil {
		return nil, nil, err
	}
	after := func(entry change.Entry) file {
		return file{Side: entry.New, load: func() (change.Content, error) {
			_, content, err := entireChange.Source.Load(entry)
			return content, err
		}}
	}
	before := func(entry change.Entry) file {
		return file{Side: a.tool.onBase(entry), load: func() (change.Content, error) {
			content, _, err := entireChange.Source.Load(entry)
			return content, err
		}}
	}
	head = make(side, len(files))
	for path, stored := range files {
		head[path] = after(change.Entry{New: stored})
	}
	base = maps.Clone(head)
	// All additions are undone first, since one file may take the path that another has left.
	for _, item := range entireChange.Items {
		if !item.Whole {
			delete(base, item.New.Path)
		}
	}
	for _, item := range entireChange.Items {
		if item.Old.Exists() {
			old := before(item.Entry)
			base[old.Path] = old
		}
	}
	return base, head, nil
}

// onBase returns a changed file as the run on the base sees it. For a tool that reads each file by itself, a renamed
// file has its old content under its new path, so that per-path settings and the extension apply equally on both sides.
func (t Tool) onBase(entry change.Entry) change.Side {
	old := entry.Old
	if t.Reads == nil && !t.Executes && t.judges(old) && t.judges(entry.New) {
		old.Path, old.Kind = entry.New.Path, entry.New.Kind
	}
	return old
}

// copyOf picks the files of a side to copy for the tool. A tool that reads each file by itself gets only the targets.
// Settings files always come from the base.
func (a *analysis) copyOf(from side, targets []string) side {
	picked := side{}
	for _, path := range targets {
		picked[path] = from[path]
	}
	if a.tool.Reads != nil {
		for path, next := range from {
			// Copy every symbolic link: it may lead to a folder, so its name does not show whether it is needed.
			if next.Kind == change.Symlink || a.isInput(next.Side) {
				picked[path] = next
			}
		}
	}
	maps.DeleteFunc(picked, func(_ string, next file) bool { return a.tool.Settings.Has(next.Side) })
	for path, next := range a.base {
		if a.tool.Settings.Has(next.Side) && !from.hasFileAbove(path) {
			picked[path] = next
		}
	}
	return picked
}

// isInput reports whether a change to the file can alter what the tool says.
func (a *analysis) isInput(file change.Side) bool {
	return a.tool.Serves.Has(file) || a.tool.Reads.Has(file)
}

// hasFileAbove reports whether one of a path's folders is a file or a link on this side.
func (s side) hasFileAbove(path string) bool {
	for i := range len(path) {
		if path[i] == '/' && s[path[:i]].Exists() {
			return true
		}
	}
	return false
}

// digests caches the hash of each version of a file that has been read.
type digests map[change.Side][sha256.Size]byte

// write copies the files to a new folder, and notes their digests. The caller must close it.
func (s side) write(seen digests) *execute.Folder {
	return execute.NewFolder(func(_ context.Context, visit func(change.Side, io.Reader) error) error {
		for _, path := range slices.Sorted(maps.Keys(s)) {
			content, err := s[path].load()
			if err != nil {
				return err
			}
			// Leave out an oversized file, since a truncated copy would mislead the tool.
			if content.Oversize {
				continue
			}
			seen[s[path].Side] = sha256.Sum256(content.Data)
			if err := visit(s[path].Side, bytes.NewReader(content.Data)); err != nil {
				return err
			}
		}
		return nil
	})
}

// open makes the workspace of one side. The caller must call remove.
func (a *analysis) open(ctx context.Context, isBase bool, targets []string) (_ *Workspace, remove func(), err error) {
	if a.tool.Executes {
		return a.openInSandbox(ctx, isBase)
	}
	from := a.head
	if isBase {
		from = a.base
	}
	picked := a.copyOf(from, targets)
	folder := picked.write(a.digests)
	scratch := execute.NewFolder(nil)
	remove = func() {
		// Ignore errors: a leftover temporary folder does not affect the review.
		_ = errors.Join(folder.Close(), scratch.Close())
	}
	in := &Workspace{
		Checkout: a.machine.Checkout, Changed: a.changed, program: a.program, Paths: slices.Sorted(maps.Keys(from)),
		IsBase: isBase, base: a.base,
	}
	var dirErr, scratchErr error
	in.Dir, dirErr = folder.Path(ctx)
	in.Scratch, scratchErr = scratch.Path(ctx)
	if err := errors.Join(dirErr, scratchErr); err != nil {
		remove()
		return nil, nil, err
	}
	in.Files = slices.DeleteFunc(slices.Sorted(maps.Keys(picked)), func(path string) bool {
		_, isCopied := a.digests[picked[path].Side]
		return !isCopied || picked[path].Kind == change.Symlink && !in.leadsToFile(path)
	})
	for _, path := range in.Files {
		if a.tool.Reads != nil && IsCommand(picked[path].Side) && !a.tool.recognises(path, firstLineOf([]byte(in.Text(path)))) {
			in.unrecognised = append(in.unrecognised, path)
		}
	}
	in.Files = slices.DeleteFunc(in.Files, func(path string) bool { return has(in.unrecognised, path) })
	return in, remove, nil
}

func (w *Workspace) leadsToFile(path string) bool {
	info, err := os.Stat(w.Dir + "/" + path)
	return err == nil && info.Mode().IsRegular()
}

// proposedSettings returns the head's [Workspace.OwnSettings].
func (a *analysis) proposedSettings() (map[string][]byte, error) {
	own := map[string][]byte{}
	for _, item := range a.entireChange.Items {
		if a.tool.Settings.Has(item.Old) && !a.head[item.Old.Path].Exists() {
			own[item.Old.Path] = nil
		}
		if a.tool.Settings.Has(item.New) && item.New.Kind != change.Symlink && !item.Whole {
			content, err := a.head[item.New.Path].load()
			if err != nil {
				return nil, err
			}
			own[item.New.Path] = append([]byte{}, content.Data...)
		}
	}
	return own, nil
}

// baseKey returns the cache key for the tool's result on the base. It covers every input except the installed dependencies.
func (a *analysis) baseKey(targets []string) (string, error) {
	sum := sha256.New()
	// Include all paths: a tool also sees the names of files that are not copied, such as an image that code embeds.
	fmt.Fprintf(sum, "%q %q %q\n", a.program.versions, targets, slices.Sorted(maps.Keys(a.base)))
	isChanged := map[string]bool{}
	for _, item := range a.entireChange.Items {
		isChanged[a.tool.onBase(item.Entry).Path] = true
	}
	picked := a.copyOf(a.base, targets)
	for _, path := range slices.Sorted(maps.Keys(picked)) {
		digest, isKnown := a.digests[picked[path].Side]
		if !isKnown || isChanged[path] {
			content, err := picked[path].load()
			if err != nil {
				return "", err
			}
			digest = sha256.Sum256(content.Data)
		}
		fmt.Fprintf(sum, "%q %x\n", path, digest)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
}
