package cli

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/project"
)

var (
	// shownFormats are the formats in which a reviewing command can print its report.
	shownFormats = []export.Format{export.FormatText, export.FormatMarkdown, export.FormatJSON}
	textOrJSON   = []export.Format{export.FormatText, export.FormatJSON}
)

// parsedInto returns a flag handler that parses the value and stores it in into.
func parsedInto[T any](into *T, parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		value, err := parse(text)
		*into = value
		return err
	}
}

// appendedTo is parsedInto for a flag that may be repeated.
func appendedTo[T any](list *[]T, parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		value, err := parse(text)
		*list = append(*list, value)
		return err
	}
}

// addFormatFlags adds --format and --json to a command. The first choice is the default.
func addFormatFlags(cmd *cobra.Command, into *export.Format, choices ...export.Format) {
	*into = choices[0]
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	usage := fmt.Sprintf("write the result as `FORMAT`: %s (default %s)", strings.Join(names, ", "), choices[0])
	parse := func(name string) (export.Format, error) { return export.ParseFormat(name, choices...) }
	cmd.Flags().Func("format", usage, parsedInto(into, parse))
	cmd.Flags().BoolFunc("json", "the same as --format json", func(value string) error {
		wanted, err := strconv.ParseBool(value)
		if wanted {
			*into = export.FormatJSON
		}
		return err
	})
	cmd.MarkFlagsMutuallyExclusive("format", "json")
	completion := cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc("format", completion) // the flag exists
}

// addCountFlag adds a flag for a whole number within bounds.
func addCountFlag(cmd *cobra.Command, into *int, name string, least, most int, usage string) {
	cmd.Flags().Func(name, usage, parsedInto(into, func(text string) (int, error) {
		count, err := strconv.Atoi(text)
		if err != nil || count < least || count > most {
			return 0, fmt.Errorf("it must be a whole number from %d to %d", least, most)
		}
		return count, nil
	}))
}

// addCategoryFlag adds --category, which can be repeated or take a comma-separated list.
func addCategoryFlag(cmd *cobra.Command, categories *[]change.Category) {
	cmd.Flags().Func("category", "check only under `NAME`; may be repeated", func(names string) (err error) {
		*categories, err = change.AppendCategories(*categories, names)
		return err
	})
}

// addBaseFlag adds --base. It rejects an empty value, so that an unset variable in a script does not silently select
// the default base.
func addBaseFlag(cmd *cobra.Command, base *string) {
	const usage = "compare with `REF`, and take policy from it (default: the default branch)"
	cmd.Flags().Func("base", usage, func(value string) error {
		if value == "" {
			return errors.New("it is empty")
		}
		*base = value
		return nil
	})
}

func addRunFlags(cmd *cobra.Command, options *project.RunOptions) {
	cmd.Flags().BoolVar(&options.NoCache, "no-cache", false, "neither read nor write cached answers")
	cmd.Flags().StringVar(&options.PromptDir, "save-prompts", "", "keep each request and reply in `DIR`")
	addCountFlag(cmd, &options.TokenLimit, "max-tokens-total", 1, math.MaxInt32,
		"stop the review after `N` tokens in all; what is left is incomplete")
}

func addSARIFFlag(cmd *cobra.Command, files *[]string) {
	const usage = "count a linter's results in `FILE` on the changed lines; an error blocks (repeatable)"
	cmd.Flags().StringArrayVar(files, "sarif", nil, usage)
}

// addSandboxFlag adds --run. *choice stays nil unless the flag is given, so that --run=false can override the user's
// orangu.conf.
func addSandboxFlag(cmd *cobra.Command, choice **bool) {
	cmd.Flags().BoolFunc("run", "run the tests that the change can affect, in a sandbox", func(value string) error {
		isOn, err := strconv.ParseBool(value)
		*choice = &isOn
		return err
	})
}

func addDeepFlag(cmd *cobra.Command, deep *bool) {
	const usage = "ask about each category by itself, and have the model verify what blocks, with look-ups"
	cmd.Flags().BoolVar(deep, "deep", false, usage)
}
