package rust_test

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/sandbox/sandboxtest"
	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/rust"
)

type texts = map[string]string

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func folderOf(t *testing.T, files texts) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	return folder
}

func manifest(name string, more ...string) string {
	return "[package]\nname = '" + name + "'\nversion = '1.0.0'\nedition = '2021'\n" + strings.Join(more, "\n")
}

func with(files, more texts) texts {
	files = maps.Clone(files)
	maps.Copy(files, more)
	return files
}

// opener gives a function that puts a version on one stage.
func opener(t *testing.T, checkout string) func(files texts) *execute.Workspace {
	t.Helper()
	t.Setenv("TMPDIR", t.TempDir())
	machine := execute.NewMachine(sandboxtest.Open(t), checkout)
	stage, err := execute.OpenStage(t.Context(), checkout)
	must(t, err)
	t.Cleanup(func() { must(t, stage.Close()) })
	return func(files texts) *execute.Workspace {
		in, err := machine.Open(t.Context(), stage, execute.Texts(files), nil)
		must(t, err)
		return in
	}
}

// cargoRun gives all that is printed as the package at the top is built and run.
func cargoRun(t *testing.T, in *execute.Workspace) string {
	t.Helper()
	cargo, err := rust.Open(t.Context(), in, &rust.Toolchains{}, rust.Job{Name: "run", Folders: []string{"."}, Compile: []string{"build"}})
	must(t, err)
	printed, err := cargo.Run(t.Context(), ".", "cargo", "run")
	must(t, errors.Join(err, cargo.Keep()))
	if printed.Status != 0 {
		t.Fatal(printed.Failure())
	}
	return string(printed.Stdout)
}

var vendored = texts{
	"vendor/money/Cargo.toml":           manifest("money"),
	"vendor/money/src/lib.rs":           "pub const PRICE: u32 = 7;",
	"vendor/money/.cargo-checksum.json": `{"files": {}}`,
}

const useVendor = "[source.crates-io]\nreplace-with = 'kept'\n[source.kept]\ndirectory = 'vendor'\n"

func shop(code string) texts {
	return texts{"Cargo.toml": manifest("shop", "[dependencies]", "money = '1'"), "src/main.rs": "fn main() {" + code + "}"}
}

func TestDependenciesStayCompiledAndNothingOfAChangeIsKept(t *testing.T) {
	t.Setenv("CARGO_HOME", filepath.Join(folderOf(t, with(vendored, texts{".cargo/config.toml": useVendor})), ".cargo"))
	open := opener(t, "")
	for _, code := range []string{
		`println!("says {}", money::PRICE); std::fs::write(std::env::var("CARGO_TARGET_DIR").unwrap() + "/left", "").unwrap();`,
		`println!("says {}", money::PRICE); assert!(std::fs::read(std::env::var("CARGO_TARGET_DIR").unwrap() + "/left").is_err());`,
	} {
		head := open(shop(code))
		head.Base = execute.Texts(shop(""))
		if got := cargoRun(t, head); !strings.Contains(got, "says 7") || strings.Contains(got, "Compiling money") {
			t.Errorf("got %s", got)
		}
	}
}

func TestCodeSeesNoTokenOfTheUsers(t *testing.T) {
	const registries = "[registries.firm]\nindex = 'sparse+https://me:hunter2@firm.invalid/'\ntoken = 'hunter2'\n"
	users := folderOf(t, with(vendored, texts{".cargo/config.toml": useVendor + registries, ".cargo/credentials.toml": registries}))
	t.Setenv("CARGO_HOME", filepath.Join(users, ".cargo"))
	got := cargoRun(t, opener(t, "")(shop(`for home in [&std::env::var("CARGO_HOME").unwrap(), "`+users+`/.cargo"] {
		for name in ["config.toml", "credentials.toml"] { println!("{:?}", std::fs::read_to_string(format!("{home}/{name}"))) }
	}`)))
	if !strings.Contains(got, "firm.invalid") || strings.Contains(got, "hunter2") {
		t.Errorf("got %s", got)
	}
}

func TestTheCheckoutGivesIgnoredCratesAndNoneOfItsOwnCode(t *testing.T) {
	checkout := folderOf(t, with(vendored, shop(`println!("the checkout");`)))
	in := opener(t, checkout)(with(shop(`println!("the copy {}", money::PRICE);`), texts{".cargo/config.toml": useVendor}))
	if got := cargoRun(t, in); !strings.Contains(got, "the copy 7") {
		t.Errorf("got %s", got)
	}
}

func TestAToolchainFileChoosesOnlyAmongThoseInstalled(t *testing.T) {
	open := opener(t, "")
	standard, err := new(rust.Toolchains).For(t.Context(), open(nil), ".")
	must(t, err)
	t.Setenv("PATH", filepath.Dir(standard.Program("rustc"))+string(os.PathListSeparator)+os.Getenv("PATH"))
	home := folderOf(t, texts{"toolchains/nightly-2020-01-01-any-host/bin/rustc": ""})
	t.Setenv("RUSTUP_HOME", home)
	must(t, os.Symlink(filepath.Dir(filepath.Dir(standard.Program("rustc"))), filepath.Join(home, "toolchains/1.50.0-any-host")))
	for text, want := range (texts{
		"\uFEFF[toolchain]\r\nchannel = '1.5'\r\n": "Run `rustup toolchain install 1.5`.",
		"nightly\n":                         "Run `rustup toolchain install nightly`.",
		"[toolchain]\nchannel = '1.50.0'\n": "",
		"[toolchain]\nchannel = '../..'\n":  "",
		"[toolchain]\npath = '/opt/own'\n":  "",
	}) {
		got, err := new(rust.Toolchains).For(t.Context(), open(texts{"rust-toolchain.toml": text}), "crates/shop")
		missing, _ := errors.AsType[execute.Missing](err)
		if !strings.HasSuffix(string(missing), want) || want == "" && got.Version != standard.Version {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
}

func TestWhichPackagesAFileAffects(t *testing.T) {
	packages := rust.PackagesIn(opener(t, "")(texts{
		"Cargo.toml":                  "[workspace]",
		"core/Cargo.toml":             manifest("core"),
		"core/src/lib.rs":             `#![doc = include_str!("../README.md")]`,
		"core/tests/input/Cargo.toml": manifest("input", "[dependencies]", "core.path = '../..'"),
		"app/Cargo.toml":              manifest("app", "[target.'cfg(unix)'.dependencies]", "base = { package = 'core' }"),
		"kit/Cargo.toml":              manifest("kit", "[dev-dependencies]", "app = '1'"),
		"cli/Cargo.toml":              manifest("cli", "[build-dependencies]", "kit = '1'"),
		"fuzz/Cargo.toml":             manifest("fuzz", "metadata.cargo-fuzz = true", "[dependencies]", "core = '1'"),
	}))
	for file, want := range (texts{
		"core/src/lib.rs": "app core kit", "core/README.md": "app core kit", "core/CHANGES.md": "", "core/tests/input/src/lib.rs": "core",
		"kit/data.json": "cli kit", "Cargo.lock": "app cli core kit", ".cargo/config.toml": "app cli core kit", "tools/release.py": "",
	}) {
		if got := packages.AffectedBy(file); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s affects %q, want %q", file, got, want)
		}
	}
}
