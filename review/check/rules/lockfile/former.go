package lockfile

import (
	"context"
	"fmt"
	"maps"
	"path"
	"strings"
	"sync"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// npmSettings name the registry for pnpm, Bun and the newer Yarn, whose lock files do not.
var npmSettings = []string{".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml"}

// former is what a lock file is compared with, as it was before the change.
type former struct {
	locks []lockFile
	// settings are the package manager's. A new lock file may use the hosts that they name.
	settings []lockFile
}

// base is the project before the change. It lists the files only if there is a new lock file.
type base struct {
	source change.Source
	list   func() (baseFiles, error)
}

type baseFiles struct {
	byPath map[string]change.Side
	// locksIn holds the lock files by their folder, and removed those that the change removes.
	locksIn map[string][]change.Side
	removed []change.Side
}

func newBase(ctx context.Context, whole *check.Change) base {
	return base{source: whole.Source, list: sync.OnceValues(func() (baseFiles, error) { return listBase(ctx, whole) })}
}

func listBase(ctx context.Context, whole *check.Change) (baseFiles, error) {
	files := baseFiles{byPath: map[string]change.Side{}, locksIn: map[string][]change.Side{}}
	if whole.Files != nil {
		head, err := whole.Files(ctx)
		if err != nil {
			return files, err
		}
		maps.Copy(files.byPath, head)
	}
	for _, item := range whole.Items {
		delete(files.byPath, item.New.Path)
	}
	for _, item := range whole.Items {
		if item.Old.Exists() {
			files.byPath[item.Old.Path] = item.Old
		}
		if !item.New.Exists() && change.IsLockFile(item.Old.Path) {
			files.removed = append(files.removed, item.Old)
		}
	}
	for name, side := range files.byPath {
		if change.IsLockFile(name) {
			files.locksIn[path.Dir(name)] = append(files.locksIn[path.Dir(name)], side)
		}
	}
	return files, nil
}

// formerOf gives an edited lock file's former self. For a new one, it gives the lock files of the same ecosystem that
// lay in its folder or, if there were none, those that the change removes elsewhere.
func (b base) formerOf(diff *change.Diff) (former, error) {
	if diff.Entry.Old.Exists() {
		return former{locks: []lockFile{{name: nameOf(diff.Entry.Old.Path), lines: diff.Before()}}}, nil
	}
	files, err := b.list()
	if err != nil {
		return former{}, err
	}
	folder, own := path.Dir(diff.Entry.Path()), ecosystemOf(nameOf(diff.Entry.Path()))
	locks := ofEcosystem(files.locksIn[folder], own)
	if len(locks) == 0 {
		locks = ofEcosystem(files.removed, own)
	}
	var earlier former
	if earlier.locks, err = b.read(locks); err != nil || own != npm {
		return earlier, err
	}
	earlier.settings, err = b.read(files.npmSettingsFor(folder))
	return earlier, err
}

func ofEcosystem(locks []change.Side, wanted ecosystem) (own []change.Side) {
	for _, side := range locks {
		if ecosystemOf(nameOf(side.Path)) == wanted {
			own = append(own, side)
		}
	}
	return own
}

// npmSettingsFor gives those of a folder, and of the top one.
func (f baseFiles) npmSettingsFor(folder string) (found []change.Side) {
	for _, name := range npmSettings {
		for _, file := range []string{path.Join(folder, name), name} {
			if side, exists := f.byPath[file]; exists {
				found = append(found, side)
			}
		}
	}
	return found
}

func (b base) read(sides []change.Side) ([]lockFile, error) {
	var files []lockFile
	for _, side := range sides {
		content, _, err := b.source.Load(change.Entry{Old: side})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", side.Path, err)
		}
		text := strings.ReplaceAll(change.Decode(content.Data), "\r\n", "\n")
		files = append(files, lockFile{name: nameOf(side.Path), lines: strings.Split(text, "\n")})
	}
	return files, nil
}
