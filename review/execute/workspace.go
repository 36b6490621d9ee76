package execute

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/internal/sandbox"
	"github.com/orangu/orangu/internal/shell"
	"github.com/orangu/orangu/review"
)

// Machine is the sandbox, together with what it exposes of this computer to the project's code.
type Machine struct {
	sandbox *sandbox.Sandbox
	// Checkout is the project's working tree, where its dependencies may be installed.
	Checkout string
	// Private are further folders that sandboxed code must never see, such as ORANGU_HOME.
	Private []string
	// Toolchains are folders that every command may read, each with its bin on the PATH.
	Toolchains []string
	// Limits bound each command.
	Limits Limits
}

// Limits bound a command. A zero field has a default that suits a real test suite.
type Limits = sandbox.Limits

// OpenMachine returns a Machine with a working sandbox, or an error that says what to enable.
func OpenMachine(ctx context.Context, checkout string, private ...string) (*Machine, error) {
	box, err := sandbox.Open(ctx)
	if err != nil {
		return nil, err
	}
	return NewMachine(box, checkout, private...), nil
}

// NewMachine is [OpenMachine] with a sandbox that is open already.
func NewMachine(box *sandbox.Sandbox, checkout string, private ...string) *Machine {
	return &Machine{sandbox: box, Checkout: checkout, Private: private}
}

// Sandbox returns the name of the sandboxing method, such as bubblewrap.
func (m *Machine) Sandbox() string { return fmt.Sprint(m.sandbox.Method()) }

// Workspace is one version of a project on its stage. Its lists of paths are sorted, and relative to the project's
// root. It is not safe for concurrent use.
type Workspace struct {
	// Dir contains the project, and Scratch starts empty. Sandboxed code can write to both, so once any has run, read
	// them only through [Workspace.Read] and [Workspace.ReadScratch].
	Dir, Scratch string
	// Checkout is as in [Machine]. Sandboxed code never sees it, except for the folders that [Workspace.Installed]
	// returns.
	Checkout string
	// Paths are this version's files, and Changed those that the change adds, edits or removes.
	Paths, Changed []string
	// IsBase is set if the version is exactly the base, whose code is trusted because it has already been merged.
	IsBase bool
	// Base, when set, is the version that [Workspace.VisitBase] puts on the stage.
	Base Version
	// Focus, when set, is the one file whose tests matter. A runner may leave out the others in its unit.
	Focus string

	version Version
	machine *Machine
	stage   *Stage
}

// Open resets a stage to a version, and returns a workspace on it. Any earlier workspace on that stage becomes invalid.
func (m *Machine) Open(ctx context.Context, stage *Stage, version Version, changed []string) (*Workspace, error) {
	paths, err := stage.Reset(ctx, version)
	if err != nil {
		return nil, err
	}
	scratch := filepath.Join(stage.top, "scratch")
	if err := removeAll(scratch); err != nil {
		return nil, err
	}
	w := &Workspace{
		Dir: stage.Dir(), Scratch: scratch, Checkout: m.Checkout, Paths: paths, Changed: changed,
		version: version, machine: m, stage: stage,
	}
	return w, os.Mkdir(scratch, folderMode)
}

// VisitBase resets the stage to the base, calls visit, and then resets the stage to this version with an empty scratch
// folder. Use it to fill a cache whose content cannot be built without executing the project. It does nothing if Base
// is not set.
func (w *Workspace) VisitBase(ctx context.Context, visit func(base *Workspace) error) error {
	if w.Base.Files == nil {
		return nil
	}
	base, err := w.machine.Open(ctx, w.stage, w.Base, w.Changed)
	if err != nil {
		return err
	}
	base.IsBase = true
	if err := visit(base); err != nil {
		return err
	}
	_, err = w.machine.Open(ctx, w.stage, w.version, w.Changed)
	return err
}

// Has reports whether this version has a file.
func (w *Workspace) Has(file string) bool {
	_, isThere := slices.BinarySearch(w.Paths, file)
	return isThere
}

