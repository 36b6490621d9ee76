package rust

// This file finds an installed toolchain. Its programs are started by their own paths, and never through rustup,
// which would fetch whatever a project's toolchain file names.

import (
	"cmp"
	"context"
	"fmt"
	"go/version"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/orangu/orangu/internal/bom"
	"github.com/orangu/orangu/review/execute"
)

// Install says how to get Rust.
const Install = "Install Rust from https://rustup.rs."

// toolchainFiles are in the order in which rustup prefers them.
var toolchainFiles = []string{"rust-toolchain", "rust-toolchain.toml"}

// Toolchain is an installed Rust.
type Toolchain struct {
	root string
	// Version is the compiler's, such as "1.95.0".
	Version string
}

// Program returns the path of a program of the toolchain, such as "cargo". The program may not be installed.
func (t Toolchain) Program(name string) string { return filepath.Join(t.root, "bin", name) }

// IsAtLeast compares its version with one such as "1.74".
func (t Toolchain) IsAtLeast(oldest string) bool {
	release, _, _ := strings.Cut(t.Version, "-")
	return version.Compare("go"+release, "go"+oldest) >= 0 // Go numbers its releases in the same way
}

// folders returns the toolchain's folders that the sandbox may read. The root itself is left out, since it may be /usr.
func (t Toolchain) folders() []string {
	return []string{filepath.Join(t.root, "bin"), filepath.Join(t.root, "lib"), filepath.Join(t.root, "libexec")}
}

// Toolchains finds the toolchains for one project, and caches each one's description.
type Toolchains struct{ byChannel map[string]Toolchain }

// For returns the toolchain that a package asks for, or else the user's default. The error is [execute.Missing] if the
// toolchain is not installed. The base falls back to the default instead, since the change may have upgraded from a
// toolchain that the user no longer has.
func (t *Toolchains) For(ctx context.Context, in *execute.Workspace, folder string) (Toolchain, error) {
	channel := channelOf(in, folder)
	compiler, isInstalled := compilerOf(channel)
	if !isInstalled && !in.IsBase {
		return Toolchain{}, execute.Missing(fmt.Sprintf("Rust %s is not installed. Run `rustup toolchain install %[1]s`.", channel))
	}
	if known, isKnown := t.byChannel[channel]; isKnown {
		return known, nil
	}
	found, err := describe(ctx, cmp.Or(compiler, in.LookUp("rustc")))
	if err != nil {
		return Toolchain{}, err
	}
	if t.byChannel == nil {
		t.byChannel = map[string]Toolchain{}
	}
	t.byChannel[channel] = found
	return found, nil
}

// officialChannel matches only official channel names, so that a change cannot select a path or a custom linked
// toolchain.
var officialChannel = regexp.MustCompile(`^(?:stable|beta|nightly|\d+\.\d+(?:\.\d+)?)(?:-[\w-]+)?$`)

// channelOf returns what the nearest toolchain file names, or "".
func channelOf(in *execute.Workspace, folder string) string {
	for _, above := range execute.FoldersAbove(path.Join(folder, Manifest)) {
		for _, name := range toolchainFiles {
			content, err := in.Read(path.Join(above, name))
			if err != nil {
				continue
			}
			var settings struct{ Toolchain struct{ Channel string } }
			text := bom.Decode(content)
			if toml.Unmarshal([]byte(text), &settings) != nil {
				settings.Toolchain.Channel = strings.TrimSpace(text) // the older format is just the channel's name
			}
			return officialChannel.FindString(settings.Toolchain.Channel)
		}
	}
	return ""
}

// hostSuffix matches the host triple that rustup appends to a channel's name. It does not match a date, since
// nightly-2025-01-01 is a different channel from nightly.
var hostSuffix = regexp.MustCompile(`^(?:-[a-z][\w-]*)?$`)

// compilerOf returns the path of a channel's rustc. If channel is empty or rustup is not installed, it returns "" and
// true, meaning that the default compiler should be used.
func compilerOf(channel string) (compiler string, isInstalled bool) {
	folder := filepath.Join(userFolder("RUSTUP_HOME", ".rustup"), "toolchains")
	installed, err := os.ReadDir(folder)
	if channel == "" || err != nil {
		return "", true
	}
	for _, entry := range installed {
		if rest, isNamed := strings.CutPrefix(entry.Name(), channel); isNamed && hostSuffix.MatchString(rest) {
			return filepath.Join(folder, entry.Name(), "bin", "rustc"), true
		}
	}
	return "", false
}

func userFolder(variable, inHome string) string {
	if named := os.Getenv(variable); filepath.IsAbs(named) {
		return named
	}
	home, _ := os.UserHomeDir() // without a home folder, the lookups just fail
	return filepath.Join(string(filepath.Separator), home, inHome)
}

func describe(ctx context.Context, compiler string) (Toolchain, error) {
	root, version := ask(ctx, compiler, "--print", "sysroot"), strings.Fields(ask(ctx, compiler, "--version"))
	if ctx.Err() != nil {
		return Toolchain{}, ctx.Err()
	}
	found := Toolchain{root: root}
	if _, err := os.Stat(found.Program("cargo")); err != nil || !filepath.IsAbs(root) || len(version) < 2 {
		return Toolchain{}, execute.Missing("Cargo is not installed. " + Install)
	}
	found.Version = version[1]
	return found, nil
}

// ask returns "" if the compiler does not answer.
func ask(ctx context.Context, compiler string, args ...string) string {
	printed, err := execute.Ask(ctx, []string{"RUSTUP_AUTO_INSTALL=0"}, compiler, args...)
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(printed))
}
