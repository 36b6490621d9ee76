package export_test

import (
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/orangu/orangu/export"
)

func TestParseFormat(t *testing.T) {
	choices := []export.Format{export.FormatMarkdown, export.FormatCodeQuality}
	for name, want := range map[string]export.Format{
		"md": export.FormatMarkdown, "Code-Quality": export.FormatCodeQuality, "code_quality": export.FormatCodeQuality,
	} {
		if got, err := export.ParseFormat(name, choices...); got != want || err != nil {
			t.Errorf("%q gives %q, %v", name, got, err)
		}
	}
	_, err := export.ParseFormat("json", choices...)
	if err == nil || err.Error() != "choose from markdown, codequality" {
		t.Errorf("a format that is not a choice gives %v", err)
	}
}

func TestWriteRefusesWhatItCannotWrite(t *testing.T) {
	for _, format := range []export.Format{"", "html", export.FormatPDF} {
		if err := export.Write(io.Discard, sample(t, "model"), format, export.Options{}); err == nil {
			t.Errorf("%q is written, with no options", format)
		}
	}
}

// A linter sees only direct imports, and these rules are about what a program links in the end.
func TestWhatEachPackageLinks(t *testing.T) {
	const module = "github.com/orangu/orangu/"
	for packages, unwanted := range map[string][]string{
		"export/...": {module + "graph", module + "review/eval", "tree-sitter"},
		"forge/...":  {module + "graph", module + "review/eval", "tree-sitter", "maroto", "pdfcpu", "chroma"},
		"graph/...":  {module + "review"},
	} {
		linked, err := exec.CommandContext(t.Context(), "go", "list", "-deps", module+packages).Output()
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range unwanted {
			if strings.Contains(string(linked), name) {
				t.Errorf("%s links %s", packages, name)
			}
		}
	}
}
