package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/cmd/orangu/internal/explore"
	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/page"
	"github.com/orangu/orangu/review/project"
)

const formatHTML export.Format = "html"

func (a *app) graphCommand() *cobra.Command {
	var (
		out string
		as  export.Format
	)
	cmd := &cobra.Command{
		Use:     "graph",
		Short:   "Draw the code graph as one HTML file",
		Example: "  orangu graph -o graph.html\n  orangu graph --json\n  orangu graph callers Server.Close",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.graph(cmd.Context(), out, as) },
	}
	cmd.Flags().StringVarP(&out, "output", "o", "", "write to `FILE` (default REPOSITORY-BRANCH-graph.html)")
	addFormatFlags(cmd, &as, formatHTML, export.FormatJSON)
	cmd.AddCommand(a.neighboursCommand(graph.Caller), a.neighboursCommand(graph.Callee), a.omittedCommand())
	return cmd
}

func (a *app) neighboursCommand(relation graph.Relation) *cobra.Command {
	var as export.Format
	cmd := &cobra.Command{
		Use:   string(relation) + "s NAME",
		Short: fmt.Sprintf("List the %ss of a function, by its name or Type.name", relation),
		Long: fmt.Sprintf("List the %ss of a function, by its name or Type.name. "+
			"Those that match by name only are listed as possible.", relation),
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.neighbours(cmd.Context(), args[0], relation, as)
		},
	}
	addFormatFlags(cmd, &as, textOrJSON...)
	return cmd
}

func (a *app) omittedCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "omitted",
		Short: "List the source files that graph, search and duplicates leave out, and why",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.listOmitted(cmd.Context()) },
	}
}

func (a *app) codeIndex(ctx context.Context, details graph.Detail) (*project.Project, *graph.Index, error) {
	p, err := a.open(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer a.log.clearStatus()
	index, err := p.Index(ctx, details)
	return p, index, err
}

// noteOmissions says which files are left out, unless an earlier run has said the same.
func (a *app) noteOmissions(p *project.Project, omitted []graph.Omitted) {
	if explore.RecordOmissions(p, omitted) {
		a.log.note(graph.Omissions(omitted))
		a.log.note("This is shown again only if it changes; `orangu graph omitted` lists them all.")
	}
}

func (a *app) listOmitted(ctx context.Context) error {
	_, index, err := a.codeIndex(ctx, 0)
	if err != nil {
		return err
	}
	_, omitted := index.Coverage()
	if len(omitted) == 0 {
		a.log.note("No source file is left out.")
	}
	return graph.WriteOmitted(a.out, omitted)
}

func (a *app) graph(ctx context.Context, out string, as export.Format) error {
	p, index, err := a.codeIndex(ctx, graph.Links)
	if err != nil {
		return err
	}
	g := graph.Build(index)
	files, omitted := index.Coverage()
	a.noteOmissions(p, omitted)
	a.log.note(fmt.Sprintf("%d symbols in %d files, %d edges; %d ambiguous calls are left out",
		len(g.Nodes)-files, files, len(g.Edges), g.Ambiguous))
	if as == export.FormatJSON {
		return a.writeResult(p, out, func(w io.Writer) error { return export.JSON(w, g.Document(omitted)) })
	}
	about := titleOf(ctx, p)
	out = cmp.Or(out, about.fileName("graph.html"))
	return a.writeResult(p, out, func(w io.Writer) error { return page.Write(w, about.String(), g) })
}

func (a *app) neighbours(ctx context.Context, name string, relation graph.Relation, as export.Format) error {
	p, index, err := a.codeIndex(ctx, graph.Links|graph.Mentions)
	if err != nil {
		return err
	}
	_, omitted := index.Coverage()
	a.noteOmissions(p, omitted)
	found, err := graph.Around(index, name, relation)
	if err != nil {
		return err
	}
	if as == export.FormatJSON {
		return export.JSON(a.out, found)
	}
	return found.WriteText(a.out, colourOf(a.out))
}
