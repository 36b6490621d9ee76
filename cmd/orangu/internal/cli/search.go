package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/cmd/orangu/internal/explore"
	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/graph/search"
	"github.com/orangu/orangu/review/change"
)

type searchOptions struct {
	explore.SearchOptions
	limit     int
	paths     []change.Glob
	languages []*parse.Language
	format    export.Format
}

func (a *app) searchCommand() *cobra.Command {
	options := searchOptions{limit: 10}
	cmd := &cobra.Command{
		Use:   "search QUERY",
		Short: "Find code by what it means",
		Long: "Find functions and types by meaning. " +
			"A search embeds its best candidates first, and as much else as it can in a few seconds.",
		Example: `  orangu search "where is the retry backoff computed"
  orangu search --path internal/ --language go --limit 3 parse a config file`,
		RunE: func(cmd *cobra.Command, words []string) error {
			return a.search(cmd.Context(), strings.Join(words, " "), options)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Model, "embedding-model", "", "embed with `NAME`")
	flags.BoolVar(&options.WordsOnly, "words", false, "rank by words alone, with no model")
	flags.BoolVar(&options.Complete, "complete", false, "embed the whole project first, however long that takes")
	flags.Func("path", "only files that match `GLOB`; may be repeated", appendedTo(&options.paths, change.ParseGlob))
	flags.Func("language", "only the language of this `NAME` or extension; may be repeated",
		appendedTo(&options.languages, languageNamed))
	addCountFlag(cmd, &options.limit, "limit", 1, 1000, "show `N` results (default 10)")
	cmd.MarkFlagsMutuallyExclusive("words", "complete")
	addFormatFlags(cmd, &options.format, textOrJSON...)
	return cmd
}

func languageNamed(name string) (*parse.Language, error) {
	var names []string
	for _, language := range parse.Languages() {
		names = append(names, language.Name)
		if strings.EqualFold(language.Name, name) || language == parse.LanguageOf("."+name) {
			return language, nil
		}
	}
	return nil, fmt.Errorf("choose from %s", strings.Join(names, ", "))
}

func (o searchOptions) keeps(path string, language *parse.Language) bool {
	return (o.languages == nil || slices.Contains(o.languages, language)) &&
		(o.paths == nil || slices.ContainsFunc(o.paths, func(glob change.Glob) bool { return glob.Match(path) }))
}

func (a *app) search(ctx context.Context, text string, options searchOptions) error {
	p, err := a.open(ctx)
	if err != nil {
		return err
	}
	options.Progress = a.counter("Embedding pieces of the code")
	query := search.Query{Text: text, Limit: options.limit, Keep: options.keeps}
	answer, err := explore.Search(ctx, p, query, options.SearchOptions)
	a.log.clearStatus()
	if err != nil {
		return err
	}
	a.noteOmissions(p, answer.Omitted)
	if shortfall := answer.Shortfall(); shortfall != "" {
		a.log.note(shortfall)
	}
	if len(answer.Results) == 0 {
		a.log.note("Nothing matches.")
	}
	if options.format == export.FormatJSON {
		return export.JSON(a.out, answer)
	}
	return search.WriteText(a.out, answer.Results, colourOf(a.out))
}
