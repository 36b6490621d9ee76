package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// addWorkingState completes a change with what `git diff` does not show of the working tree and the index.
func (r *Repo) addWorkingState(ctx context.Context, selection Selection, selected *Change) error {
	if err := r.refuseConflicts(ctx); err != nil {
		return err
	}
	status, err := r.fields(ctx, "status", "--porcelain", "-z", "--untracked-files=no", "--no-renames",
		"--ignore-submodules=dirty")
	if err != nil {
		return err
	}
	uncommitted, err := parseStatus(status)
	if err != nil {
		return err
	}
	selected.Scope.Uncommitted = len(uncommitted) > 0
	if err := r.addUntracked(ctx, selection, selected); err != nil {
		return err
	}
	if selected.Scope.Mode != review.ModeStaged {
		forgetUnstoredIDs(selected.Entries, status)
		if err := r.addUndone(ctx, uncommitted, selection, selected); err != nil {
			return err
		}
	}
	return r.applyFilters(ctx, selected.Entries)
}

// forgetUnstoredIDs clears the ID of each file with an unstaged edit, so that it is read from disk. While detecting
// renames, git diff hashes such files and prints their IDs, but stores no object for them. status must already have
// been validated by parseStatus.
func forgetUnstoredIDs(entries []change.Entry, status []string) {
	isEdited := map[string]bool{}
	for _, record := range status {
		if onDisk, path := record[1], record[3:]; onDisk != ' ' {
			isEdited[path] = true
		}
	}
	for i, entry := range entries {
		if isEdited[entry.New.Path] {
			entries[i].New.ID = ""
		}
	}
}

func (r *Repo) refuseConflicts(ctx context.Context) error {
	unmerged, err := r.fields(ctx, "ls-files", "-z", "--unmerged")
	if err != nil || len(unmerged) == 0 {
		return err
	}
	_, path, _ := strings.Cut(unmerged[0], "\t")
	return fmt.Errorf("%q has an unresolved conflict; resolve it and run `git add` on it", path)
}

// addUntracked adds the untracked files that the selection asks for, and names the others in the scope.
func (r *Repo) addUntracked(ctx context.Context, selection Selection, selected *Change) error {
	untracked, err := r.Untracked(ctx)
	if err != nil {
		return err
	}
	// After `git rm --cached`, a file is both removed and untracked. It is one entry, not two.
	removedAt := map[string]int{}
	for i, entry := range selected.Entries {
		if !entry.New.Exists() {
			removedAt[entry.Old.Path] = i
		}
	}
	// Where the file system has no executable bit, every file seems to have it, and git is set to ignore it.
	trustsMode := sync.OnceValue(func() bool { return r.optional(ctx, "config", "--type=bool", "core.fileMode") != "false" })
	for _, path := range untracked {
		if within(path, selection.Private) {
			continue
		}
		wanted := selection.Untracked || slices.Contains(selection.Created, path)
		if wanted {
			selected.Scope.Uncommitted = true
		}
		isRepository := strings.HasSuffix(path, "/")
		if !wanted || isRepository {
			selected.Scope.Untracked = append(selected.Scope.Untracked, path)
			continue
		}
		if i, ok := removedAt[path]; ok {
			selected.Entries[i].New = r.onDisk(path, trustsMode())
		} else {
			selected.Entries = append(selected.Entries, change.Entry{New: r.onDisk(path, trustsMode())})
		}
	}
	return nil
}

// onDisk describes a file that exists only in the working tree.
func (r *Repo) onDisk(path string, trustsMode bool) change.Side {
	info, err := os.Lstat(filepath.Join(r.Root, path))
	switch {
	case err == nil && info.Mode()&fs.ModeSymlink != 0:
		return change.Side{Path: path, Kind: change.Symlink}
	case err == nil && info.Mode()&0o100 != 0 && trustsMode:
		return change.Side{Path: path, Kind: change.Executable}
	default:
		return change.Side{Path: path, Kind: change.Regular}
	}
}

