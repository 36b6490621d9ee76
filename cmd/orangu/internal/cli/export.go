package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/ci"
	"github.com/orangu/orangu/cmd/orangu/internal/session"
	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/export/document"
	"github.com/orangu/orangu/export/pdf"
	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/graph/duplicates"
	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/connect"
	"github.com/orangu/orangu/review/project"
)

const maxConsoleBytes = 32 << 20

// exportJob is what each target of export works from.
type exportJob struct {
	project *project.Project
	title   title
	stamp   document.Stamp
	args    []string
	format  export.Format
}

// exported is a target's content: its pages with their file's name, and how it writes any format but the PDF.
type exported struct {
	name  string
	pages func() *document.Document
	write func(io.Writer) error
}

// gatherer makes one target's content.
type gatherer func(ctx context.Context, job exportJob) (exported, error)

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export TARGET",
		Short: "Write a report as a PDF, or in another format",
		Long: "A PDF goes to a file at the top of the workspace, and any other format to standard output, " +
			"unless -o names a file.",
		Example: `  orangu export auto-review
  orangu export auto-review --from report.json --format sarif
  make 2>&1 | orangu export console -o build.pdf`,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("name what to export: review, auto-review, duplicates, pr, statistics or console")
		},
	}
	cmd.AddCommand(
		a.exportReportCommand(project.LastReview, "The last review by a person, or else by a model"),
		a.exportReportCommand(project.LastAutoReview, "The last review by a model"),
		a.exportDuplicatesCommand(),
		a.exportTarget("pr", "Every open pull or merge request", 0, gatherRequests),
		a.exportStatisticsCommand(),
		a.exportTarget("console", "Standard input, or else the last transcript of the prompt", 0, a.gatherConsole),
	)
	return cmd
}

// exportTarget makes a subcommand of export, which offers the given formats beside PDF, Markdown and JSON.
func (a *app) exportTarget(use, short string, mostArgs int, gather gatherer, more ...export.Format) *cobra.Command {
	var (
		path string
		as   export.Format
	)
	cmd := &cobra.Command{
		Use: use, Short: short, Args: cobra.MaximumNArgs(mostArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.export(cmd.Context(), gather, exportJob{args: args, format: as}, path)
		},
	}
	cmd.Flags().StringVarP(&path, "output", "o", "", "write to `FILE`, or with - to standard output")
	common := []export.Format{export.FormatPDF, export.FormatMarkdown, export.FormatJSON}
	addFormatFlags(cmd, &as, slices.Concat(common, more)...)
	return cmd
}

func (a *app) export(ctx context.Context, gather gatherer, job exportJob, path string) error {
	p, err := a.open(ctx)
	if err != nil {
		return err
	}
	job.project, job.title = p, titleOf(ctx, p)
	job.stamp = document.Stamp{
		Repository: job.title.repository, Branch: job.title.branch, Version: programVersion(), Time: time.Now(),
	}
	content, err := gather(ctx, job)
	if err != nil {
		return err
	}
	if job.format != export.FormatPDF {
		return a.writeResult(p, path, content.write)
	}
	printer := pdf.SystemPrinter(p.Settings().PDFFont())
	path = cmp.Or(path, filepath.Join(p.Root(), content.name))
	return a.writeResult(p, path, func(w io.Writer) error { return printer.Print(w, content.pages()) })
}

// asPages is for a target whose Markdown is that of its pages.
func asPages[T any](job exportJob, name string, data T, pages func() *document.Document) exported {
	write := func(w io.Writer) error {
		if job.format == export.FormatJSON {
			return export.JSON(w, data)
		}
		return pages().Markdown(w)
	}
	return exported{name: name, pages: pages, write: write}
}

func (a *app) exportReportCommand(slot project.Slot, short string) *cobra.Command {
	var from string
	gather := func(ctx context.Context, job exportJob) (exported, error) {
		report, err := savedReport(job.project, from, slot)
		if errors.Is(err, project.ErrNoReport) || errors.Is(err, project.ErrOutdated) {
			report, err = job.project.Last(slot, project.LastAutoReview)
		}
		if err != nil {
			return exported{}, err
		}
		result := exportedReport(report, job.format)
		if job.format == export.FormatBaseline {
			baseline, err := job.project.Baseline(ctx, report)
			if err != nil {
				return exported{}, err
			}
			result.write = func(w io.Writer) error { return export.JSON(w, baseline) }
		}
		return result, nil
	}
	cmd := a.exportTarget(string(slot), short, 0, gather,
		export.FormatText, export.FormatSARIF, export.FormatCodeQuality, export.FormatJUnit, export.FormatBaseline)
	cmd.Flags().StringVar(&from, "from", "", "read `REPORT` in place of the last one")
	return cmd
}

