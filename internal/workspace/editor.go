package workspace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Editor gives the command that opens a file of the workspace at a line.
func (w *Workspace) Editor(ctx context.Context, name string, line int) (*exec.Cmd, error) {
	local, err := w.Tree(ctx).Locate(name)
	path := filepath.Join(w.Root, local)
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		return nil, err
	}
	editor, line := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), "vi"), max(line, 1)
	where := []string{fmt.Sprint("+", line), path}
	switch program := filepath.Base(strings.Fields(editor)[0]); {
	case slices.Contains([]string{"code", "codium", "cursor"}, program):
		where = []string{"--goto", fmt.Sprint(path, ":", line)}
	case slices.Contains([]string{"subl", "zed", "hx"}, program):
		where = []string{fmt.Sprint(path, ":", line)}
	}
	// The editor is the user's own command line. The path is only ever an argument.
	return exec.Command("sh", append([]string{"-c", editor + ` "$@"`, "sh"}, where...)...), nil
}
