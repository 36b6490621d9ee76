package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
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
		Use:   "rules [NAME...]",
		Short: "List the rules that a review applies beside the model",
		Long: `List every rule, and whether it blocks, advises or is off under the policy of the default branch.
A team's own rules are those in .orangu/rules on that branch.

The analysers have hundreds of codes, so each gets one line. Name a checker, a group such as python, or a rule
to see only those, in full. --json always lists each code.`,
		Example: "  orangu rules\n  orangu rules ruff\n  orangu rules python go/defer-in-loop\n  orangu rules --json\n  orangu rules --draft",
		RunE:    func(cmd *cobra.Command, names []string) error { return a.rules(cmd.Context(), names, options) },
	}
	cmd.Flags().BoolVar(&options.draft, "draft", false, "try the working tree's version of the team's rules")
	addFormatFlags(cmd, &options.format, textOrJSON...)
	return cmd
}

func (a *app) rules(ctx context.Context, names []string, options rulesOptions) error {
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
	if rules, err = rulesNamed(rules, names); err != nil {
		return err
	}
	if options.format == export.FormatJSON {
		return export.JSON(a.out, struct {
			SchemaVersion int            `json:"schema_version"`
			Rules         []project.Rule `json:"rules"`
		}{1, rules})
	}
	var ours, tools []project.Rule
	for _, rule := range rules {
		if rule.Analyser {
			tools = append(tools, rule)
		} else {
			ours = append(ours, rule)
		}
	}
	if err := writeRules(a.out, ours); err != nil {
		return err
	}
	if len(ours) > 0 && len(tools) > 0 {
		fmt.Fprintln(a.out)
	}
	if len(names) == 0 {
		return writeRuleCounts(a.out, tools)
	}
	return writeRulesByMessage(a.out, tools)
}

// rulesNamed gives the rules of the named checkers and groups, and those that are named themselves. With no name, that is all.
func rulesNamed(rules []project.Rule, names []string) ([]project.Rule, error) {
	if len(names) == 0 {
		return rules, nil
	}
	for _, name := range names {
		if !slices.ContainsFunc(rules, func(rule project.Rule) bool { return rule.GoesBy(name) }) {
			return nil, fmt.Errorf("no checker, group or rule is called %q; `orangu rules` lists them", name)
		}
	}
	return slices.DeleteFunc(rules, func(rule project.Rule) bool { return !slices.ContainsFunc(names, rule.GoesBy) }), nil
}

// writeRuleCounts has a line for each analyser.
func writeRuleCounts(w io.Writer, rules []project.Rule) error {
	var checkers []string
	counts := map[string]map[project.Effect]int{}
	for _, rule := range rules {
		if counts[rule.Checker] == nil {
			checkers, counts[rule.Checker] = append(checkers, rule.Checker), map[project.Effect]int{}
		}
		counts[rule.Checker][rule.Effect]++
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ANALYSER\tBLOCK\tADVISE\tOFF\tTO LIST THEM")
	for _, name := range checkers {
		own := counts[name]
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\torangu rules %[1]s\n", name, own[project.Blocks], own[project.Advises], own[project.Off])
	}
	return table.Flush()
}

// writeRulesByMessage says once what several of an analyser's codes share, and lists those below it.
func writeRulesByMessage(w io.Writer, rules []project.Rule) error {
	const width = 100
	var headings []string
	ids := map[string][]string{}
	for _, rule := range rules {
		heading := fmt.Sprintf("%s %s under %s: %s", rule.Checker, rule.Effect, rule.Category, rule.Message)
		if rule.Effect == project.Off {
			heading = fmt.Sprintf("%s, turned off: %s", rule.Checker, rule.Message)
		}
		if ids[heading] == nil {
			headings = append(headings, heading)
		}
		ids[heading] = append(ids[heading], rule.ID)
	}
	out := bufio.NewWriter(w)
	for _, heading := range headings {
		fmt.Fprintln(out, heading)
		line := "  "
		for _, id := range ids[heading] {
			if len(line)+len(id) >= width {
				fmt.Fprintln(out, line)
				line = "  "
			}
			line += "  " + id
		}
		fmt.Fprintln(out, line)
	}
	return out.Flush()
}

func writeRules(w io.Writer, rules []project.Rule) error {
	if len(rules) == 0 {
		return nil
	}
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