func exportedReport(report *review.Report, as export.Format) exported {
	return exported{
		name:  title{report.Scope.Repository, report.Scope.Branch}.fileName("review.pdf"),
		pages: func() *document.Document { return export.Pages(report) },
		write: func(w io.Writer) error { return export.Write(w, report, as, lookOf(w)) },
	}
}

func (a *app) exportDuplicatesCommand() *cobra.Command {
	options := duplicatesOptions{limit: 100}
	gather := func(ctx context.Context, job exportJob) (exported, error) {
		options.format = job.format
		search, err := a.duplicateSearch(ctx, job.project, job.args, options.compare)
		if err != nil {
			return exported{}, err
		}
		report, err := search.Report(ctx)
		if err != nil {
			return exported{}, err
		}
		address, _ := ci.AddressOf(ctx, job.project) // with no forge there are no links
		link := func(path string, first, last int) string {
			return address.LinesURL(cmp.Or(job.title.branch, "HEAD"), path, first, last)
		}
		masker := secrets.Masker{}.With(connect.Keys(job.project.Settings())...)
		text := func(path string) string {
			content, _ := search.Index.Source.Text(path) // a file that has just gone shows no code
			masked, _ := masker.File(path, content)
			return masked
		}
		return exported{
			name: job.title.fileName("duplicates.pdf"),
			pages: func() *document.Document {
				return report.Pages(job.stamp, duplicates.Project{Link: link, Text: text}, options.limit)
			},
			write: func(w io.Writer) error { return writeDuplicates(w, report, options) },
		}, nil
	}
	cmd := a.exportTarget("duplicates [THRESHOLD]", "Copied code, with links to the forge", 1, gather,
		export.FormatSARIF, export.FormatCodeQuality)
	addComparisonFlags(cmd, &options.compare)
	addCountFlag(cmd, &options.limit, "limit", 0, 1<<30, "put `N` groups in the PDF, or with 0 all (default 100)")
	return cmd
}

// openRequests is the JSON form of schemas/pr.schema.json.
type openRequests struct {
	SchemaVersion int             `json:"schema_version"`
	Requests      []forge.Request `json:"requests"`
}

func gatherRequests(ctx context.Context, job exportJob) (exported, error) {
	address, remote, err := openForge(ctx, job.project)
	if err != nil {
		return exported{}, err
	}
	requests, err := remote.OpenRequests(ctx)
	if err != nil {
		return exported{}, fmt.Errorf("the open pull requests of %s cannot be read: %w", address.Project, err)
	}
	pages := func() *document.Document { return forge.RequestPages(job.stamp, requests) }
	return asPages(job, fileName(job.title.repository, "pr.pdf"), openRequests{1, requests}, pages), nil
}

func (a *app) exportStatisticsCommand() *cobra.Command {
	var options statisticsOptions
	gather := func(ctx context.Context, job exportJob) (exported, error) {
		if len(job.args) > 0 && job.args[0] != "total" {
			return exported{}, fmt.Errorf("%q is not total", job.args[0])
		}
		figures, err := statisticsOf(ctx, job.project, len(job.args) > 0, options.since)
		if err != nil {
			return exported{}, err
		}
		pages := func() *document.Document { return figures.Pages(job.stamp, options.detail()) }
		return asPages(job, fileName(job.title.repository, "statistics.pdf"), figures, pages), nil
	}
	cmd := a.exportTarget("statistics [total]", "Activity by year and author", 1, gather)
	options.addFlags(cmd)
	return cmd
}

// console is the JSON form of schemas/console.schema.json.
type console struct {
	SchemaVersion int      `json:"schema_version"`
	Lines         []string `json:"lines"`
}

func (a *app) gatherConsole(_ context.Context, job exportJob) (exported, error) {
	text, err := a.consoleText(job.project)
	if err != nil {
		return exported{}, err
	}
	if len(text) > maxConsoleBytes {
		return exported{}, fmt.Errorf("the text is over the limit of %d MiB", maxConsoleBytes>>20)
	}
	lines := document.ConsoleLines(change.Decode(text))
	pages := func() *document.Document { return document.Console(job.stamp, lines) }
	return asPages(job, job.title.fileName("console.pdf"), console{1, lines}, pages), nil
}

func (a *app) consoleText(p *project.Project) ([]byte, error) {
	// A pipe that brings nothing must not export a conversation in its place.
	if isPipeOrFile(a.in) {
		return io.ReadAll(io.LimitReader(a.in, maxConsoleBytes+1))
	}
	text, _ := os.ReadFile(session.TranscriptPath(p)) // with none, the page says that there is no text
	return text, nil
}

func isPipeOrFile(in io.Reader) bool {
	file, ok := in.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice == 0
}
