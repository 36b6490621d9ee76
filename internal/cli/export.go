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
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/export/document"
	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/internal/workspace"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

const maxConsoleBytes = 32 << 20

// exportJob is one run of export.
type exportJob struct {
	*app
	space      *workspace.Workspace
	stamp      document.Stamp
	args       []string
	from, path string
	format     format
	duplicates duplicatesOptions
}

// exported is a target's content: its pages, and how it writes any format but the PDF.
type exported struct {
	name  string
	pages func() *document.Document
	write func(io.Writer) error
}

var exportTargets = []struct {
	use, short string
	mostArgs   int
	more       []format
	make       func(*exportJob, context.Context) (exported, error)
}{
	{"review", "The last review by a person, or else by a model", 0, reportFormats,
		func(j *exportJob, _ context.Context) (exported, error) {
			return j.report(workspace.LastReview, workspace.LastAutoReview)
		}},
	{"auto-review", "The last review by a model", 0, reportFormats,
		func(j *exportJob, _ context.Context) (exported, error) { return j.report(workspace.LastAutoReview) }},
	{"duplicates [THRESHOLD]", "Copied functions, with links to the forge", 1, []format{formatSARIF, formatCodeQuality}, (*exportJob).copies},
	{"pr", "Every open pull or merge request", 0, nil, (*exportJob).requests},
	{"statistics [total]", "Activity by year, month and author", 1, nil, (*exportJob).figures},
	{"console", "Standard input, or else the last transcript of the prompt", 0, nil, (*exportJob).console},
}

var reportFormats = []format{formatText, formatSARIF, formatCodeQuality, formatJUnit, formatBaseline}

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "export TARGET",
		Short:   "Write a report as a PDF, or in another format",
		Long:    "A PDF goes to a file at the top of the workspace, and any other format to standard output, unless -o names a file.",
		Example: "  orangu export auto-review\n  orangu export auto-review --from report.json --format sarif\n  make 2>&1 | orangu export console -o build.pdf",
		RunE: func(*cobra.Command, []string) error {
			return errors.New("name what to export: review, auto-review, duplicates, pr, statistics or console")
		},
	}
	for _, target := range exportTargets {
		job := &exportJob{app: a}
		sub := &cobra.Command{
			Use: target.use, Short: target.short, Args: cobra.MaximumNArgs(target.mostArgs),
			RunE: func(cmd *cobra.Command, args []string) error {
				job.args = args
				return job.run(cmd.Context(), target.make)
			},
		}
		sub.Flags().StringVarP(&job.path, "output", "o", "", "write to `FILE`, or with - to standard output")
		addFormatFlags(sub, &job.format, slices.Concat([]format{formatPDF, formatMarkdown, formatJSON}, target.more)...)
		if strings.HasSuffix(sub.Name(), "review") {
			sub.Flags().StringVar(&job.from, "from", "", "read `REPORT` in place of the last one")
		}
		if sub.Name() == "duplicates" {
			sub.Flags().BoolVar(&job.duplicates.selection.All, "all", false, "compare the whole project with itself, even on a branch")
			addBaseFlag(sub, &job.duplicates.selection.Base)
		}
		cmd.AddCommand(sub)
	}
	return cmd
}

func (j *exportJob) run(ctx context.Context, gather func(*exportJob, context.Context) (exported, error)) (err error) {
	if j.space, err = j.workspace(ctx); err != nil {
		return err
	}
	title := j.space.Title(ctx)
	j.stamp = document.Stamp{Repository: title.Repository, Branch: title.Branch, Version: programVersion(), Time: time.Now()}
	content, err := gather(j, ctx)
	switch {
	case err != nil:
		return err
	case j.format != formatPDF:
		return j.writeResult(j.path, content.write)
	}
	return j.writeResult(cmp.Or(j.path, filepath.Join(j.space.Root, content.name)), func(w io.Writer) error { return printerOf(j.space).Print(w, content.pages()) })
}

