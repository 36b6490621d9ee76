package clone

import (
	"errors"
	"os"
	"syscall"
	"time"
)

// identity tells one working tree from another, by what the file system says of its git folder.
// A commit can set none of that, and nothing has to be written to the repository.
type identity struct {
	// Root is the top of the working tree.
	Root string `json:"root"`
	// Inode and Born are the git folder's, and survive a rename. An inode is given out again once its folder
	// is deleted, but with another time of birth. Born is 0 on a file system that does not record it.
	Inode uint64 `json:"inode"`
	Born  int64  `json:"born"`
	// Oldest is when the oldest entry of the git folder was last modified, which as a rule was at the cloning.
	// It survives a backup. Both times are in nanoseconds since 1970.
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

// continues reports whether this is the working tree that earlier was. A copy or a fresh clone is not.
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
