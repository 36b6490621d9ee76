package cli

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/cmd/orangu/internal/explore"
	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/export/issue"
	"github.com/orangu/orangu/graph/duplicates"
	"github.com/orangu/orangu/review/project"
)

type duplicatesOptions struct {
	compare explore.DuplicatesOptions
	pairs   bool
	limit   int
	format  export.Format
}

func (a *app) duplicatesCommand() *cobra.Command {
	options := duplicatesOptions{limit: 50}
	cmd := &cobra.Command{
		Use:   "duplicates [THRESHOLD]",
		Short: "Find functions and blocks that are copies of each other",
		Long: `Find functions of the same shape, and blocks of the same lines. The threshold is 90, 90% or 0.9,
and 80% by default. On a branch, its new and changed code is compared with the whole project.`,
		Example: "  orangu duplicates\n  orangu duplicates 90 --all --pairs --json\n  orangu duplicates --fail-on-new",
		Args:    cobra.MaximumNArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return a.duplicates(cmd.Context(), args, options) },
	}
	addComparisonFlags(cmd, &options.compare)
	flags := cmd.Flags()
	flags.BoolVar(&options.pairs, "pairs", false, "list every pair that reaches the threshold, however trivial")
	flags.BoolVar(&options.compare.Gate, "fail-on-new", false, "exit 1 if the branch adds a real copy")
	addCountFlag(cmd, &options.limit, "limit", 0, 1<<30, "show `N` groups as text, or with 0 all (default 50)")
	addFormatFlags(cmd, &options.format,
		export.FormatText, export.FormatMarkdown, export.FormatJSON, export.FormatSARIF, export.FormatCodeQuality)
	cmd.MarkFlagsMutuallyExclusive("all", "fail-on-new")
	cmd.MarkFlagsMutuallyExclusive("all", "base")
	return cmd
}

func addComparisonFlags(cmd *cobra.Command, options *explore.DuplicatesOptions) {
	cmd.Flags().BoolVar(&options.All, "all", false, "compare the whole project with itself, even on a branch")
	cmd.Flags().BoolVar(&options.WithoutTests, "no-tests", false, "leave out tests and their fixtures")
	addBaseFlag(cmd, &options.Base)
}

// duplicateSearch takes the threshold from the arguments, if there is one.
func (a *app) duplicateSearch(
	ctx context.Context, p *project.Project, args []string, options explore.DuplicatesOptions,
) (duplicates.Search, error) {
	options.Threshold = duplicates.DefaultThreshold
	if len(args) > 0 {
		var err error
		options.Threshold, err = duplicates.ParseThreshold(args[0])
		if err != nil {
			return duplicates.Search{}, err
		}
	}
	defer a.log.clearStatus()
	return explore.Duplicates(ctx, p, options)
}

func (a *app) duplicates(ctx context.Context, args []string, options duplicatesOptions) error {
	if options.pairs && !slices.Contains(textOrJSON, options.format) {
		return errors.New("--pairs is written as text or JSON only")
	}
	p, err := a.open(ctx)
	if err != nil {
		return err
	}
	search, err := a.duplicateSearch(ctx, p, args, options.compare)
	if err != nil {
		return err
	}
	_, omitted := search.Index.Coverage()
	a.noteOmissions(p, omitted)
	if options.pairs {
		// The groups are needed beside the pairs only to tell whether a copy is new.
		err := a.listPairs(ctx, search, options.format)
		if err != nil || !options.compare.Gate {
			return err
		}
	}
	report, err := search.Report(ctx)
	if err != nil {
		return err
	}
	if !options.pairs {
		if err := writeDuplicates(a.out, report, options); err != nil {
			return err
		}
	}
	if options.compare.Gate && report.HasNew() {
		a.log.note("The branch adds a copy of a function, so --fail-on-new fails it.")
		return exitFailed
	}
	return nil
}

func (a *app) listPairs(ctx context.Context, search duplicates.Search, as export.Format) error {
	pairs, err := search.Pairs(ctx)
	if err != nil {
		return err
	}
	if as == export.FormatJSON {
		return duplicates.WritePairsJSON(a.out, pairs)
	}
	return duplicates.WritePairs(a.out, pairs)
}

func writeDuplicates(w io.Writer, report *duplicates.Report, options duplicatesOptions) error {
	switch options.format {
	case export.FormatJSON:
		return export.JSON(w, report)
	case export.FormatMarkdown:
		return report.WriteMarkdown(w)
	case export.FormatSARIF:
		return issue.SARIF(w, issue.Run{Version: programVersion()}, report.Issues())
	case export.FormatCodeQuality:
		return issue.CodeQuality(w, report.Issues())
	default:
		return report.WriteText(w, options.limit, colourOf(w))
	}
}
