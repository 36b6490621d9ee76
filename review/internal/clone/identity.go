package clone

import (
	"errors"
	"os"
	"syscall"
	"time"
)

// identity distinguishes working trees by the file system's metadata for their git folders.
// A commit cannot forge that metadata, and reading it writes nothing to the repository.
type identity struct {
	// Root is the top of the working tree.
	Root string `json:"root"`
	// Inode and Born are the git folder's inode and creation time, which both survive a rename. An
	// inode can be reused after its folder is deleted, but then has a different creation time. Born is
	// 0 if the file system does not record it.
	Inode uint64 `json:"inode"`
	Born  int64  `json:"born"`
	// Oldest is the earliest modification time among the git folder's entries, which is usually the time of cloning.
	// It survives a restore from backup. Both times are in nanoseconds since 1970.
	Oldest int64 `json:"oldest"`
}

func identify(root, gitFolder string) (identity, error) {
	info, err := os.Stat(gitFolder)
	if err != nil {
		return identity{}, err
	}
	stat, hasInode := info.Sys().(*syscall.Stat_t)
	if !hasInode {
		return identity{}, errors.ErrUnsupported
	}
	entries, err := os.ReadDir(gitFolder)
	if err != nil {
		return identity{}, err
	}
	id := identity{Root: root, Inode: stat.Ino, Born: birthOf(gitFolder)}
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			continue // git's lock files come and go
		}
		if modified := info.ModTime().UnixNano(); id.Oldest == 0 || modified < id.Oldest {
			id.Oldest = modified
		}
	}
	return id, nil
}

// continues reports whether id is the same working tree as earlier, possibly moved or restored.
// A copy or a fresh clone is not.
func (id identity) continues(earlier identity) bool {
	sameRoot := id.Root == earlier.Root
	// Some archives keep only whole seconds.
	sameAge := id.Oldest == earlier.Oldest || id.Oldest == earlier.Oldest-earlier.Oldest%int64(time.Second)
	switch {
	case id.Inode != earlier.Inode || id.Born != earlier.Born:
		// It may have been restored from a backup, or be in a new container of the same image.
		return sameRoot && sameAge
	case id.Born == 0:
		return sameRoot || sameAge
	default:
		return true
	}
}
