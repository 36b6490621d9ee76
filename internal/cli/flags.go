package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

// format is a form of output.
type format string

const (
	formatText        format = "text"
	formatMarkdown    format = "markdown"
	formatJSON        format = "json"
	formatHTML        format = "html"
	formatPDF         format = "pdf"
	formatSARIF       format = "sarif"
	formatCodeQuality format = "codequality"
	formatJUnit       format = "junit"
	formatBaseline    format = "baseline"
)

// addFormatFlags gives a command --format and --json. The first choice is the default.
func addFormatFlags(cmd *cobra.Command, into *format, choices ...format) {
	*into = choices[0]
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	listed := strings.Join(names, ", ")
	cmd.Flags().Func("format", fmt.Sprintf("write the result as `FORMAT`: %s (default %s)", listed, *into), func(value string) error {
		if *into = format(strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(value))); *into == "md" {
			*into = formatMarkdown
		}
		if !slices.Contains(choices, *into) {
			return fmt.Errorf("choose from %s", listed)
		}
		return nil
	})
	cmd.Flags().BoolFunc("json", "the same as --format json", func(value string) error {
		if value != "false" {
			*into = formatJSON
		}
		return nil
	})
	cmd.MarkFlagsMutuallyExclusive("format", "json")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

// addCountFlag adds a flag for a whole number within bounds.
func addCountFlag(cmd *cobra.Command, into *int, name string, least, most int, usage string) {
	cmd.Flags().Func(name, usage, func(value string) (err error) {
		if *into, err = strconv.Atoi(value); err != nil || *into < least || *into > most {
			return fmt.Errorf("it must be a whole number from %d to %d", least, most)
		}
		return nil
	})
}
