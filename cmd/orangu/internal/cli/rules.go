package cli

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review/project"
)

type rulesOptions struct {
	draft  bool
	format export.Format
}

func (a *app) rulesCommand() *cobra.Command {
	var options rulesOptions
	cmd := &cobra.Command{
		Use:   "rules",
		Short: "List the rules that a review applies beside the model",
		Long: `List every rule, and whether it blocks, advises or is off under the policy of the default branch.
A team's own rules are those in .orangu/rules on that branch.`,
		Example: "  orangu rules\n  orangu rules --json\n  orangu rules --draft",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.rules(cmd.Context(), options) },
	}
	cmd.Flags().BoolVar(&options.draft, "draft", false, "try the team's rules as they stand in the working tree")
	addFormatFlags(cmd, &options.format, textOrJSON...)
	return cmd
}

func (a *app) rules(ctx context.Context, options rulesOptions) error {
	p, err := a.open(ctx)
	if err != nil {
		return err
	}
	list := p.Rules
	if options.draft {
		list = p.DraftRules
	}
	rules, err := list(ctx)
	if err != nil {
		return err
	}
	if options.format == export.FormatJSON {
		return export.JSON(a.out, struct {
			SchemaVersion int            `json:"schema_version"`
			Rules         []project.Rule `json:"rules"`
		}{1, rules})
	}
	return writeRules(a.out, rules)
}

func writeRules(w io.Writer, rules []project.Rule) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "RULE\tCATEGORY\tEFFECT\tCWE\tMESSAGE")
	for _, rule := range rules {
		cwe := "-"
		if rule.CWE != 0 {
			cwe = strconv.Itoa(rule.CWE)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n",
			safe.Flat(rule.ID), rule.Category, rule.Effect, cwe, safe.Flat(rule.Message))
	}
	return table.Flush()
}
