package cli

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/eval"
	"github.com/orangu/orangu/review/eval/mutate"
	"github.com/orangu/orangu/review/project"
)

const (
	defaultMutants = 40
	// Calibration needs more cases: it learns from the few defects that the model fixes, and sets its threshold from
	// false alarms, which are rare.
	defaultMutantsToCalibrate = 200
)

type evalOptions struct {
	measure eval.Options
	// cases names a file, unless mutate is set.
	cases     string
	mutate    bool
	calibrate bool
	limit     int
	seed      uint64
	format    export.Format
}

func (a *app) evalCommand() *cobra.Command {
	var options evalOptions
	cmd := &cobra.Command{
		Use:   "eval",
		Short: "Measure how much a reviewer catches, and how often it raises a false alarm",
		Long: `Review cases whose defects are known, and score the result. It is stored, and later
reports show it beside the model's name. An interrupted run goes on where it stopped.`,
		Example: `  orangu eval --mutate
  orangu eval --cases cases.jsonl --category code --limit 48 --model small --compare large
  orangu eval --calibrate --mutate --false-alarm-rate 0.02`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.eval(cmd.Context(), options) },
	}
	flags := cmd.Flags()
	flags.StringVar(&options.cases, "cases", "", "read labelled cases from `FILE`, one JSON object a line")
	flags.BoolVar(&options.mutate, "mutate", false, "plant defects in this repository's recent commits")
	flags.BoolVar(&options.calibrate, "calibrate", false, "fit the repair pass to the model on these cases, and store it")
	flags.Float64Var(&options.measure.FalseAlarmRate, "false-alarm-rate", eval.DefaultFalseAlarmRate,
		"with --calibrate, the `SHARE` of clean files that may fail")
	flags.StringSliceVar(&options.measure.Compare, "compare", nil, "also measure the models with these `NAMES`")
	flags.Uint64Var(&options.seed, "seed", 0, "`N` picks other cases under --limit, and other defects")
	addCategoryFlag(cmd, &options.measure.Categories)
	addCountFlag(cmd, &options.limit, "limit", 1, 1<<20,
		"take at most `N` cases (default: all; with --mutate 40, or 200 to calibrate)")
	addCountFlag(cmd, &options.measure.Runs, "runs", 1, 100, "review each case `N` times (default 1)")
	addRunFlags(cmd, &options.measure.RunOptions)
	addFormatFlags(cmd, &options.format, textOrJSON...)
	cmd.MarkFlagsOneRequired("cases", "mutate")
	cmd.MarkFlagsMutuallyExclusive("cases", "mutate")
	cmd.MarkFlagsMutuallyExclusive("calibrate", "compare")
	cmd.MarkFlagsMutuallyExclusive("calibrate", "runs")
	return cmd
}

func (a *app) eval(ctx context.Context, options evalOptions) error {
	// Written so that NaN fails the test.
	if rate := options.measure.FalseAlarmRate; !(rate > 0 && rate < 1) {
		return errors.New("--false-alarm-rate must be above 0 and below 1, such as 0.02")
	}
	p, err := a.open(ctx)
	if err != nil {
		return err
	}
	measure := options.measure
	measure.Source, measure.Cases, err = options.gatherCases(ctx, p)
	if err != nil {
		return err
	}
	progress := a.follow(&measure.RunOptions)
	evaluate := eval.Measure
	if options.calibrate {
		evaluate = eval.Calibrate
	}
	evaluation, err := evaluate(ctx, p, measure)
	progress.stop()
	if err != nil {
		return err
	}
	if options.format == export.FormatJSON {
		return export.JSON(a.out, evaluation)
	}
	return evaluation.WriteText(a.out)
}

// gatherCases returns the cases, and a name for where they come from.
func (o evalOptions) gatherCases(ctx context.Context, p *project.Project) (string, []eval.Case, error) {
	categories := o.measure.Categories
	if o.mutate {
		limit := defaultMutants
		if o.calibrate {
			limit = defaultMutantsToCalibrate
		}
		options := mutate.Options{Categories: categories, Limit: cmp.Or(o.limit, limit), Seed: o.seed}
		cases, err := mutate.Twins(ctx, p, options)
		return "mutated commits of " + filepath.Base(p.Root()), cases, err
	}
	cases, err := eval.ReadCases(p.Settings().Abs(o.cases), change.Rules{Categories: categories})
	return filepath.Base(o.cases), eval.Sample(cases, o.limit, o.seed), err
}
