package build_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/orangu/orangu/cmd/orangu/internal/build"
	"github.com/orangu/orangu/internal/testkit/gittest"
)

func TestSteps(t *testing.T) {
	for _, test := range []struct {
		files, words string
		configured   bool
		want         string
	}{
		{
			"Cargo.toml Makefile", "srv", false,
			"cargo fmt; cargo clippy; cargo build --release --jobs 2 --bin srv; cargo test --release --jobs 2 --bin srv",
		},
		{
			"CMakeLists.txt clang-format.sh", "DEBUG", true,
			"bash clang-format.sh; cmake -S . -B build -DCMAKE_BUILD_TYPE=Debug; cmake --build build -j 2",
		},
		{"CMakeLists.txt build/CMakeCache.txt", "install", true, "cmake --build build -j 2 --target install"},
		{
			"configure meson.build config.status Makefile", "", false,
			"make distclean; sh ./configure CFLAGS=-O2 CXXFLAGS=-O2; make -j 2",
		},
		{"configure config.status Makefile", "docs debug", true, "make -j 2 docs"},
		{
			"meson.build build/build.ninja", "debug", false,
			"meson setup build --reconfigure --buildtype=debug; meson compile -C build -j 2",
		},
		{"pom.xml src/frontend/package-lock.json", "verify", false,
			"npm ci; npm run fix; npm run check; mvn -P release verify"},
		{"setup.cfg", "debug", false, "pip install -e ."},
		{"setup.cfg", "docs", false, `this kind of project has no targets, so "docs" cannot be built`},
		{"go.mod Makefile", "debug ./cmd/x", false, "go build -p 2 -gcflags=all=-N -l ./cmd/x"},
		{"makefile", "debug release", false, "name at most one profile, debug or release, and one target"},
		{"README", "", false, build.ErrNoToolchain.Error()},
	} {
		folder := gittest.At(t, t.TempDir())
		for name := range strings.FieldsSeq(test.files) {
			folder.Write(gittest.Files{name: ""})
		}
		request, err := build.Parse(strings.Fields(test.words))
		request.Root, request.Workers, request.Configured = folder.Dir, 2, test.configured
		var lines []string
		if err == nil {
			var steps []build.Step
			steps, err = request.Steps()
			for _, step := range steps {
				lines = append(lines, strings.Join(step.Args, " "))
			}
		}
		if got := strings.Join(lines, "; "); got != test.want && fmt.Sprint(err) != test.want {
			t.Errorf("%s, %s: %s, %v", test.files, test.words, got, err)
		}
	}
}
