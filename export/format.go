package export

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/orangu/orangu/export/document"
	"github.com/orangu/orangu/export/issue"
	"github.com/orangu/orangu/export/tty"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
)

// Format is an output format, named as for --format.
type Format string

// The formats of a report.
const (
	FormatText        Format = "text"
	FormatMarkdown    Format = "markdown"
	FormatJSON        Format = "json"
	FormatPDF         Format = "pdf"
	FormatSARIF       Format = "sarif"
	FormatCodeQuality Format = "codequality"
	FormatJUnit       Format = "junit"
	FormatBaseline    Format = "baseline"
)

// ParseFormat reads one of the choices as people type it, such as "md" or "Code-Quality".
func ParseFormat(name string, choices ...Format) (Format, error) {
	format := Format(strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name)))
	if format == "md" {
		format = FormatMarkdown
	}
	if slices.Contains(choices, format) {
		return format, nil
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return "", fmt.Errorf("choose from %s", strings.Join(names, ", "))
}

// Printer makes a PDF. The one in export/pdf is passed in, and not imported, so that a program that
// only posts comments does not link the PDF libraries and their fonts.
type Printer interface {
	Print(w io.Writer, pages *document.Document) error
}

// Options are settings that apply only to some formats.
type Options struct {
	// Colour styles FormatText.
	Colour tty.Colour
	// Width, when set, is the column at which FormatText wraps prose.
	Width int
	// Pipeline makes FormatText advise dismissing a finding by a comment on the pull request, instead of by a local command.
	Pipeline bool
	// PDF is required by FormatPDF. The usual value is pdf.Printer{}.
	PDF Printer
}

// Write writes a report in a format.
func Write(w io.Writer, report *review.Report, format Format, options Options) error {
	switch format {
	case FormatText:
		return Terminal(w, report, options)
	case FormatMarkdown:
		return Markdown(w, report)
	case FormatJSON:
		return JSON(w, report)
	case FormatPDF:
		if options.PDF == nil {
			return errors.New("a PDF needs a printer; set Options.PDF to pdf.Printer{}")
		}
		return options.PDF.Print(w, Pages(report))
	case FormatSARIF:
		return issue.SARIF(w, issue.Run{Version: report.Version, Tools: Tools(report), Notes: NotExamined(report)}, Issues(report))
	case FormatCodeQuality:
		return issue.CodeQuality(w, Issues(report))
	case FormatJUnit:
		return JUnit(w, report)
	case FormatBaseline:
		return JSON(w, review.NewBaseline(report))
	default:
		return fmt.Errorf("a report cannot be written as %q", format)
	}
}

// JSON writes any value as an indented document that is also safe to print: it escapes the characters
// that JSON allows and that a terminal or a pipeline's runner would act on.
func JSON[T any](w io.Writer, value T) error { return safe.WriteJSON(w, value) }
