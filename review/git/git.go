package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
)

// ErrNoRepository reports a folder that is in no git working tree.
var ErrNoRepository = errors.New("not in a git working tree")

// ErrRefused reports a repository that git will not open, such as one that another user owns.
// That is not the same as none: it has a history and a policy, which cannot be read.
var ErrRefused = errors.New("git cannot open the repository")

// LeastVersion is the oldest git that has `rev-parse --path-format`, and that takes settings from the environment.
const LeastVersion = "2.31"

var (
	noRepositoryText = regexp.MustCompile(`not a git repository|must be run in a work tree`)
	versionNumber    = regexp.MustCompile(`\d+\.\d+`)
)

// fixedSettings go before every command. They switch off what could show git other content than the commits hold,
// take a path for a pattern, start a program of the user's, or reorder the files.
var fixedSettings = []string{
	"--no-replace-objects", "--literal-pathspecs", "--no-optional-locks",
	"-c", "core.fsmonitor=false", "-c", "diff.autoRefreshIndex=true",
	"-c", "diff.orderFile=" + os.DevNull,
}

// Repo is a working tree.
type Repo struct {
	// Root is the tree's top folder, with links resolved.
	Root string
	// Prefix is the path from Root to the folder that was opened: "" or "a/b/".
	Prefix string
}

// Open finds the working tree that holds dir.
func Open(ctx context.Context, dir string) (*Repo, error) {
	here := &Repo{Root: dir}
	version, err := here.line(ctx, "version")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("git is not installed, or is not on PATH")
	}
	if isTooOld(version) {
		return nil, fmt.Errorf("%w: this is %s, and orangu needs %s or later", ErrRefused, version, LeastVersion)
	}
	root, err := here.line(ctx, "rev-parse", "--show-toplevel")
	if err != nil && !noRepositoryText.MatchString(err.Error()) {
		return nil, fmt.Errorf("%w: %w", ErrRefused, err)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; run orangu inside one, or name one with -C DIR (%w)", ErrNoRepository, err)
	}
	prefix, err := here.line(ctx, "rev-parse", "--show-prefix")
	return &Repo{Root: root, Prefix: prefix}, err
}

// isTooOld reads what `git version` prints, such as "git version 2.39.5 (Apple Git-154)".
func isTooOld(printed string) bool {
	number := versionNumber.FindString(printed)
	return number != "" && semver.Compare("v"+number, "v"+LeastVersion) < 0
}

// invocation is one run of git.
type invocation struct {
	args  []string
	env   []string
	stdin io.Reader
}

func (r *Repo) command(ctx context.Context, call invocation) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", slices.Concat(fixedSettings, call.args)...)
	cmd.Dir = r.Root
	cmd.Stdin = call.stdin
	// Git may start filters and helpers, which have no use for our key. The other variables would overrule our flags.
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "ORANGU_") || strings.HasSuffix(name, "_PATHSPECS") || name == "GIT_DIFF_OPTS"
	})
	cmd.Env = slices.Concat(inherited, []string{"LC_ALL=C", "GIT_TERMINAL_PROMPT=0"}, call.env)
	return cmd
}

func (r *Repo) invoke(ctx context.Context, call invocation) ([]byte, error) {
	var complaint bytes.Buffer
	cmd := r.command(ctx, call)
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		return nil, failure(call.args, complaint.String(), err)
	}
	return out, nil
}

// failure names the subcommand and, if git said why it failed, gives its words.
func failure(args []string, complaint string, err error) error {
	for len(args) > 2 && args[0] == "-c" {
		args = args[2:]
	}
	complaint = strings.Join(strings.Fields(complaint), " ")
	if complaint != "" {
		return fmt.Errorf("git %s: %s", args[0], strings.TrimPrefix(complaint, "fatal: "))
	}
	return fmt.Errorf("git %s: %w", args[0], err)
}

// line runs a command and gives its output without the last line break.
func (r *Repo) line(ctx context.Context, args ...string) (string, error) {
	out, err := r.invoke(ctx, invocation{args: args})
	return strings.TrimSuffix(string(out), "\n"), err
}

// optional is line for a query that fails when its answer is "none".
func (r *Repo) optional(ctx context.Context, args ...string) string {
	text, _ := r.line(ctx, args...)
	return text
}

// fields runs a command whose output is NUL-terminated.
func (r *Repo) fields(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.invoke(ctx, invocation{args: args})
	return splitFields(out), err
}

// Setting gives one of git's settings, or "".
func (r *Repo) Setting(ctx context.Context, key string) string {
	return r.optional(ctx, "config", "--get", key)
}

// OwnFolder is where git keeps this working tree's HEAD and index, or "" if git does not say.
func (r *Repo) OwnFolder(ctx context.Context) string {
	return r.optional(ctx, "rev-parse", "--absolute-git-dir")
}

// HooksFolder is where git looks for hooks, and managed is set if core.hooksPath has moved it out of git's own folder.
// Other repositories may then share it, or a tool may write it.
func (r *Repo) HooksFolder(ctx context.Context) (folder string, managed bool) {
	paths := r.ControlPaths(ctx)
	if len(paths) != 2 {
		return "", true
	}
	gitFolder, folder := paths[0], paths[1]
	return folder, !within(folder, gitFolder)
}

// ControlPaths gives the places whose content git runs or obeys, wherever they are set to be.
func (r *Repo) ControlPaths(ctx context.Context) []string {
	paths := r.optional(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir", "--git-path", "hooks")
	return strings.FieldsFunc(paths, func(c rune) bool { return c == '\n' })
}
