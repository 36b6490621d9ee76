package toolbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Prune removes everything in the box, including partial downloads, except these packages on any of their platforms. It
// returns the names of the fully installed tools that it removed.
func (b Box) Prune(keep []Package) (removed []string, err error) {
	if b.Dir == "" {
		return nil, nil
	}
	wanted := map[string]bool{}
	for _, p := range keep {
		for platform := range p.Archives {
			wanted[p.folderName(platform)] = true
		}
	}
	removed, readyErr := removeOthers(filepath.Join(b.Dir, readyArea), wanted)
	_, partialErr := removeOthers(filepath.Join(b.Dir, partialArea), wanted)
	return removed, errors.Join(readyErr, partialErr)
}

func removeOthers(area string, wanted map[string]bool) (removed []string, err error) {
	entries, err := os.ReadDir(area)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		name := strings.TrimSuffix(strings.TrimSuffix(entry.Name(), lockSuffix), failureSuffix)
		if wanted[name] {
			continue
		}
		if err := os.RemoveAll(filepath.Join(area, entry.Name())); err != nil {
			return removed, err
		}
		removed = append(removed, name)
	}
	return removed, nil
}
