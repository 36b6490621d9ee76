package cli

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/export/issue"
	"github.com/orangu/orangu/graph/duplicates"
	"github.com/orangu/orangu/review/git"
)

type duplicatesOptions struct {
	selection        git.Selection
	pairs, failOnNew bool
	limit            int
	format           format
}

func (a *app) duplicatesCommand() *cobra.Command {
	options := duplicatesOptions{limit: 50}
	cmd := &cobra.Command{
		Use:   "duplicates [THRESHOLD]",
		Short: "Find functions that are copies of each other",
		Long: `Find functions of the same shape. The threshold is 90, 90% or 0.9, and 80% by default.
On a branch, its new and changed functions are compared with the whole project.`,
		Example: "  orangu duplicates\n  orangu duplicates 90 --all --pairs --json\n  orangu duplicates --fail-on-new",
		Args:    cobra.MaximumNArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return a.duplicates(cmd.Context(), args, options) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&options.selection.All, "all", false, "compare the whole project with itself, even on a branch")
	flags.BoolVar(&options.pairs, "pairs", false, "list every pair that reaches the threshold, however trivial")
	flags.BoolVar(&options.failOnNew, "fail-on-new", false, "exit 1 if the branch adds a real copy")
	addBaseFlag(cmd, &options.selection.Base)
	addCountFlag(cmd, &options.limit, "limit", 0, 1<<30, "show `N` groups as text, or with 0 all (default 50)")
	addFormatFlags(cmd, &options.format, formatText, formatMarkdown, formatJSON, formatSARIF, formatCodeQuality)
	cmd.MarkFlagsMutuallyExclusive("all", "fail-on-new")
	cmd.MarkFlagsMutuallyExclusive("all", "base")
	return cmd
}

func (a *app) duplicateSearch(ctx context.Context, args []string, options duplicatesOptions) (search duplicates.Search, err error) {
	threshold := duplicates.DefaultThreshold
	if len(args) > 0 {
		if threshold, err = duplicates.ParseThreshold(args[0]); err != nil {
			return search, err
		}
	}
	space, err := a.workspace(ctx)
	if err != nil {
		return search, err
	}
	defer a.log.clearStatus()
	search, err = space.DuplicateSearch(ctx, options.selection, options.failOnNew)
	search.Threshold = threshold
	return search, err
}

func (a *app) duplicates(ctx context.Context, args []string, options duplicatesOptions) error {
	if options.pairs && options.format != formatText && options.format != formatJSON {
		return errors.New("--pairs is written as text or JSON only")
	}
	search, err := a.duplicateSearch(ctx, args, options)
	if err != nil {
		return err
	}
	if options.pairs {
		a.noteOmissions(search.Index)
		pairs, err := search.Pairs(ctx)
		write := duplicates.WritePairs
		if options.format == formatJSON {
			write = duplicates.WritePairsJSON
		}
		if err == nil {
			err = write(a.out, pairs)
		}
		if err != nil || !options.failOnNew {
			return err
		}
	}
	report, err := search.Report(ctx)
	if err == nil && !options.pairs {
		err = writeDuplicates(a.out, report, options)
	}
	if err == nil && options.failOnNew && report.HasNew() {
		return exitFailed
	}
	return err
}

func writeDuplicates(w io.Writer, report *duplicates.Report, options duplicatesOptions) error {
	switch options.format {
	case formatJSON:
		return export.JSON(w, report)
	case formatMarkdown:
		return report.WriteMarkdown(w)
	case formatSARIF:
		return issue.SARIF(w, programVersion(), report.Issues())
	case formatCodeQuality:
		return issue.CodeQuality(w, report.Issues())
	default:
		return report.WriteText(w, options.limit, colourOf(w))
	}
}
