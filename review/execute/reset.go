package execute

// This file resets a stage to a version. Untrusted code could have changed anything in the folder, so a file is kept
// only if its content matches its git object ID.

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"syscall"

	"github.com/orangu/orangu/internal/parallel"
	"github.com/orangu/orangu/review/change"
)

// Reset makes the stage contain exactly the files of a version, and returns their sorted paths. It writes only the
// files that differ, so the others keep their modification times and are not recompiled.
func (s *Stage) Reset(ctx context.Context, to Version) (paths []string, _ error) {
	files, err := to.Files(ctx)
	if err != nil {
		return nil, err
	}
	paths = slices.Sorted(maps.Keys(files))
	if err := reset(ctx, s.Dir(), to, files, paths); err != nil {
		return nil, fmt.Errorf("the project could not be copied for the sandbox: %w", err)
	}
	return paths, nil
}

func reset(ctx context.Context, dir string, to Version, files map[string]change.Side, paths []string) error {
	if err := os.MkdirAll(dir, folderMode); err != nil {
		return err
	}
	sweep := sweeper{dir: dir, files: files, wantedFolders: foldersOf(paths), kept: map[string]bool{}}
	if err := sweep.folder("."); err != nil {
		return err
	}
	isIntact := make([]bool, len(sweep.candidates))
	parallel.Each(len(isIntact), runtime.GOMAXPROCS(0), func(i int) { isIntact[i] = matchesOnDisk(dir, sweep.candidates[i]) })
	intact := make(map[string]bool, len(isIntact))
	for i, file := range sweep.candidates {
		if isIntact[i] {
			intact[file.Path] = true
		} else if err := os.Remove(filepath.Join(dir, file.Path)); err != nil {
			return err
		}
	}
	var missing []change.Side
	for _, path := range paths {
		if !intact[path] {
			missing = append(missing, files[path])
		}
	}
	w := &writer{dir: dir, folders: sweep.kept}
	return w.write(ctx, func(ctx context.Context, visit Visit) error { return to.Walk(ctx, missing, visit) })
}

func foldersOf(paths []string) map[string]bool {
	folders := map[string]bool{".": true}
	for _, file := range paths {
		for folder := path.Dir(file); !folders[folder] && folder != "/"; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	return folders
}

// sweeper removes everything from a folder except the wanted folders, and the regular files at wanted paths.
type sweeper struct {
	dir           string
	files         map[string]change.Side
	wantedFolders map[string]bool

	// kept are the folders that remain. candidates are the files whose content is yet to be compared.
	kept       map[string]bool
	candidates []change.Side
}

func (s *sweeper) folder(name string) error {
	onDisk := filepath.Join(s.dir, name)
	if err := os.Chmod(onDisk, folderMode); err != nil {
		return err
	}
	s.kept[name] = true
	entries, err := os.ReadDir(onDisk)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		inside := path.Join(name, entry.Name())
		file := s.files[inside]
		switch {
		case entry.IsDir() && s.wantedFolders[inside]:
			err = s.folder(inside)
		case entry.Type().IsRegular() && (file.Kind == change.Regular || file.Kind == change.Executable):
			s.candidates = append(s.candidates, file)
		default:
			err = removeAll(filepath.Join(s.dir, inside))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var copyBuffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// matchesOnDisk reports whether the file on disk has the wanted content and mode. A file with no git object ID, which
// exists only in the working tree, never matches and is rewritten each time.
func matchesOnDisk(dir string, wanted change.Side) bool {
	var sum hash.Hash
	switch len(wanted.ID) {
	case 2 * sha1.Size:
		sum = sha1.New()
	case 2 * sha256.Size:
		sum = sha256.New()
	default:
		return false
	}
	file, err := os.Open(filepath.Join(dir, wanted.Path))
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return false
	}
	// Reject a hard link, since a later write to one of its names would alter the other.
	links, _ := info.Sys().(*syscall.Stat_t)
	const ownersBits = 0o700
	if links == nil || links.Nlink != 1 || info.Mode()&ownersBits != modeOf(wanted.Kind)&ownersBits {
		return false
	}
	buffer, _ := copyBuffers.Get().(*[64 << 10]byte)
	defer copyBuffers.Put(buffer)
	fmt.Fprintf(sum, "blob %d\x00", info.Size())
	_, err = io.CopyBuffer(sum, io.LimitReader(file, info.Size()), buffer[:])
	return err == nil && hex.EncodeToString(sum.Sum(nil)) == wanted.ID
}

// removeAll is like os.RemoveAll, but also removes a folder that a test has made unreadable.
func removeAll(name string) error {
	if err := os.RemoveAll(name); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	unlock := func(inside string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return os.Chmod(inside, folderMode)
	}
	if err := filepath.WalkDir(name, unlock); err != nil {
		return err
	}
	return os.RemoveAll(name)
}
