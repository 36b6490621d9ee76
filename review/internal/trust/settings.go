package trust

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/orangu/orangu/internal/textfile"
	"github.com/orangu/orangu/review/config"
)

// Home is the user's orangu folder.
type Home struct {
	// Path is absolute.
	Path string
	// InTree is the folder's path within the working tree, if it is inside the tree.
	InTree string
}

// FindHome returns the named folder, or else ORANGU_HOME or the default.
// It rejects a folder in which the repository tracks files.
func (b Boundary) FindHome(ctx context.Context, named string) (Home, error) {
	path := cmp.Or(named, os.Getenv("ORANGU_HOME"))
	if path == "" {
		user, err := os.UserHomeDir()
		if err != nil {
			return Home{}, fmt.Errorf("%w; set ORANGU_HOME to a folder for orangu's files", err)
		}
		path = filepath.Join(user, ".orangu")
	}
	home := Home{Path: filepath.Clean(b.abs(path))}
	for _, name := range b.namesInTree(home.Path) {
		home.InTree = name
	}
	if err := b.RefuseTracked(ctx, home.Path); err != nil {
		return Home{}, fmt.Errorf("ORANGU_HOME: %w", err)
	}
	return home, nil
}

// Configuration is the result of reading the user's configuration.
type Configuration struct {
	User config.File
	// PolicyFile is set if the file that the user named belongs to the repository. It is that file's path in the tree.
	PolicyFile string
}

// ReadConfiguration reads the named file or else the user's own. A named file that
// belongs to the repository sets policy only, and the user's own is read beside it.
func (b Boundary) ReadConfiguration(ctx context.Context, home Home, named string) (Configuration, error) {
	var read Configuration
	path := filepath.Join(home.Path, config.FileName)
	if named = b.abs(named); named != "" {
		if _, err := os.Stat(named); err != nil {
			return Configuration{}, fmt.Errorf("--config: %w", err)
		}
		read.PolicyFile = b.repositoryName(ctx, named)
		if read.PolicyFile == "" {
			path = named
		}
	}
	text, err := textfile.Read(path, config.MaxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return read, nil
	}
	if err != nil {
		return Configuration{}, err
	}
	read.User, err = config.Parse(path, text, config.FromUser)
	return read, err
}
