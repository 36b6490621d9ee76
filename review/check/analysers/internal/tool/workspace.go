package tool

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/orangu/orangu/internal/bom"
	"github.com/orangu/orangu/review/execute"
)

// Workspace is one side of a change, in a folder that only this run of the tool uses.
// All its paths are from the top of the project, and all its lists are sorted.
type Workspace struct {
	// Dir contains the copy, and Scratch is an empty folder outside it. The tool may write in both. A copy has the
	// project's symbolic links, none of which leads out of it.
	Dir, Scratch string
	// Checkout is as in [Machine].
	Checkout string

	// Targets are the files to analyse. There is at least one. Diagnostics in other files are dropped.
	Targets []string
	// Files are those in Dir, and Paths all the project's on this side, copied or not.
	Files, Paths []string
	// Changed are the paths that the change adds, edits, removes or renames, among those that the tool serves or reads.
	// They are the same on both sides, so some may be missing here.
	Changed []string
	// OwnSettings has this side's text of each settings file that the change modifies; Dir has the base's version. The
	// text is nil for a file that this side lacks. Use it only for what describes the project, such as its language
	// version, and never for anything that turns a check off.
	OwnSettings map[string][]byte
	// IsBase is set for the base. Its diagnostics are only used to recognise old ones on the head, so false alarms need
	// not be filtered out.
	IsBase bool
	// Sandbox starts programs in the copy. It is set only for a tool that [Tool.Executes] the project.
	Sandbox *execute.Workspace

	program found
	base    side
	// unrecognised are the extensionless scripts in Dir that are in another language. Files leaves them out.
	unrecognised []string
}

// Run starts the tool's program in the copy, with no credentials in its environment. It is safe for concurrent use.
func (w *Workspace) Run(ctx context.Context, command Command) (Printed, error) {
	if w.Sandbox != nil {
		return Printed{}, errUnconfined
	}
	return w.program.run(ctx, w.Dir, command)
}

// Program is the absolute path of the tool's program.
func (w *Workspace) Program() string { return w.program.path }

// ProgramVersion is the version of an installed command, such as "3.1.2".
func (w *Workspace) ProgramVersion() string { return w.program.version }

// Read returns the content of a file in the copy.
func (w *Workspace) Read(path string) ([]byte, error) {
	if w.Sandbox != nil {
		return w.Sandbox.Read(path)
	}
	if !filepath.IsLocal(path) {
		return nil, &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
	}
	return os.ReadFile(filepath.Join(w.Dir, path))
}

// Text returns a file of the copy without its byte order mark, and "" for one that is not there.
func (w *Workspace) Text(path string) string {
	content, _ := w.Read(path)
	return bom.Decode(content)
}

// OwnText is [Workspace.Text], but returns this side's own text of a settings file. See [Workspace.OwnSettings].
func (w *Workspace) OwnText(path string) string {
	if own, differs := w.OwnSettings[path]; differs {
		return bom.Decode(own)
	}
	return w.Text(path)
}

// Before returns the content that a file had before the change. It fails for one that was missing or is too large.
func (w *Workspace) Before(path string) ([]byte, error) {
	old := w.base[path]
	if !old.Exists() {
		return nil, &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
	}
	content, err := old.load()
	if err == nil && content.Oversize {
		return nil, fmt.Errorf("%s is too large", path)
	}
	return content.Data, err
}

// ReadPlain is [Workspace.Read] without a byte order mark, and with LF line endings.
func (w *Workspace) ReadPlain(path string) ([]byte, error) {
	content, err := w.Read(path)
	return bytes.ReplaceAll(bytes.TrimPrefix(content, []byte("\uFEFF")), []byte("\r\n"), []byte("\n")), err
}

// Arguments prefixes paths with "./", so that no tool mistakes one for an option or an @file, and splits them into
// batches that each fit on a command line.
func Arguments(paths []string) (batches [][]string) {
	const maxBatchBytes = 100 << 10
	size := maxBatchBytes
	for _, path := range paths {
		if size+len(path) > maxBatchBytes {
			batches, size = append(batches, nil), 0
		}
		last := len(batches) - 1
		batches[last] = append(batches[last], "./"+path)
		size += len(path) + len("./ ")
	}
	return batches
}

// Relative makes a path that a tool printed relative to the project's root. For a file outside the copy, the result is
// not [filepath.IsLocal].
func (w *Workspace) Relative(path string) string {
	if inside, isInside := strings.CutPrefix(path, w.Dir+"/"); isInside {
		path = inside
	}
	return filepath.Clean(path)
}

// withoutFolders keeps the names of temporary folders out of a message, since they differ from run to run.
func (w *Workspace) withoutFolders(message string) string {
	return strings.NewReplacer(w.Dir+"/", "", w.Dir, ".", w.Scratch+"/", "").Replace(message)
}

// IsInLink reports whether a folder is a symbolic link or a submodule, or lies in one. Paths lists nothing in those.
func (w *Workspace) IsInLink(folder string) bool {
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if has(w.Paths, folder) {
			return true
		}
	}
	return false
}
