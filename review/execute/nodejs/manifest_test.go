package nodejs

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAnInstalledPackageIsCurrentOnlyWithinItsRange(t *testing.T) {
	for _, test := range []struct {
		installed, wanted string
		isCurrent         bool
	}{
		{"1.3.0", "^1.2.0", true},
		{"1.1.0", "^1.2.0", false},
		{"2.0.0", "^1.2.0", false},
		{"0.2.5", "^0.2.0", true},
		{"0.3.0", "^0.2.0", false},
		{"0.0.2", "^0.0.1", false},
		{"1.2.9", "~1.2.0", true},
		{"1.3.0", "~1.2.0", false},
		{"1.2.0", "1.2.0", true},
		{"1.2.1", "1.2.0", false},
		{"1.0.0", "^2.0.0-rc.1", false},
		{"1.0.0", "latest", true},
	} {
		folder := t.TempDir()
		if err := os.WriteFile(filepath.Join(folder, ManifestName), []byte(`{"version": "`+test.installed+`"}`), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := IsCurrent(folder, test.wanted); got != test.isCurrent {
			t.Errorf("%s for %s: got %t", test.installed, test.wanted, got)
		}
	}
}