// Below returns this version's files in a folder and all below it.
func (w *Workspace) Below(folder string) []string {
	if folder == "." {
		return w.Paths
	}
	// "0" is the next byte after "/", so these two bounds enclose every path that starts with folder + "/".
	start, _ := slices.BinarySearch(w.Paths, folder+"/")
	end, _ := slices.BinarySearch(w.Paths, folder+"0")
	return w.Paths[start:end]
}

// maxReadBytes limits the size of a file that is read, since sandboxed code may have written it.
const maxReadBytes = 128 << 20

// Read returns the content of a regular file in the copy. It refuses to follow a link out of the copy.
func (w *Workspace) Read(file string) ([]byte, error) { return readInside(w.Dir, file) }

// ReadScratch is [Workspace.Read] for the scratch folder.
func (w *Workspace) ReadScratch(file string) ([]byte, error) { return readInside(w.Scratch, file) }

// ReadCheckout is [Workspace.Read] for the checkout, for example to get a lock file that git ignores. A change may
// control the folder, so pass the content to sandboxed code only if the file has a fixed name and contains no secret.
func (w *Workspace) ReadCheckout(file string) ([]byte, error) { return readInside(w.Checkout, file) }

func readInside(dir, file string) ([]byte, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	info, err := root.Stat(file)
	if err != nil {
		return nil, err
	}
	// Opening a named pipe would wait for ever.
	if !info.Mode().IsRegular() || info.Size() > maxReadBytes {
		return nil, fmt.Errorf("%s is not a regular file of at most %d MiB", file, maxReadBytes>>20)
	}
	return root.ReadFile(file)
}

// Relative converts a path that a program has printed to one relative to the project's root.
func (w *Workspace) Relative(printed string) string {
	return path.Clean(strings.TrimPrefix(printed, w.Dir+"/"))
}

// Installed returns the absolute path of a dependency folder in the checkout, such as "web/node_modules", or "". A
// folder that git tracks, or that is behind a tracked link, does not count, since a change could point it anywhere.
func (w *Workspace) Installed(folder string) string {
	if w.Checkout == "" || !filepath.IsLocal(folder) || len(w.Below(folder)) > 0 {
		return ""
	}
	// Check Changed too: the base's Paths lack a file that the change adds there, but the checkout has it.
	if slices.ContainsFunc(w.Changed, func(file string) bool { return strings.HasPrefix(file, folder+"/") }) {
		return ""
	}
	for step := folder; step != "."; step = path.Dir(step) {
		if w.Has(step) || slices.Contains(w.Changed, step) {
			return ""
		}
	}
	inCheckout := filepath.Join(w.Checkout, folder)
	if info, err := os.Stat(inCheckout); err != nil || !info.IsDir() {
		return ""
	}
	return inCheckout
}

// LookUp returns the absolute path of an installed program, or "". It never returns a program inside the checkout, so
// the result is safe to pass to [Ask].
func (w *Workspace) LookUp(program string) string { return shell.Outside(w.Checkout).LookUp(program) }

// Ask runs an installed program to query it, as with --version, and returns its standard output. The program runs
// outside the sandbox, so it starts in "/", where no file of the project can configure it or choose its version.
// settings are NAME=VALUE pairs that override the user's environment.
func Ask(ctx context.Context, settings []string, program string, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = string(filepath.Separator)
	command.Env = append(os.Environ(), settings...)
	return command.Output()
}

// Cache returns a folder that lasts from run to run, for what a compiler has built. See [Command.Write].
func (w *Workspace) Cache(name string) (string, error) {
	folder := filepath.Join(w.stage.top, "cache", name)
	return folder, os.MkdirAll(folder, folderMode)
}

// Command is one program to start in the sandbox.
type Command struct {
	Args []string
	// Dir is a folder of the project, and is its top by default.
	Dir string
	// Environment lists NAME=VALUE pairs, and Path lists folders to put on PATH before the system's. Apart from these,
	// a command gets only a home, a temporary folder, CI=true and a UTF-8 locale.
	Environment, Path []string
	// Read are the folders of toolchains and dependencies that it may see.
	Read []string
	// Write are cache folders that the command may write to. Later reviews trust their content, so set this only for a
	// command that executes none of the change's code: a compiler by itself, or a run on the base.
	Write []string
}

