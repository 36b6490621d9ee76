package custom_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/orangu/orangu/review/check/tests/teststest"
	"github.com/orangu/orangu/review/execute/runners/custom"
)

// framework is an installed dependency. As an autoloader does, it finds the project from its own real path.
const framework = `cd "$(dirname "$(readlink -f "$0")")/.." && . ./price.sh || exit 2
echo '<testsuite>' > "$JUNIT_DIR/all.xml"
for file in tests/*.sh; do
	printf '<testcase name="%s" file="%s" line="1">' "$(basename "$file" .sh)" "$file"
	(. "./$file") || echo '<failure message="wrong price"/>'
	echo '</testcase>'
done >> "$JUNIT_DIR/all.xml"
echo '</testsuite>' >> "$JUNIT_DIR/all.xml"
`

func TestChanges(t *testing.T) {
	checkout := t.TempDir()
	if err := os.Mkdir(filepath.Join(checkout, "vendor"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(checkout, "vendor", "run.sh"), []byte(framework), 0o644); err != nil {
		t.Fatal(err)
	}
	teststest.RunInEach(t, custom.Runner("sh vendor/run.sh", []string{"vendor"}), checkout, "testdata/*.txtar")
}

func TestMissingDependencies(t *testing.T) {
	teststest.Run(t, custom.Runner("sh vendor/run.sh", []string{"vendor"}), t.TempDir(), "testdata/missing/*.txtar")
}

func TestACommandThatWritesNoResultsOnTheBase(t *testing.T) {
	teststest.Run(t, custom.Runner("sh check.sh", nil), "", "testdata/silent/*.txtar")
}