// asPages is for a target whose Markdown is that of its pages.
func asPages[T any](j *exportJob, name string, data T, pages func() *document.Document) exported {
	return exported{name, pages, func(w io.Writer) error {
		if j.format == formatJSON {
			return export.JSON(w, data)
		}
		return pages().Markdown(w)
	}}
}

func (j *exportJob) title() workspace.Title {
	return workspace.Title{Repository: j.stamp.Repository, Branch: j.stamp.Branch}
}

func (j *exportJob) report(slots ...workspace.Slot) (exported, error) {
	report, err := savedReport(j.space, j.from, slots[0])
	if errors.Is(err, workspace.ErrNoReport) {
		report, err = j.space.Last(slots...)
	}
	if err != nil {
		return exported{}, err
	}
	return exported{
		workspace.Title{Repository: report.Scope.Repository, Branch: report.Scope.Branch}.FileName("review.pdf"),
		func() *document.Document { return export.Pages(report) },
		func(w io.Writer) error { return writeReport(w, report, j.format) },
	}, nil
}

// savedReport reads the named file or, with none, the newest report in the slots.
func savedReport(space *workspace.Workspace, from string, slots ...workspace.Slot) (*review.Report, error) {
	if from != "" {
		return workspace.ReadReport(from)
	}
	return space.Last(slots...)
}

func (j *exportJob) copies(ctx context.Context) (exported, error) {
	j.duplicates.format = j.format
	search, err := j.duplicateSearch(ctx, j.args, j.duplicates)
	if err != nil {
		return exported{}, err
	}
	report, err := search.Report(ctx)
	address, _ := j.space.Address(ctx) // with no forge there are no links
	link := func(path string, first, last int) string {
		return address.LinesURL(cmp.Or(j.stamp.Branch, "HEAD"), path, first, last)
	}
	return exported{
		j.title().FileName("duplicates.pdf"),
		func() *document.Document { return report.Pages(j.stamp, link) },
		func(w io.Writer) error { return writeDuplicates(w, report, j.duplicates) },
	}, err
}

func (j *exportJob) requests(ctx context.Context) (exported, error) {
	address, project, err := j.space.Forge(ctx)
	if err != nil {
		return exported{}, err
	}
	requests, err := project.OpenRequests(ctx)
	if err != nil {
		return exported{}, fmt.Errorf("the open requests of %s cannot be read: %w", address.Project, err)
	}
	return asPages(j, j.title().RepositoryFileName("pr.pdf"), struct {
		SchemaVersion int             `json:"schema_version"`
		Requests      []forge.Request `json:"requests"`
	}{1, requests}, func() *document.Document { return forge.RequestPages(j.stamp, requests) }), nil
}

func (j *exportJob) figures(ctx context.Context) (exported, error) {
	if len(j.args) > 0 && j.args[0] != "total" {
		return exported{}, fmt.Errorf("%q is not total", j.args[0])
	}
	figures, err := j.space.Statistics(ctx, len(j.args) > 0)
	return asPages(j, j.title().RepositoryFileName("statistics.pdf"), figures, func() *document.Document { return figures.Pages(j.stamp) }), err
}

func (j *exportJob) console(context.Context) (exported, error) {
	var (
		text []byte
		err  error
	)
	// A pipe that brings nothing must not export a conversation in its place.
	if isPipeOrFile(j.in) {
		text, err = io.ReadAll(io.LimitReader(j.in, maxConsoleBytes+1))
	} else {
		text, _ = os.ReadFile(j.space.TranscriptPath()) // with none, the page says that there is no text
	}
	if len(text) > maxConsoleBytes {
		err = fmt.Errorf("the text is over the limit of %d MiB", maxConsoleBytes>>20)
	}
	lines := document.ConsoleLines(change.Decode(text))
	return asPages(j, j.title().FileName("console.pdf"), struct {
		SchemaVersion int      `json:"schema_version"`
		Lines         []string `json:"lines"`
	}{1, lines}, func() *document.Document { return document.Console(j.stamp, lines) }), err
}

func isPipeOrFile(in io.Reader) bool {
	file, ok := in.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice == 0
}
