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

// Machine is what code gets from the computer on which it runs.
type Machine struct {
	sandbox *sandbox.Sandbox
	// Checkout is the project's working tree, where its dependencies may be installed.
	Checkout string
	// Private are further folders of which code must see nothing, such as ORANGU_HOME.
	Private []string
	// Toolchains are folders that every command may read, each with its bin on the PATH.
	Toolchains []string
	// Limits bound each command.
	Limits Limits
}

// Limits bound a command. A zero field has a default that suits a real test suite.
type Limits = sandbox.Limits

// OpenMachine gives a machine with a sandbox that works, or says what to enable.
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

// Sandbox names the way in which code is confined.
func (m *Machine) Sandbox() string { return fmt.Sprint(m.sandbox.Method()) }

// Workspace is one version of a project on its stage. Its paths are from the top of the project, and in order.
// It is not safe for concurrent use.
type Workspace struct {
	// Dir holds the project, and Scratch is empty at first. Code can write in both, so once any has run,
	// read them only through [Workspace.Read] and [Workspace.ReadScratch].
	Dir, Scratch string
	// Checkout is as in [Machine]. Code never sees it, except for what [Workspace.Installed] gives.
	Checkout string
	// Paths are this version's files, and Changed those that the change adds, edits or removes.
	Paths, Changed []string
	// IsBase is set if all of the version is the base's, and so has been merged by people who are trusted.
	IsBase bool
	// Base, when set, is the version that [Workspace.VisitBase] puts on the stage.
	Base Version
	// Focus, when set, is the one file whose tests matter. A runner may leave out the others in its unit.
	Focus string

	version Version
	machine *Machine
	stage   *Stage
}

// Open resets a stage to a version. That ends the stage's earlier workspace.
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

// VisitBase lends the stage to the base, and then resets it to this version, with an empty scratch folder.
// It is for filling a cache with what cannot be built without executing the project. With no base it does nothing.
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

// Below gives this version's files in a folder and all below it.
func (w *Workspace) Below(folder string) []string {
	if folder == "." {
		return w.Paths
	}
	// A slash is followed by a zero in the order of characters.
	start, _ := slices.BinarySearch(w.Paths, folder+"/")
	end, _ := slices.BinarySearch(w.Paths, folder+"0")
	return w.Paths[start:end]
}

// maxReadBytes bounds a file that code may have written.
const maxReadBytes = 128 << 20

// Read gives a regular file of the copy. It follows no link out of it.
func (w *Workspace) Read(file string) ([]byte, error) { return readInside(w.Dir, file) }

// ReadScratch is [Workspace.Read] for the scratch folder.
func (w *Workspace) ReadScratch(file string) ([]byte, error) { return readInside(w.Scratch, file) }

// ReadCheckout is [Workspace.Read] for the checkout, as for a lock file that git ignores. A change may choose the
// folder, so code may be shown only a file of a fixed name that holds no secret.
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
		return nil, fmt.Errorf("%s is no regular file of at most %d MiB", file, maxReadBytes>>20)
	}
	return root.ReadFile(file)
}

// Relative gives a path that a program has printed as one from the top of the project.
func (w *Workspace) Relative(printed string) string {
	return path.Clean(strings.TrimPrefix(printed, w.Dir+"/"))
}

// Installed gives the absolute path of a folder of dependencies in the checkout, such as "web/node_modules", or "".
// One that git holds, or that lies behind a link which git holds, does not count: a change could point that anywhere.
func (w *Workspace) Installed(folder string) string {
	if w.Checkout == "" || !filepath.IsLocal(folder) || len(w.Below(folder)) > 0 {
		return ""
	}
	// The base lacks a file that the change adds there, but the checkout has it.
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

// LookUp gives the absolute path of an installed program, or "". It is never one in the checkout, so it is safe
// to give to [Ask].
func (w *Workspace) LookUp(program string) string { return shell.Outside(w.Checkout).LookUp(program) }

// Ask gives what an installed program says about itself. It runs outside the sandbox, and so in the root folder, where no
// file of the project can configure it or choose its version. The settings, as NAME=VALUE, override the user's environment.
func Ask(ctx context.Context, settings []string, program string, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = string(filepath.Separator)
	command.Env = append(os.Environ(), settings...)
	return command.Output()
}

// Cache gives a folder that lasts from run to run, for what a compiler has built. See [Command.Write].
func (w *Workspace) Cache(name string) (string, error) {
	folder := filepath.Join(w.stage.top, "cache", name)
	return folder, os.MkdirAll(folder, folderMode)
}

// Command is one program to start in the sandbox.
type Command struct {
	Args []string
	// Dir is a folder of the project, and is its top by default.
	Dir string
	// Environment holds NAME=VALUE. Besides it, a command gets only a home, a temporary folder, a PATH of the
	// system's folders after those in Path, CI=true and a UTF-8 locale.
	Environment, Path []string
	// Read are the folders of toolchains and dependencies that it may see.
	Read []string
	// Write are caches that it may fill. Later reviews believe what is there, so only a command that executes
	// nothing of the change may have any: a compiler by itself, or a run on the base.
	Write []string
}

// Printed is what a program has said by the time it ends. All of it is untrusted.
type Printed struct {
	Stdout, Stderr []byte
	Status         int
}

// Failure is the error of a run that has not done its job.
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

// Reason is why that leaves a review incomplete.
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

// refusePrivate keeps an oddly placed toolchain, such as one whose prefix is the user's home, from showing code the user's files.
func (m *Machine) refusePrivate(folder string) error {
	shown, err := filepath.EvalSymlinks(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	home, _ := os.UserHomeDir() // with none, there is none to hide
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
