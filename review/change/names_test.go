package change_test

import (
	"testing"

	"github.com/orangu/orangu/review/change"
)

func TestOnlyAPackageManagersOwnNameIsALockFile(t *testing.T) {
	for path, want := range map[string]bool{
		"go.sum": true, "web/Cargo.lock": true, "PACKAGE-LOCK.JSON": true, "gemfiles/rails7.gemfile.lock": true,
		"evil.lock": false, "my-go.sum": false, "yarn.lock.js": false, "yarn.lock/index.js": false,
	} {
		if got := change.IsLockFile(path); got != want {
			t.Errorf("%s: got %t", path, got)
		}
	}
}

func TestTextThatSteersABuildIsNoDocument(t *testing.T) {
	for path, want := range map[string]bool{
		"README.md": true, "NOTES.TXT": true, "docs/guide.rst": true, "docs/requirements.md": true,
		"page.mdx": false, "README": false, "main.go": false,
		"CMakeLists.txt": false, "conanfile.txt": false, "dev-requirements.txt": false,
		"Requirements/base.txt": false, "constraints-3.12.txt": false,
	} {
		if got := change.IsDocument(path); got != want {
			t.Errorf("%s: got %t", path, got)
		}
	}
}

func TestANameOnlyLooksBinary(t *testing.T) {
	for path, want := range map[string]bool{
		"a.PNG": true, "a.svg": true, "a.tar.gz": true, "x/.DS_Store": true, "a.png.js": false, "tool": false,
	} {
		if got := added(regular(path)).LooksBinary(); got != want {
			t.Errorf("%s: got %t", path, got)
		}
		// Only its content can excuse it.
		if skip := (change.Rules{}).SkipOf(regular(path)); skip != "" {
			t.Errorf("%s is skipped as %s for its name alone", path, skip)
		}
	}
}
