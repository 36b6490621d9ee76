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

// npmSettings are the files that name the registry for pnpm, Bun and newer Yarn, whose lock files do not name it.
var npmSettings = []string{".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml"}

// former contains the files from before the change that a lock file is compared with.
type former struct {
	locks []lockFile
	// settings are the package manager's configuration files. A new lock file may use the hosts that they name.
	settings []lockFile
}

// base is the project before the change. Its files are listed lazily, since only a new lock file needs the list.
type base struct {
	source change.Source
	list   func() (baseFiles, error)
}

type baseFiles struct {
	byPath map[string]change.Side
	// locksIn lists the lock files by folder. removed lists the lock files that the change removes.
	locksIn map[string][]change.Side
	removed []change.Side
}

func newBase(ctx context.Context, reviewed *check.Change) base {
	return base{source: reviewed.Source, list: sync.OnceValues(func() (baseFiles, error) { return listBase(ctx, reviewed) })}
}

func listBase(ctx context.Context, reviewed *check.Change) (baseFiles, error) {
	files := baseFiles{byPath: map[string]change.Side{}, locksIn: map[string][]change.Side{}}
	if reviewed.Files != nil {
		head, err := reviewed.Files(ctx)
		if err != nil {
			return files, err
		}
		maps.Copy(files.byPath, head)
	}
	for _, item := range reviewed.Items {
		delete(files.byPath, item.New.Path)
	}
	for _, item := range reviewed.Items {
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

// formerOf returns what to compare a lock file with. For an edited file, that is its previous version. For a new file,
// it is the lock files of the same ecosystem that were in its folder or, if there were none, those that the change
// removes elsewhere.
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

// npmSettingsFor returns the npmSettings files in a folder and in the project's root.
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
