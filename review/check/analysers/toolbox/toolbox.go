// Package toolbox fetches and keeps the third-party analysers that a review runs.
package toolbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/orangu/orangu/review/check/analysers/toolbox/internal/archive"
	"github.com/orangu/orangu/review/check/analysers/toolbox/internal/registry"
)

// Progress is a step of a fetch. Total is 0 for one that cannot be measured.
type Progress struct {
	Step        string
	Done, Total int64
}

// Box is a folder of tools, which several processes may use at once.
type Box struct {
	Dir string
	// Offline refuses whatever needs a registry.
	Offline bool
	// Progress may be nil. Calls of Program that run at once call it at once.
	Progress func(Progress)
	// Platform is the one whose tools are fetched. The zero value means [ThisPlatform].
	Platform Platform
}

func (b Box) platform() Platform {
	return cmp.Or(b.Platform, ThisPlatform)
}

func (b Box) folder(p Package) string {
	return filepath.Join(b.Dir, p.Name+"-"+p.Version+"-"+string(b.platform()))
}

// Has reports whether the box holds the package, exactly as it is pinned. It reads all of the package's files.
func (b Box) Has(p Package) bool {
	sum, err := archive.Checksum(b.folder(p))
	return err == nil && sum == p.Archives[b.platform()].Content
}

// Program gives the absolute path of a package's executable, and fetches it on first use.
// It reads all of the package's files, so call it once for a review. An error says how to get the tool.
func (b Box) Program(ctx context.Context, p Package) (string, error) {
	if !b.Has(p) {
		if err := b.fetch(ctx, p); err != nil {
			return "", fmt.Errorf("%s could not be fetched: %w; run `orangu analysers pull %s`", p, err, p.Name)
		}
	}
	return filepath.Abs(filepath.Join(b.folder(p), p.Program))
}

func (b Box) fetch(ctx context.Context, p Package) error {
	pinned, ok := p.Archives[b.platform()]
	switch {
	case !ok:
		return fmt.Errorf("it is not pinned for %s", b.platform())
	case b.Dir == "":
		return errors.New("there is no folder to keep it in")
	case b.Offline:
		return errors.New("nothing is fetched with --offline")
	}
	if err := os.MkdirAll(b.Dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(b.folder(p) + ".lock")
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	if b.Has(p) {
		return nil
	}
	work, err := os.MkdirTemp(b.Dir, "partial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	open := registry.Wheel
	if p.Registry == NPM {
		open = registry.Tarball
	}
	body, err := open(ctx, pinned.Project, pinned.File)
	if err != nil {
		return err
	}
	defer body.Close()
	data, err := io.ReadAll(io.LimitReader(body, pinned.Bytes))
	if err != nil {
		return err
	}
	if sum := sha256.Sum256(data); hex.EncodeToString(sum[:]) != pinned.SHA256 {
		return fmt.Errorf("%s does not match its pinned checksum", pinned.File)
	}
	file, result := filepath.Join(work, pinned.File), filepath.Join(work, "result")
	if err := errors.Join(os.WriteFile(file, data, 0o600), os.Mkdir(result, 0o755)); err != nil {
		return err
	}
	if err := archive.Unpack(file, result, p.Program); err != nil {
		return err
	}
	if err := os.RemoveAll(b.folder(p)); err != nil {
		return err
	}
	return os.Rename(result, b.folder(p))
}
