package cli

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/internal/workspace"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/eval"
)

const defaultMutants = 40

type evalOptions struct {
	cases       string
	mutate      bool
	rules       change.Rules
	others      []string
	limit, runs int
	seed        uint64
	review      workspace.ReviewOptions
	format      format
}

func (a *app) evalCommand() *cobra.Command {
	options := evalOptions{runs: 1}
	cmd := &cobra.Command{
		Use:   "eval",
		Short: "Measure how much a reviewer catches, and how often it cries wolf",
		Long: `Review cases whose defects are known, and score the result. It is stored, and later
reports show it beside the model's name. An interrupted run goes on where it stopped.`,
		Example: "  orangu eval --mutate\n  orangu eval --cases cases.jsonl --category code --limit 48 --model small --compare large",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.eval(cmd.Context(), options) },
	}
	flags := cmd.Flags()
	flags.StringVar(&options.cases, "cases", "", "read labelled cases from `FILE`, one JSON object a line")
	flags.BoolVar(&options.mutate, "mutate", false, "plant defects in this repository's recent commits")
	flags.StringSliceVar(&options.others, "compare", nil, "also measure the models with these `NAMES`")
	flags.Uint64Var(&options.seed, "seed", 0, "`N` picks other cases under --limit, and other defects")
	flags.Func("category", "ask only about `NAME`; may be repeated", func(value string) error {
		for name := range strings.SplitSeq(value, ",") {
			category, err := change.ParseCategory(name)
			if err != nil {
				return err
			}
			options.rules.Categories = append(options.rules.Categories, category)
		}
		return nil
	})
	addCountFlag(cmd, &options.limit, "limit", 1, 1<<20, "take at most `N` cases (default: all, or 40 with --mutate)")
	addCountFlag(cmd, &options.runs, "runs", 1, 100, "review each case `N` times (default 1)")
	addAskingFlags(cmd, &options.review)
	addFormatFlags(cmd, &options.format, formatText, formatJSON)
	cmd.MarkFlagsOneRequired("cases", "mutate")
	cmd.MarkFlagsMutuallyExclusive("cases", "mutate")
	return cmd
}

func (a *app) eval(ctx context.Context, options evalOptions) error {
	space, err := a.workspace(ctx)
	if err != nil {
		return err
	}
	trial := workspace.Trial{Source: filepath.Base(options.cases), Rules: options.rules, Runs: options.runs}
	if options.mutate {
		trial.Source = "mutated commits of " + space.Title(ctx).Repository
		trial.Cases, err = space.Mutants(ctx, trial.Rules, cmp.Or(options.limit, defaultMutants), options.seed)
	} else {
		trial.Cases, err = workspace.ReadCases(options.cases, trial.Rules)
		trial.Cases = eval.Sample(trial.Cases, options.limit, options.seed)
	}
	if err != nil {
		return err
	}
	if trial.Policy, err = space.TrialPolicy(ctx); err != nil {
		return err
	}
	server, err := space.ServerFor(config.RoleReview)
	if err != nil {
		return err
	}
	evaluation := eval.Evaluation{SchemaVersion: 1, Source: trial.Source, Cases: len(trial.Cases), Runs: trial.Runs, Baselines: eval.Baselines(trial.Cases)}
	for _, server.Model = range append([]string{server.Model}, options.others...) {
		progress := &reviewProgress{log: a.log}
		options.review.Observe = progress.observe
		result, err := space.Measure(ctx, trial, server, options.review)
		if progress.stop(); err != nil {
			return err
		}
		evaluation.Results = append(evaluation.Results, result)
	}
	if evaluation.Headline = evaluation.Results[0].Headline; options.format == formatJSON {
		return export.JSON(a.out, evaluation)
	}
	return evaluation.WriteText(a.out)
}
