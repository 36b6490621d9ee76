package mcp

import (
	"cmp"
	"context"
	"fmt"

	"github.com/orangu/orangu/cmd/orangu/internal/explore"
	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/duplicates"
	"github.com/orangu/orangu/graph/search"
	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/review/connect"
)

const defaultLimit = 10

// limitOf checks a number of results, of which 0 means the default.
func limitOf(asked int) (int, error) {
	if asked < 0 || asked > maxListed {
		return 0, fmt.Errorf("the limit must be from 1 to %d", maxListed)
	}
	return cmp.Or(asked, defaultLimit), nil
}

type searchArguments struct {
	Query     string `json:"query" jsonschema:"what the code does, in plain words"`
	Limit     int    `json:"limit,omitempty" jsonschema:"how many results; by default 10"`
	WordsOnly bool   `json:"words_only,omitempty" jsonschema:"rank by words alone, with no model"`
}

func (t *tools) search(ctx context.Context, arguments searchArguments, tell *progress) (explore.Answer, error) {
	limit, err := limitOf(arguments.Limit)
	if err != nil {
		return explore.Answer{}, err
	}
	release := t.takeModel(tell)
	defer release()
	options := explore.SearchOptions{WordsOnly: arguments.WordsOnly, Progress: tell.counter("Embedding pieces of the code")}
	answer, err := explore.Search(ctx, t.project, search.Query{Text: arguments.Query, Limit: limit}, options)
	// The excerpts go to the agent's model. The search has masked their files, but does not know the user's keys.
	masker := secrets.Masker{}.With(connect.Keys(t.project.Settings())...)
	for _, result := range answer.Results {
		for i, line := range result.Excerpt {
			result.Excerpt[i].Text = masker.Prompt(line.Text)
		}
	}
	cut(&answer.Omitted, maxListed)
	return answer, err
}

type nameArguments struct {
	Name string `json:"name" jsonschema:"a function's name, or Type.name"`
}

type neighboursResult struct {
	Matches  []graph.Neighbourhood `json:"matches" jsonschema:"each symbol of that name, with the calls that are resolved beyond doubt"`
	Possible []graph.Use           `json:"possible" jsonschema:"uses that match by name only; each may mean any of the matches, or none"`
	Unlisted int                   `json:"unlisted,omitempty" jsonschema:"how many more symbols, neighbours and possible uses there are"`
	Omitted  string                `json:"omitted,omitempty" jsonschema:"the source files that were not read"`
}

func (t *tools) callers(ctx context.Context, arguments nameArguments, _ *progress) (neighboursResult, error) {
	return t.neighbours(ctx, arguments.Name, graph.Caller)
}

func (t *tools) callees(ctx context.Context, arguments nameArguments, _ *progress) (neighboursResult, error) {
	return t.neighbours(ctx, arguments.Name, graph.Callee)
}

func (t *tools) neighbours(ctx context.Context, name string, relation graph.Relation) (neighboursResult, error) {
	index, err := t.project.Index(ctx, graph.Links|graph.Mentions)
	if err != nil {
		return neighboursResult{}, err
	}
	found, err := graph.Around(index, name, relation)
	if err != nil {
		return neighboursResult{}, err
	}
	result := neighboursResult{Matches: found.Matches, Possible: found.Possible, Omitted: graph.Omissions(found.Omitted)}
	result.Unlisted = cut(&result.Matches, maxListed) + cut(&result.Possible, maxListed)
	for i := range result.Matches {
		result.Unlisted += cut(&result.Matches[i].Neighbours, maxListed)
	}
	return result, nil
}

type duplicatesArguments struct {
	Threshold float64 `json:"threshold,omitempty" jsonschema:"the least similarity, up to 1; by default 0.8"`
	All       bool    `json:"all,omitempty" jsonschema:"compare the whole project with itself, even on a branch"`
	NoTests   bool    `json:"no_tests,omitempty" jsonschema:"leave out tests and their fixtures"`
	Limit     int     `json:"limit,omitempty" jsonschema:"how many groups; by default 10"`
}

type duplicatesResult struct {
	Base           string             `json:"base,omitempty" jsonschema:"set if only a branch's changes were compared"`
	Groups         []duplicates.Group `json:"groups" jsonschema:"those that would save most come first"`
	Unlisted       int                `json:"unlisted,omitempty" jsonschema:"how many more groups there are"`
	GeneratedFiles int                `json:"generated_files,omitempty" jsonschema:"how many generated files and migrations were not compared"`
	Omitted        string             `json:"omitted,omitempty" jsonschema:"the source files that were not read"`
}

func (t *tools) duplicates(ctx context.Context, arguments duplicatesArguments, _ *progress) (duplicatesResult, error) {
	limit, err := limitOf(arguments.Limit)
	if err != nil {
		return duplicatesResult{}, err
	}
	threshold, err := duplicates.ParseThreshold(fmt.Sprint(cmp.Or(arguments.Threshold, duplicates.DefaultThreshold)))
	if err != nil {
		return duplicatesResult{}, err
	}
	options := explore.DuplicatesOptions{Threshold: threshold, All: arguments.All, WithoutTests: arguments.NoTests}
	comparison, err := explore.Duplicates(ctx, t.project, options)
	if err != nil {
		return duplicatesResult{}, err
	}
	report, err := comparison.Report(ctx)
	if err != nil {
		return duplicatesResult{}, err
	}
	unlisted := cut(&report.Groups, limit)
	return duplicatesResult{
		Base: report.Base, Groups: report.Groups, Unlisted: unlisted, Omitted: graph.Omissions(report.Omitted),
		GeneratedFiles: report.GeneratedFiles,
	}, nil
}
