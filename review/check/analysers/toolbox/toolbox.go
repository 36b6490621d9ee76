// Package toolbox fetches and keeps the third-party analysers that a review runs.
//
// A [Package] is one version of a tool, with the checksums of its makers' wheel or npm tarball for each platform
// (pins.go). A [Box] is a folder of them. [Box.Program] fetches a tool on first use, from the user's mirror of PyPI or npm
// (fetch.go). It works in a folder of its own under a lock, and moves the result into place in one step.
//
// The folder is not trusted, since a pipeline restores it from a cache: a tool's files are compared with their pin each
// time that its program is asked for.
package toolbox

//go:generate go run ./internal/pin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/orangu/orangu/review/check/analysers/toolbox/internal/archive"
)

// The folders in a box. Only the first is worth caching or copying.
const (
	readyArea   = "ready"
	partialArea = "partial"
)

// Progress is a step of a fetch. Total is 0 for a step that cannot be measured.
type Progress struct {
	Step        string
	Done, Total int64
}

// Box is a folder of tools, which several goroutines and processes may use at once.
type Box struct {
	Dir string
	// Offline refuses whatever needs a registry.
	Offline bool
	// Progress, if set, receives the progress of each fetch, on the goroutine that asked for it.
	Progress func(Progress)
	// WorkTree is the absolute path of the repository under review. No setting of a mirror is read from a file in it.
	WorkTree string
	// Platform is the one whose tools are fetched. The zero value means [ThisPlatform].
	Platform Platform
}

// Has reports whether the box contains the package, exactly as it is pinned. It reads all of the package's files.
func (b Box) Has(p Package) bool {
	return b.verify(p) == nil
}

// Program returns the absolute path of a package's executable, and fetches it on first use.
// It reads all of the package's files, so call it once for a review. An error says how to get the tool.
//
// A review should not wait for a network that is not there. So Program gives up within seconds, and for a while
// does not repeat an attempt that was slow to fail.
func (b Box) Program(ctx context.Context, p Package) (string, error) {
	program, err := b.ensure(ctx, p, duringReview)
	if err == nil || errors.Is(err, ErrPlatform) {
		return program, err
	}
	return "", fmt.Errorf("%w. Get it with `orangu analysers pull %s`", err, p.Name)
}

// Pull fetches a package unless the box has it. Unlike [Box.Program] it always tries, and waits for a slow mirror.
func (b Box) Pull(ctx context.Context, p Package) error {
	_, err := b.ensure(ctx, p, onRequest)
	return err
}

// ErrPlatform is the error for a package that has no pin for the box's platform.
var ErrPlatform = errors.New("it is not available for this platform")

// ErrOffline is the error for a package that an offline box would have to fetch.
var ErrOffline = errors.New("nothing is fetched with --offline")

// FetchError is the error of a fetch that has failed. Its cause says what to do.
type FetchError struct {
	Package Package
	Cause   error
}

func (e *FetchError) Error() string {
	return fmt.Sprintf("%s could not be fetched: %v", e.Package, e.Cause)
}
func (e *FetchError) Unwrap() error { return e.Cause }

func (b Box) ensure(ctx context.Context, p Package, limits patience) (string, error) {
	if _, ok := p.Archives[b.platform()]; !ok {
		return "", fmt.Errorf("%s: %w, %s; it is for %v", p, ErrPlatform, b.platform(), p.Platforms())
	}
	if b.Dir == "" {
		return "", fmt.Errorf("there is no folder to keep %s in; set ORANGU_HOME", p)
	}
	switch err := b.verify(p); {
	case err == nil:
	case b.Offline && errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s is not stored yet, and %w", p, ErrOffline)
	case b.Offline:
		return "", fmt.Errorf("the stored %s cannot be used (%w), and %w", p, err, ErrOffline)
	default:
		if err := b.fetch(ctx, p, limits); err != nil {
			return "", &FetchError{Package: p, Cause: err}
		}
	}
	program, err := filepath.Abs(filepath.Join(b.folder(readyArea, p), p.Program))
	if err != nil {
		return "", err
	}
	// A tool finds its own files by its real path, and may read them only under the path returned here, so resolve links.
	if program, err = filepath.EvalSymlinks(program); err != nil {
		return "", err
	}
	return program, makeExecutable(program)
}

// makeExecutable restores the mode, which some ways of copying a folder to another machine lose.
func makeExecutable(program string) error {
	info, err := os.Stat(program)
	if err != nil || info.Mode()&0o100 != 0 {
		return err
	}
	return os.Chmod(program, 0o755)
}

// verify says why the stored package cannot be used, if it cannot.
func (b Box) verify(p Package) error {
	if b.Dir == "" {
		return fs.ErrNotExist
	}
	return verifyContent(b.folder(readyArea, p), p.Archives[b.platform()])
}

func verifyContent(folder string, pinned Archive) error {
	sum, err := archive.Checksum(folder)
	if err == nil && sum != pinned.Content {
		return errors.New("its files do not match their pinned checksum")
	}
	return err
}

func (b Box) platform() Platform {
	return cmp.Or(b.Platform, ThisPlatform)
}

func (b Box) folder(area string, p Package) string {
	return filepath.Join(b.Dir, area, p.folderName(b.platform()))
}

func (b Box) report(progress Progress) {
	if b.Progress != nil {
		b.Progress(progress)
	}
}
