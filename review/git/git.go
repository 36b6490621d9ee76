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

// ErrNoRepository reports a folder that is not in a git working tree.
var ErrNoRepository = errors.New("not in a git working tree")

// ErrRefused reports a repository that git will not open, such as one that another user owns. Do not treat it like
// ErrNoRepository: the folder has a history and a policy, which cannot be read.
var ErrRefused = errors.New("git cannot open the repository")

// LeastVersion is the oldest git that has `rev-parse --path-format`, and that takes settings from the environment.
const LeastVersion = "2.31"

var (
	noRepositoryText = regexp.MustCompile(`not a git repository|must be run in a work tree`)
	versionNumber    = regexp.MustCompile(`\d+\.\d+`)
)

// fixedSettings go before every command. They stop git from substituting replacement objects for commits, treating a
// path as a pattern, starting the user's fsmonitor program, or reordering the files.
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

// Open finds the working tree that contains dir.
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
	// Hide ORANGU_ variables, since git may start filters and helpers that should not see the API key. The other
	// variables removed here would override our flags.
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "ORANGU_") || strings.HasSuffix(name, "_PATHSPECS") || name == "GIT_DIFF_OPTS"
	})
	cmd.Env = slices.Concat(inherited, []string{"LC_ALL=C", "GIT_TERMINAL_PROMPT=0"}, call.env)
	return cmd
}

func (r *Repo) invoke(ctx context.Context, call invocation) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := r.command(ctx, call)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, failure(call.args, stderr.String(), err)
	}
	return out, nil
}

// failure returns an error that names the git subcommand, with git's own message if it printed one.
func failure(args []string, stderr string, err error) error {
	for len(args) > 2 && args[0] == "-c" {
		args = args[2:]
	}
	stderr = strings.Join(strings.Fields(stderr), " ")
	if stderr != "" {
		return fmt.Errorf("git %s: %s", args[0], strings.TrimPrefix(stderr, "fatal: "))
	}
	return fmt.Errorf("git %s: %w", args[0], err)
}

// line runs a command and returns its output without the last line break.
func (r *Repo) line(ctx context.Context, args ...string) (string, error) {
	out, err := r.invoke(ctx, invocation{args: args})
	return strings.TrimSuffix(string(out), "\n"), err
}

// optional is like line, but returns "" on failure. It is for queries for which git fails when the answer is "none".
func (r *Repo) optional(ctx context.Context, args ...string) string {
	text, _ := r.line(ctx, args...)
	return text
}

// fields runs a command whose output is NUL-terminated.
func (r *Repo) fields(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.invoke(ctx, invocation{args: args})
	return splitFields(out), err
}

// Setting returns one of git's settings, or "".
func (r *Repo) Setting(ctx context.Context, key string) string {
	return r.optional(ctx, "config", "--get", key)
}

// OwnFolder is where git keeps this working tree's HEAD and index, or "" if git does not say.
func (r *Repo) OwnFolder(ctx context.Context) string {
	return r.optional(ctx, "rev-parse", "--absolute-git-dir")
}

// HooksFolder returns the folder in which git looks for hooks. managed is true if core.hooksPath has moved it out of
// the git folder, in which case other repositories may share it, or a tool may overwrite it.
func (r *Repo) HooksFolder(ctx context.Context) (folder string, managed bool) {
	paths := r.ControlPaths(ctx)
	if len(paths) != 2 {
		return "", true
	}
	gitFolder, folder := paths[0], paths[1]
	return folder, !within(folder, gitFolder)
}

// ControlPaths returns the absolute paths of the git folder and the hooks folder. Git obeys or executes their content.
func (r *Repo) ControlPaths(ctx context.Context) []string {
	paths := r.optional(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir", "--git-path", "hooks")
	return strings.FieldsFunc(paths, func(c rune) bool { return c == '\n' })
}