// FromDisk returns an entry whose new side is what the working tree contains now, as a commit would store it.
func (r *Repo) FromDisk(ctx context.Context, entry change.Entry) (change.Entry, error) {
	entry.New.ID = ""
	entries := []change.Entry{entry}
	err := r.applyFilters(ctx, entries)
	return entries[0], err
}

// applyFilters makes each working-tree file read as git would store it in a commit. A file that git-crypt would encrypt
// is therefore never sent as plain text, and a checkout's own line endings or encoding do not count as a change.
func (r *Repo) applyFilters(ctx context.Context, entries []change.Entry) error {
	// The paths are passed as arguments, whose total length is bounded.
	const pathsPerCall = 200
	var paths []string
	unstored := map[string]*change.Side{}
	for i := range entries {
		file := &entries[i].New
		if file.ID == "" && (file.Kind == change.Regular || file.Kind == change.Executable) {
			unstored[file.Path] = file
			paths = append(paths, file.Path)
		}
	}
	filtered, err := r.withFilter(ctx, paths)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(filtered, pathsPerCall) {
		ids, err := r.line(ctx, append([]string{"hash-object", "-w", "--"}, batch...)...)
		if err != nil {
			return err
		}
		for i, id := range strings.Fields(ids) {
			unstored[batch[i]].ID = id
		}
	}
	return nil
}

// withFilter returns the paths whose content git might alter when it stores them.
func (r *Repo) withFilter(ctx context.Context, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	call := invocation{args: []string{"check-attr", "-z", "--stdin", "filter", "working-tree-encoding"}}
	attributes, err := r.attributes(ctx, call, paths)
	if err != nil {
		return nil, err
	}
	isFiltered := map[string]bool{}
	for _, attribute := range attributes {
		if attribute.value != "unspecified" && attribute.value != "unset" {
			isFiltered[attribute.path] = true
		}
	}
	// Several settings decide whether git converts CRLF, so include every CRLF file and let git decide.
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return !isFiltered[path] && !r.startsWithCRLF(path)
	}), nil
}

// Cleaned reports which of the paths a clean filter, such as git-crypt's, alters before git stores them. Git LFS's
// filter hides nothing, and does not count.
func (r *Repo) Cleaned(ctx context.Context, paths []string) (map[string]bool, error) {
	settings := strings.Fields(r.optional(ctx, "config", "--name-only", "--get-regexp", `^filter\.`))
	isOther := func(name string) bool { return !strings.HasPrefix(name, "filter.lfs.") }
	if len(paths) == 0 || !slices.ContainsFunc(settings, isOther) {
		return nil, nil
	}
	attributes, err := r.attributes(ctx, invocation{args: []string{"check-attr", "-z", "--stdin", "filter"}}, paths)
	cleaned := map[string]bool{}
	for _, attribute := range attributes {
		cleaned[attribute.path] = !slices.Contains([]string{"unspecified", "unset", "lfs"}, attribute.value)
	}
	return cleaned, err
}

// startsWithCRLF reports whether a regular file's first line ends in CRLF.
func (r *Repo) startsWithCRLF(path string) bool {
	const longestFirstLine = 64 << 10
	name := filepath.Join(r.Root, path)
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() || info.Size() > change.MaxFileBytes {
		return false
	}
	file, err := os.Open(name)
	if err != nil {
		return false // the review reports a file that cannot be read
	}
	defer file.Close()
	line, _ := bufio.NewReader(io.LimitReader(file, longestFirstLine)).ReadString('\n')
	// Require valid UTF-8, since a PNG's signature also ends in CRLF.
	return strings.HasSuffix(line, "\r\n") && utf8.ValidString(line)
}

// attributes runs a call of `git check-attr -z --stdin` on the paths.
func (r *Repo) attributes(ctx context.Context, call invocation, paths []string) ([]attribute, error) {
	call.stdin = strings.NewReader(strings.Join(paths, "\x00") + "\x00")
	out, err := r.invoke(ctx, call)
	if err != nil {
		return nil, err
	}
	return parseAttributes(splitFields(out))
}
