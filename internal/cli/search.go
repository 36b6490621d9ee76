package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/graph/search"
	"github.com/orangu/orangu/internal/workspace"
	"github.com/orangu/orangu/review/change"
)

type searchOptions struct {
	workspace.SearchOptions
	limit     int
	paths     []change.Glob
	languages []*parse.Language
	format    format
}

func (a *app) searchCommand() *cobra.Command {
	options := searchOptions{limit: 10}
	cmd := &cobra.Command{
		Use:     "search QUERY",
		Short:   "Find code by what it means",
		Long:    "Find functions and types by meaning. The first search embeds the project, and later ones only what changed.",
		Example: "  orangu search \"where is the retry backoff computed\"\n  orangu search --path internal/ --language go --limit 3 parse a config file",
		RunE: func(cmd *cobra.Command, words []string) error {
			return a.search(cmd.Context(), strings.Join(words, " "), options)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Model, "embedding-model", "", "embed with `NAME`")
	flags.BoolVar(&options.WordsOnly, "words", false, "rank by words alone, with no model")
	flags.Func("path", "only files that match `GLOB`; may be repeated", func(value string) error {
		glob, err := change.ParseGlob(value)
		options.paths = append(options.paths, glob)
		return err
	})
	flags.Func("language", "only the language of this `NAME` or extension; may be repeated", func(value string) error {
		language, err := languageNamed(value)
		options.languages = append(options.languages, language)
		return err
	})
	addCountFlag(cmd, &options.limit, "limit", 1, 1000, "show `N` results (default 10)")
	addFormatFlags(cmd, &options.format, formatText, formatJSON)
	return cmd
}

func languageNamed(name string) (*parse.Language, error) {
	var names []string
	for _, language := range parse.Languages() {
		if names = append(names, language.Name); strings.EqualFold(language.Name, name) || language == parse.LanguageOf("."+name) {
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
	space, err := a.workspace(ctx)
	if err != nil {
		return err
	}
	options.Progress = a.counter("Embedding the code")
	answer, err := space.Search(ctx, search.Query{Text: text, Limit: options.limit, Keep: options.keeps}, options.SearchOptions)
	if a.log.clearStatus(); err != nil {
		return err
	}
	if len(answer.Omitted) > 0 {
		a.log.note(graph.Omissions(answer.Omitted))
	}
	if len(answer.Results) == 0 {
		a.log.note("Nothing matches.")
	}
	if options.format == formatJSON {
		return export.JSON(a.out, answer)
	}
	return search.WriteText(a.out, answer.Results, colourOf(a.out))
}
