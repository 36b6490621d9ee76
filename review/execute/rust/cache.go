package rust

// This file caches what Cargo has compiled. A build executes the project's build scripts and macros, so only builds of
// the trusted base are cached. Every run works on a copy of the cache, and the sandbox never sees the cache itself.

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/orangu/orangu/review/execute"
)

// cache returns the job's cache folder. Cargo never removes stale artifacts, so the cache is started afresh each month.
func (c *Cargo) cache() (string, error) {
	parent, err := c.in.Cache(c.job.Name)
	if err != nil {
		return "", err
	}
	current := filepath.Join(parent, time.Now().Format("2006-01"))
	if _, err := os.Stat(current); err == nil {
		return current, nil
	}
	if err := os.RemoveAll(parent); err != nil {
		return "", err
	}
	return current, os.MkdirAll(current, 0o700)
}

// warm compiles the base's version of the packages whose dependencies may not be cached yet. Only builds of the base
// are cached, and without this the base would be built too seldom to fill the cache.
func (c *Cargo) warm(ctx context.Context, packages Packages, installed *Toolchains) error {
	cache, err := c.cache()
	if err != nil || c.in.IsBase {
		return err
	}
	var cold, marks []string
	for _, folder := range c.job.Folders {
		mark := filepath.Join(cache, c.markOf(packages, folder))
		if _, err := os.Stat(mark); err != nil && packages.hasDependencies(folder) {
			cold, marks = append(cold, folder), append(marks, mark)
		}
	}
	if len(cold) == 0 {
		return nil
	}
	return c.in.VisitBase(ctx, func(base *execute.Workspace) error {
		job, old := c.job, PackagesIn(base)
		job.Folders = slices.DeleteFunc(cold, func(folder string) bool { return !old.Has(folder) })
		isCompiled, err := compile(ctx, base, installed, job)
		if err != nil || !isCompiled {
			return err
		}
		for _, mark := range marks {
			if err := os.WriteFile(mark, nil, 0o600); err != nil {
				return err
			}
		}
		return nil
	})
}

// markOf returns the name of the marker file which records that a package has been compiled with its current
// dependencies and toolchain.
func (c *Cargo) markOf(packages Packages, folder string) string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q %q\n", folder, c.toolchains[folder])
	for _, file := range []string{path.Join(folder, Manifest), path.Join(packages.Root(folder), lockFile)} {
		content, _ := c.in.Read(file) // a library may have no lock file
		fmt.Fprintf(sum, "%q\n", content)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// compile builds the job on the base, and caches the result. It returns false if dependencies are missing, so that the
// next review tries again; the user may have fetched them by then.
func compile(ctx context.Context, base *execute.Workspace, installed *Toolchains, job Job) (isCompiled bool, _ error) {
	c, err := Open(ctx, base, installed, job)
	if err != nil {
		return false, err
	}
	isCompiled = true
	for _, folder := range job.Folders {
		printed, err := c.Run(ctx, folder, "cargo", job.Compile...)
		if err != nil {
			return false, err
		}
		isCompiled = isCompiled && (printed.Status == 0 || ReadBuild(base, printed).Missing() == "")
	}
	return isCompiled, c.Keep()
}

// Keep saves the build output as the new cache. It does nothing unless the workspace is the base.
func (c *Cargo) Keep() error {
	if info, err := os.Lstat(c.target()); !c.in.IsBase || err != nil || !info.IsDir() {
		return nil //nolint:nilerr // with no folder, nothing has been compiled
	}
	cache, err := c.cache()
	if err != nil {
		return err
	}
	kept := filepath.Join(cache, "target")
	if err := os.RemoveAll(kept); err != nil {
		return err
	}
	return os.Rename(c.target(), kept)
}

// restore copies the cache back to the target folder in which it was built.
func (c *Cargo) restore() error {
	cache, err := c.cache()
	if err != nil {
		return err
	}
	kept := filepath.Join(cache, "target")
	if _, err := os.Stat(kept); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := copyWithTimes(kept, c.target()); err != nil {
		return err
	}
	return c.outdateSources()
}

// outdateSources forces the job's packages to be recompiled if the change touches any file that is not Rust source.
// Cargo detects changes by modification time, and does not know about files that a macro reads.
func (c *Cargo) outdateSources() error {
	isOther := func(file string) bool { return path.Ext(file) != ".rs" }
	if !slices.ContainsFunc(c.in.Changed, isOther) {
		return nil
	}
	now := time.Now()
	for _, folder := range c.job.Folders {
		for _, file := range slices.DeleteFunc(slices.Clone(c.in.Below(folder)), isOther) {
			if err := os.Chtimes(filepath.Join(c.in.Dir, file), now, now); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}

// copyWithTimes is like os.CopyFS, but preserves modification times, which Cargo uses to decide what to rebuild.
func copyWithTimes(from, to string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		source, copied := filepath.Join(from, name), filepath.Join(to, name)
		switch entry.Type() {
		case fs.ModeDir:
			return os.Mkdir(copied, 0o700)
		case fs.ModeSymlink:
			target, err := os.Readlink(source)
			if err != nil {
				return err
			}
			return os.Symlink(target, copied)
		case 0:
			return copyFile(source, copied)
		}
		return nil
	})
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
