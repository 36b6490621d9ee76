package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/orangu/orangu/review/change"
)

// Snapshot is both sides of a change as they were at one moment. No later edit, `git add` or commit shows in it. It is
// safe for concurrent use.
//
// What git has stored cannot change, so only the uncommitted content is copied. That goes into a temporary file, which
// keeps memory use constant and writes no unencrypted content into the user's repository.
type Snapshot struct {
	repo   *Repo
	reader *Reader
	// base is a commit, or "" for an empty tree. The head is base with entries applied.
	base    string
	entries []change.Entry
	// sparse is the set of paths that a sparse checkout leaves out.
	sparse map[string]bool
	// head lists the head's files on first use, for reading a file by its path alone.
	head func() (map[string]change.Side, error)

	// spool contains all the copies, one after another. It is nil if there are none.
	spool  *os.File
	copies map[string]copied
}

// copied records a working-tree file's position in the spool, or why the file could not be read.
type copied struct {
	offset, size int64
	err          error
	// isLeftOnDisk is set for a file over maxCopyBytes.
	isLeftOnDisk bool
}

// maxCopyBytes keeps a data set or a disk image from filling the temporary folder. A larger file is not copied but read
// from the working tree, since no checker reads it as text.
const maxCopyBytes = 64 << 20

// Snapshot freezes a change that has just been selected. The caller must close the result, and keep the reader open
// until then.
func (r *Repo) Snapshot(ctx context.Context, reader *Reader, selected Change) (*Snapshot, error) {
	sparse, err := r.outsideSparseCheckout(ctx)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{
		repo: r, reader: reader, base: selected.Scope.Base, entries: slices.Concat(selected.Entries, selected.Others),
		sparse: sparse, copies: map[string]copied{},
	}
	s.head = sync.OnceValues(func() (map[string]change.Side, error) { return s.Head(context.WithoutCancel(ctx)) })
	for _, entry := range s.entries {
		if !isOnlyOnDisk(entry.New) {
			continue
		}
		if err := s.copyFromDisk(entry.New.Path); err != nil {
			return nil, errors.Join(fmt.Errorf("%s could not be copied to a temporary file: %w", entry.New.Path, err), s.Close())
		}
	}
	return s, nil
}

// copyFromDisk copies a working-tree file into the spool. If the file cannot be opened, the error is stored and
// returned when the file is read. Only a failure to make the copy is returned here.
func (s *Snapshot) copyFromDisk(path string) error {
	content, size, err := s.reader.open(path)
	if err != nil {
		s.copies[path] = copied{err: err}
		return nil // only this file's checks fail, not the review
	}
	defer content.Close()
	if size > maxCopyBytes {
		s.copies[path] = copied{isLeftOnDisk: true}
		return nil
	}
	if s.spool == nil {
		if s.spool, err = namelessFile(); err != nil {
			return err
		}
	}
	offset, err := s.spool.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	size, err = io.Copy(s.spool, content)
	s.copies[path] = copied{offset: offset, size: size}
	return err
}

// namelessFile creates a temporary file and unlinks it at once, so that it disappears even if the process is killed.
func namelessFile() (*os.File, error) {
	file, err := os.CreateTemp("", "orangu-snapshot-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Close releases the copies.
func (s *Snapshot) Close() error {
	if s.spool == nil {
		return nil
	}
	return s.spool.Close()
}

// Load returns both sides of an entry.
func (s *Snapshot) Load(entry change.Entry) (before, after change.Content, err error) {
	return load(entry, s.Read)
}

// Read returns one side's content, as [Reader.Read] does. A side with no ID means the head's file at that path, whether
// or not the change touches it.
func (s *Snapshot) Read(side change.Side) (change.Content, error) {
	if !isOnlyOnDisk(side) {
		return s.reader.Read(side)
	}
	if _, isCopied := s.copies[side.Path]; !isCopied {
		return s.readStored(side.Path)
	}
	content, size, err := s.openCopy(side.Path)
	if err != nil {
		return change.Content{}, err
	}
	defer content.Close()
	return readUpToLimit(content, size)
}

func (s *Snapshot) readStored(path string) (change.Content, error) {
	files, err := s.head()
	if err != nil {
		return change.Content{}, err
	}
	if !files[path].Exists() {
		return change.Content{}, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	return s.reader.Read(files[path])
}

func (s *Snapshot) openCopy(path string) (content io.ReadCloser, size int64, err error) {
	place := s.copies[path]
	switch {
	case place.err != nil:
		return nil, 0, place.err
	case place.isLeftOnDisk:
		return s.reader.open(path)
	}
	return io.NopCloser(io.NewSectionReader(s.spool, place.offset, place.size)), place.size, nil
}

// IsOutsideSparseCheckout reports whether a sparse checkout leaves the path out, so that git may have to fetch it.
func (s *Snapshot) IsOutsideSparseCheckout(path string) bool { return s.sparse[path] }

// Head gives the project's files after the change, by path. It includes the edits outside the named paths too, since a
// project with only some of its edits may not even build.
func (s *Snapshot) Head(ctx context.Context) (map[string]change.Side, error) {
	files, err := s.repo.Files(ctx, s.base)
	if err != nil {
		return nil, err
	}
	// All removals come first, since one file may take the path that another has left.
	for _, entry := range s.entries {
		delete(files, entry.Old.Path)
	}
	for _, entry := range s.entries {
		if entry.New.Exists() {
			files[entry.New.Path] = entry.New
		}
	}
	return files, nil
}

// Base returns the project's files before the change, by path.
func (s *Snapshot) Base(ctx context.Context) (map[string]change.Side, error) {
	return s.repo.Files(ctx, s.base)
}

// Walk passes files of either side to visit, with all of their content, just as git stores it.
func (s *Snapshot) Walk(ctx context.Context, files []change.Side, visit func(change.Side, io.Reader) error) error {
	var stored []change.Side
	for _, file := range files {
		var err error
		switch {
		case file.Kind == change.Submodule:
			err = visit(file, strings.NewReader(""))
		case isOnlyOnDisk(file):
			err = s.visitCopy(file, visit)
		default:
			stored = append(stored, file)
		}
		if err != nil {
			return err
		}
	}
	return s.repo.streamBlobs(ctx, stored, visit)
}

func (s *Snapshot) visitCopy(file change.Side, visit func(change.Side, io.Reader) error) error {
	content, _, err := s.openCopy(file.Path)
	if err != nil {
		return err
	}
	defer content.Close()
	return visit(file, content)
}
