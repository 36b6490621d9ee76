package graph

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"golang.org/x/sys/unix"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/orangu/orangu/graph/imports"
	"github.com/orangu/orangu/graph/parse"
)

// A file that changed this recently could change again within one tick of the file system's clock.
const settleTime = 50 * time.Millisecond

// Folder is the files on disk below a root. It follows no link.
type Folder struct {
	Root string
	// Paths lists the candidate files. If it is nil, the folder is walked, respecting its ignore files.
	Paths func(ctx context.Context) ([]string, error)
}

// List implements Source.
func (f Folder) List(ctx context.Context) ([]Entry, error) {
	list := f.Paths
	if list == nil {
		list = f.Walk
	}
	paths, err := list(ctx)
	slices.Sort(paths)
	var entries []Entry
	for _, path := range slices.Compact(paths) {
		if !parse.IsSource(path) && !parse.IsTemplate(path) && !imports.IsManifest(path) {
			continue
		}
		var stat unix.Stat_t
		statErr := unix.Lstat(filepath.Join(f.Root, path), &stat)
		// git also lists a file that has been deleted.
		if errors.Is(statErr, fs.ErrNotExist) {
			continue
		}
		// The stamp uses ctime because, unlike mtime, it cannot be set back.
		entry, changed := Entry{Path: path}, time.Unix(stat.Ctim.Unix())
		settled := time.Since(changed) > settleTime && (changed.Nanosecond() != 0 || time.Since(changed) > 2*time.Second)
		if statErr == nil && settled {
			entry.Stamp = fmt.Sprint(stat.Size, stat.Ino, changed.UnixNano())
		}
		entries = append(entries, entry)
	}
	return entries, err
}

// Walk lists every file that the folder's ignore files let through.
func (f Folder) Walk(ctx context.Context) ([]string, error) { return f.walk(ctx, nil, nil) }

func (f Folder) walk(ctx context.Context, folder []string, patterns []gitignore.Pattern) (paths []string, err error) {
	dir := filepath.Join(f.Root, filepath.Join(folder...))
	entries, err := os.ReadDir(dir)
	if err != nil && len(folder) == 0 || ctx.Err() != nil {
		return nil, errors.Join(err, ctx.Err())
	}
	for _, entry := range entries {
		if name := entry.Name(); name == ".gitignore" || name == ".ignore" {
			text, _ := f.Text(filepath.Join(filepath.Join(folder...), name))
			for line := range strings.Lines(text) {
				if line = strings.TrimRight(line, "\r\n"); line != "" && line[0] != '#' {
					patterns = append(slices.Clip(patterns), gitignore.ParsePattern(line, folder))
				}
			}
		}
	}
	ignored := gitignore.NewMatcher(patterns)
	for _, entry := range entries {
		path := append(slices.Clip(folder), entry.Name())
		switch {
		case entry.Name() == ".git" || ignored.Match(path, entry.IsDir()):
		case entry.IsDir():
			below, err := f.walk(ctx, path, patterns)
			if paths = append(paths, below...); err != nil {
				return nil, err
			}
		default:
			paths = append(paths, strings.Join(path, "/"))
		}
	}
	return paths, nil
}

// Text implements Source.
func (f Folder) Text(path string) (string, parse.Omission) {
	root, err := os.OpenRoot(f.Root)
	if err != nil {
		return "", parse.Unreadable
	}
	defer root.Close()
	info, err := root.Lstat(path)
	switch {
	case err == nil && info.Mode()&fs.ModeSymlink != 0:
		return "", parse.Link
	case err != nil || !info.Mode().IsRegular():
		return "", parse.Unreadable
	case info.Size() > parse.MaxBytes:
		return "", parse.TooLarge
	}
	data, err := root.ReadFile(path)
	if err != nil {
		return "", parse.Unreadable
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // neither decoder fails
	return string(text), ""
}
