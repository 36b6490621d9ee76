package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review/project"
)

func (a *app) analysersCommand() *cobra.Command {
	var as export.Format
	listAnalysers := func(cmd *cobra.Command, _ []string) error { return a.listAnalysers(cmd.Context(), as) }
	list := &cobra.Command{
		Use: "list", Short: "List the analysers, and whether each is ready on this machine", Args: cobra.NoArgs, RunE: listAnalysers,
	}
	addFormatFlags(list, &as, textOrJSON...)

	var options project.PullOptions
	pull := &cobra.Command{
		Use:   "pull [NAME...]",
		Short: "Fetch analysers now, such as for a machine with no network",
		Long: `Fetch analysers into data/analysers in ORANGU_HOME, by default all of them, and remove versions that are no longer used.
They come from PyPI and npm, or from the mirrors that you have set up for pip, uv and npm.`,
		Example: `  orangu analysers pull
  orangu analysers pull ruff ty
  ORANGU_HOME=/tmp/for-runner orangu analysers pull --platform linux-arm64`,
		RunE: func(cmd *cobra.Command, names []string) error {
			options.Names = names
			return a.pullAnalysers(cmd.Context(), options)
		},
	}
	pull.Flags().StringVar(&options.Platform, "platform", "", "fetch for another `KIND` of machine, such as linux-amd64 or darwin-arm64")

	cmd := &cobra.Command{
		Use: "analysers", Aliases: []string{"analyzers"},
		Short: "List and fetch the compilers and linters that a review runs", Args: cobra.NoArgs, RunE: listAnalysers,
	}
	cmd.AddCommand(list, pull)
	return cmd
}

func (a *app) listAnalysers(ctx context.Context, as export.Format) error {
	p, err := a.open(ctx)
	if err != nil {
		return err
	}
	all, err := p.Analysers(ctx)
	if err != nil {
		return err
	}
	if as == export.FormatJSON {
		return export.JSON(a.out, struct {
			SchemaVersion int                `json:"schema_version"`
			Analysers     []project.Analyser `json:"analysers"`
		}{1, all})
	}
	return writeAnalysers(a.out, all, a.options.Offline)
}

func writeAnalysers(w io.Writer, all []project.Analyser, isOffline bool) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tFOR\tVERSION\tSTATE")
	for _, analyser := range all {
		versions := cmp.Or(strings.Join(analyser.Versions, ", "), "-")
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", analyser.Name, analyser.For, safe.Flat(versions), stateInWords(analyser, isOffline))
	}
	return table.Flush()
}

func stateInWords(analyser project.Analyser, isOffline bool) string {
	switch {
	case analyser.State == project.AnalyserReady:
		return "ready"
	case analyser.State == project.AnalyserOff:
		return "off by policy"
	case analyser.State == project.AnalyserNotInstalled:
		return analyser.Advice
	case isOffline:
		return "not fetched. " + analyser.Advice
	}
	return "fetched on first use"
}

func (a *app) pullAnalysers(ctx context.Context, options project.PullOptions) error {
	p, err := a.open(ctx)
	if err != nil {
		return err
	}
	pulled, err := p.PullAnalysers(ctx, options)
	a.log.clearStatus()
	for _, name := range pulled.Ready {
		fmt.Fprintln(a.out, name, "is ready")
	}
	for _, name := range pulled.Removed {
		a.log.note("Removed " + name + ", which is no longer used.")
	}
	return err
}
