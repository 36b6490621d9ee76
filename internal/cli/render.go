package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/google/renameio/v2"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/export/document"
	"github.com/orangu/orangu/export/pdf"
	"github.com/orangu/orangu/internal/workspace"
	"github.com/orangu/orangu/review"
)

// artifacts are what a pipeline step writes, the one that others are made from first.
var artifacts = []struct {
	format format
	file   string
}{
	{formatJSON, "report.json"},
	{formatMarkdown, "report.md"},
	{formatSARIF, "report.sarif"},
	{formatCodeQuality, "gl-code-quality-report.json"},
	{formatJUnit, "junit.xml"},
	{formatPDF, "report.pdf"},
}

func writePDF(w io.Writer, space *workspace.Workspace, pages *document.Document) (err error) {
	var font []byte
	if path := space.Config.PDFFont; path != "" {
		if font, err = os.ReadFile(path); err != nil {
			return fmt.Errorf("pdf_font: %w", err)
		}
	}
	return pdf.Write(w, pages, font)
}

func writeReport(w io.Writer, report *review.Report, as format) error {
	switch as {
	case formatJSON:
		return export.JSON(w, report)
	case formatMarkdown:
		return export.Markdown(w, report)
	case formatSARIF:
		return export.SARIF(w, report.Version, export.Issues(report))
	case formatCodeQuality:
		return export.CodeQuality(w, export.Issues(report))
	case formatJUnit:
		return export.JUnit(w, report)
	case formatBaseline:
		return export.Baseline(w, report)
	default:
		return export.Terminal(w, report, colourOf(w))
	}
}

// showReport writes a report to standard output. If that is a document for a
// program, whoever watches gets the verdict on standard error.
func (a *app) showReport(report *review.Report, as format) error {
	if err := writeReport(a.out, report, as); err != nil {
		return fmt.Errorf("the report was not written: %w", err)
	}
	if as != formatText {
		for _, cause := range export.Causes(report) {
			a.log.note(cause.String())
		}
		a.log.note(fmt.Sprintf("%s (%s)", export.Verdict(report), export.Counts(report)))
	}
	return nil
}

// writeFile leaves an existing file whole unless the new one is complete, and
// replaces a link instead of writing through it.
func writeFile(path string, write func(io.Writer) error) error {
	var content bytes.Buffer
	err := write(&content)
	if info, statErr := os.Stat(path); err == nil && statErr == nil && !info.Mode().IsRegular() {
		err = os.WriteFile(path, content.Bytes(), 0) // a device or a pipe, which must stay one
	} else if err == nil {
		err = renameio.WriteFile(path, content.Bytes(), 0o666)
	}
	if err != nil {
		return fmt.Errorf("%s was not written: %w", path, err)
	}
	return nil
}

// writeResult writes to a file, or to standard output for "" and "-".
func (a *app) writeResult(path string, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(a.out)
	}
	if err := writeFile(path, write); err != nil {
		return err
	}
	a.log.clearStatus()
	a.log.note("Wrote " + path)
	return nil
}
