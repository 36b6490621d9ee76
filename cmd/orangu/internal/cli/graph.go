package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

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
	for _, relation := range []graph.Relation{graph.Caller, graph.Callee} {
		cmd.AddCommand(&cobra.Command{
			Use:   string(relation) + "s NAME",
			Short: fmt.Sprintf("List the %ss of a function, by its name or Type.name", relation),
			Args:  cobra.ExactArgs(1),
			RunE:  func(cmd *cobra.Command, args []string) error { return a.neighbours(cmd.Context(), args[0], relation) },
		})
	}
	return cmd
}

func (a *app) linkedIndex(ctx context.Context) (*project.Project, *graph.Index, error) {
	p, err := a.open(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer a.log.clearStatus()
	index, err := p.Index(ctx, graph.Links)
	return p, index, err
}

func (a *app) noteOmissions(index *graph.Index) {
	if _, omitted := index.Coverage(); len(omitted) > 0 {
		a.log.note(graph.Omissions(omitted))
	}
}

func (a *app) graph(ctx context.Context, out string, as export.Format) error {
	p, index, err := a.linkedIndex(ctx)
	if err != nil {
		return err
	}
	g := graph.Build(index)
	files, omitted := index.Coverage()
	a.noteOmissions(index)
	a.log.note(fmt.Sprintf("%d symbols in %d files, %d edges; %d ambiguous calls are left out",
		len(g.Nodes)-files, files, len(g.Edges), g.Ambiguous))
	if as == export.FormatJSON {
		return a.writeResult(p, out, func(w io.Writer) error { return export.JSON(w, g.Document(omitted)) })
	}
	about := titleOf(ctx, p)
	out = cmp.Or(out, about.fileName("graph.html"))
	return a.writeResult(p, out, func(w io.Writer) error { return page.Write(w, about.String(), g) })
}

func (a *app) neighbours(ctx context.Context, name string, relation graph.Relation) error {
	_, index, err := a.linkedIndex(ctx)
	if err != nil {
		return err
	}
	a.noteOmissions(index)
	return graph.Build(index).WriteNeighbours(a.out, name, relation, colourOf(a.out))
}
