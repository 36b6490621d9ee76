package cli

import (
	"fmt"
	"io"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/export/pdf"
	"github.com/orangu/orangu/internal/workspace"
	"github.com/orangu/orangu/review"
)

func printerOf(space *workspace.Workspace) pdf.Printer {
	return pdf.Printer{FontFile: space.Config.PDFFont}
}

func writeReport(w io.Writer, report *review.Report, as format) error {
	return export.Write(w, report, export.Format(as), export.Options{Colour: colourOf(w)})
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

// writeResult writes to a file, or to standard output for "" and "-".
func (a *app) writeResult(path string, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(a.out)
	}
	if err := export.WriteFile(path, write); err != nil {
		return err
	}
	a.log.clearStatus()
	a.log.note("Wrote " + path)
	return nil
}