// Printed is the output and exit status of a finished program. All of it is untrusted.
type Printed struct {
	Stdout, Stderr []byte
	Status         int
}

// Failure returns an error with the exit status and an excerpt of the output, for a run that failed.
func (p Printed) Failure() error {
	excerpt := shell.Excerpt{Limit: 800}
	_, _ = excerpt.Write(bytes.TrimSpace(slices.Concat(p.Stdout, p.Stderr))) // it never fails
	if excerpt.String() == "" {
		return fmt.Errorf("it ended with status %d and no output", p.Status)
	}
	return fmt.Errorf("it ended with status %d: %s", p.Status, safe.Unstyled(excerpt.String()))
}

// Stopped is the error of a command that has reached one of its limits.
type Stopped struct{ Limit sandbox.Limit }

func (s Stopped) Error() string {
	return fmt.Sprintf("it was stopped at the sandbox's limit on %v", s.Limit)
}

// Reason returns the reason with which the review is marked incomplete.
func (s Stopped) Reason() review.Reason {
	if s.Limit == sandbox.Time {
		return review.Timeout
	}
	return review.TooLarge
}

// systemPath follows a command's own folders on its PATH.
var systemPath = []string{"/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin", "/sbin"}

// Run starts a command in the sandbox, and waits for it. What its status means is up to the caller.
func (w *Workspace) Run(ctx context.Context, command Command) (Printed, error) {
	command.Read = slices.Concat(command.Read, w.machine.Toolchains)
	for _, folder := range w.machine.Toolchains {
		command.Path = append(slices.Clip(command.Path), filepath.Join(folder, "bin"))
	}
	for _, folder := range command.Read {
		if err := w.machine.refusePrivate(folder); err != nil {
			return Printed{}, err
		}
	}
	searched := strings.Join(slices.Concat(command.Path, systemPath), string(os.PathListSeparator))
	var stdout, stderr bytes.Buffer
	ended, err := w.machine.sandbox.Run(ctx, sandbox.Job{
		Args:        command.Args,
		Dir:         filepath.Join(w.Dir, command.Dir),
		Environment: append([]string{"PATH=" + searched, "CI=true", "LANG=C.UTF-8"}, command.Environment...),
		Read:        command.Read,
		Write:       append([]string{w.Dir, w.Scratch}, command.Write...),
		Limits:      w.machine.Limits,
		Stdout:      &stdout,
		Stderr:      &stderr,
	})
	if err == nil && ended.Stopped != "" {
		err = Stopped{Limit: ended.Stopped}
	}
	return Printed{Stdout: stdout.Bytes(), Stderr: stderr.Bytes(), Status: ended.Status}, err
}

// refusePrivate returns an error if letting the sandbox read the folder would expose the user's files, as with a
// toolchain whose prefix is the user's home.
func (m *Machine) refusePrivate(folder string) error {
	shown, err := filepath.EvalSymlinks(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	home, _ := os.UserHomeDir() // without a home folder, there is nothing to hide
	closed := slices.Clone(m.Private)
	if m.Checkout != "" {
		closed = append(closed, filepath.Join(m.Checkout, ".git"))
	}
	wide := []string{home, m.Checkout, filepath.Join(home, ".local"), filepath.Join(home, ".config")}
	for _, private := range slices.Concat(closed, wide) {
		resolved, err := filepath.EvalSymlinks(private)
		if err != nil || !filepath.IsAbs(private) {
			continue
		}
		if isWithin(resolved, shown) || slices.Contains(closed, private) && isWithin(shown, resolved) {
			return Missing(fmt.Sprintf("The tests need %s, and the sandbox must not see %s. Install them in a folder of their own.", folder, private))
		}
	}
	return nil
}

func isWithin(name, folder string) bool {
	relative, err := filepath.Rel(folder, name)
	return err == nil && filepath.IsLocal(relative)
}
