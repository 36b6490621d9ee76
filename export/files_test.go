package export_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/export/pdf"
)

func writing(text string, result error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, result)
	}
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q, %v; want %q", filepath.Base(path), got, err, want)
	}
}

func TestWriteFileSparesWhatIsThere(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	if err := errors.Join(export.WriteFile(target, writing("old", nil)), os.Symlink(target, link)); err != nil {
		t.Fatal(err)
	}

	failure := errors.New("cut short")
	if err := export.WriteFile(target, writing("half", failure)); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	wantContent(t, target, "old")

	if err := export.WriteFile(link, writing("new", nil)); err != nil {
		t.Fatal(err)
	}
	wantContent(t, link, "new")
	wantContent(t, target, "old")
}

func TestABadFontCostsOnlyThePDF(t *testing.T) {
	write := func(printer pdf.Printer) ([]string, error) {
		dir := t.TempDir()
		err := export.WriteArtifacts(dir, sample(t, "model"), printer)
		return slices.DeleteFunc(export.ArtifactNames(), func(name string) bool {
			info, err := os.Stat(filepath.Join(dir, name))
			return err != nil || info.Size() == 0
		}), err
	}
	all := []string{
		"report.json", "report.md", "report.sarif", "gl-code-quality-report.json", "junit.xml", "report.pdf",
	}
	if written, err := write(pdf.Printer{}); err != nil || !slices.Equal(written, all) {
		t.Errorf("wrote %v, %v", written, err)
	}
	if written, err := write(pdf.Printer{FontFile: "missing.ttf"}); err == nil || !slices.Equal(written, all[:5]) {
		t.Errorf("with a bad font, wrote %v, %v", written, err)
	}
}
