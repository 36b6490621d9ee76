// Package editor opens a project's files in the user's own editor.
// It only builds the [Command], since the caller has to release the terminal while the editor runs.
package editor

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/orangu/orangu/cmd/orangu/internal/files"
)

// Command returns the command that opens a file of the tree at a line, in VISUAL, EDITOR or else vi.
func Command(tree files.Tree, name string, line int) (*exec.Cmd, error) {
	local, err := tree.Locate(name)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(tree.Dir, local)
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	editor := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), "vi")
	// The editor setting is the user's own shell command. The path is passed as an argument, so the shell never parses it.
	args := append([]string{"-c", editor + ` "$@"`, "sh"}, position(editor, path, max(line, 1))...)
	command := exec.Command("sh", args...)
	command.Dir = tree.Dir
	return command, nil
}

// position returns the arguments that take an editor to a line.
func position(editor, path string, line int) []string {
	switch filepath.Base(strings.Fields(editor)[0]) {
	case "code", "codium", "cursor":
		return []string{"--goto", fmt.Sprint(path, ":", line)}
	case "subl", "zed", "hx":
		return []string{fmt.Sprint(path, ":", line)}
	default:
		return []string{fmt.Sprint("+", line), path}
	}
}
