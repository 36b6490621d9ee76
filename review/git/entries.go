package git

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/orangu/orangu/review/change"
)

var diffOptions = []string{
	"-M", "-l1000", "--no-ext-diff", "--no-textconv", "--no-color", "--no-relative", "--ignore-submodules=dirty",
}

// diff lists what differs between the given sides, in git diff's own terms.
func (r *Repo) diff(ctx context.Context, sides ...string) ([]change.Entry, error) {
	fields, err := r.fields(ctx, slices.Concat([]string{"diff", "--raw", "-z", "--no-abbrev"}, diffOptions, sides, []string{"--"})...)
	if err != nil {
		return nil, err
	}
	return parseRaw(fields)
}

// parseRaw reads records of ":mode mode id id status", a path and, for a rename, another.
func parseRaw(fields []string) ([]change.Entry, error) {
	var entries []change.Entry
	for len(fields) > 0 {
		head, paths := strings.Fields(strings.TrimPrefix(fields[0], ":")), 1
		if len(head) == 5 && strings.HasPrefix(head[4], "R") {
			paths = 2
		}
		if len(head) != 5 || len(fields) <= paths {
			return nil, fmt.Errorf("git diff gave a record that orangu cannot read: %q", fields[0])
		}
		entries = append(entries, change.Entry{Old: side(fields[1], head[0], head[2]), New: side(fields[paths], head[1], head[3])})
		fields = fields[paths+1:]
	}
	return entries, nil
}

func side(path, octalMode, id string) change.Side {
	if strings.Trim(id, "0") == "" {
		id = ""
	}
	kind := change.Regular
	mode, err := filemode.New(octalMode)
	switch {
	case err == nil && mode == filemode.Empty:
		return change.Side{}
	case mode == filemode.Executable:
		kind = change.Executable
	case mode == filemode.Symlink:
		kind = change.Symlink
	case mode == filemode.Submodule:
		kind = change.Submodule
	}
	return change.Side{Path: path, Kind: kind, ID: id}
}

// Untracked lists the files that git neither tracks nor ignores. A nested
// repository is one name that ends in a slash.
func (r *Repo) Untracked(ctx context.Context) ([]string, error) {
	return r.fields(ctx, "ls-files", "-z", "--others", "--exclude-standard")
}

// Unignored lists the tracked and the untracked files.
func (r *Repo) Unignored(ctx context.Context) ([]string, error) {
	return r.fields(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
}

// Files gives the files of a commit or, with none, of the index.
func (r *Repo) Files(ctx context.Context, commit string) (map[string]change.Side, error) {
	args, idField := []string{"ls-tree", "-r", "-z", "--full-tree", commit}, 2
	if commit == "" {
		args, idField = []string{"ls-files", "-z", "--stage"}, 1
	}
	records, err := r.fields(ctx, args...)
	files := make(map[string]change.Side, len(records))
	for _, record := range records {
		head, name, _ := strings.Cut(record, "\t")
		if parts := strings.Fields(head); len(parts) == 3 {
			files[name] = side(name, parts[0], parts[idField])
		}
	}
	return files, err
}

// Tracked lists the files in the index that are at or below any of paths.
func (r *Repo) Tracked(ctx context.Context, paths ...string) ([]string, error) {
	return r.fields(ctx, append([]string{"ls-files", "-z", "--"}, paths...)...)
}

// IsUntracked reports whether path is a file that only the working tree holds.
func (r *Repo) IsUntracked(ctx context.Context, path string) bool {
	others, _ := r.fields(ctx, "ls-files", "-z", "--others", "--", path)
	return slices.Contains(others, path)
}

// withUntracked adds untracked files to entries, and gives the names that are not files.
func (r *Repo) withUntracked(entries []change.Entry, untracked []string) ([]change.Entry, []string) {
	removed := map[string]int{}
	for i, entry := range entries {
		if !entry.New.Exists() {
			removed[entry.Old.Path] = i
		}
	}
	var left []string
	for _, path := range untracked {
		if strings.HasSuffix(path, "/") {
			left = append(left, path)
			continue
		}
		file := change.Side{Path: path, Kind: change.Regular}
		if info, err := os.Lstat(filepath.Join(r.Root, path)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			file.Kind = change.Symlink
		}
		if i, ok := removed[path]; ok {
			entries[i].New = file
		} else {
			entries = append(entries, change.Entry{New: file})
		}
	}
	return entries, left
}

// withStaged adds the staged changes that the working tree has undone, since a
// commit would still take them. Each of status is two letters, a space and a path.
func (r *Repo) withStaged(ctx context.Context, entries []change.Entry, status []string, base string) ([]change.Entry, error) {
	hidden := map[string]bool{}
	for _, record := range status {
		if record[0] != ' ' && record[1] != ' ' {
			hidden[record[3:]] = true
		}
	}
	for _, entry := range entries {
		delete(hidden, entry.Old.Path)
		delete(hidden, entry.New.Path)
	}
	if len(hidden) == 0 {
		return entries, nil
	}
	staged, err := r.diff(ctx, "--cached", "--no-renames", base)
	return append(entries, slices.DeleteFunc(staged, func(entry change.Entry) bool { return !hidden[entry.Path()] })...), err
}

// applyFilters gives the files that have a clean filter the content that a
// commit would. So what git-crypt would encrypt is never sent as plain text.
func (r *Repo) applyFilters(ctx context.Context, entries []change.Entry) error {
	var paths strings.Builder
	onDisk := map[string]*change.Side{}
	for i := range entries {
		if file := &entries[i].New; file.ID == "" && (file.Kind == change.Regular || file.Kind == change.Executable) {
			onDisk[file.Path] = file
			paths.WriteString(file.Path + "\x00")
		}
	}
	if len(onDisk) == 0 {
		return nil
	}
	out, err := r.invoke(ctx, invocation{args: []string{"check-attr", "-z", "--stdin", "filter"}, stdin: strings.NewReader(paths.String())})
	var filtered []string
	for record := range slices.Chunk(splitFields(out), 3) {
		if value := record[len(record)-1]; value != "unspecified" && value != "unset" {
			filtered = append(filtered, record[0])
		}
	}
	for batch := range slices.Chunk(filtered, 200) {
		ids, err := r.line(ctx, append([]string{"hash-object", "-w", "--"}, batch...)...)
		if err != nil {
			return err
		}
		for i, id := range strings.Fields(ids) {
			onDisk[batch[i]].ID = id
		}
	}
	return err
}
