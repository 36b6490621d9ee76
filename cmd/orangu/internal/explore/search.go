package explore

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/search"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/connect"
	"github.com/orangu/orangu/review/project"
)

const (
	maxQueryBytes = 2000
	// searchBudget is when a search stops embedding. The batches under way then end, and it answers within ten seconds.
	searchBudget = 7 * time.Second
)

// Answer is the JSON form of schemas/search.schema.json.
type Answer struct {
	SchemaVersion int `json:"schema_version"`
	// Model is "" if words alone ranked the results.
	Model string `json:"embedding_model"`
	// Embedded counts those of the Symbols that were compared by meaning. The others were found by their words only.
	Embedded int             `json:"embedded"`
	Symbols  int             `json:"symbols"`
	Results  []search.Result `json:"results"`
	Omitted  []graph.Omitted `json:"omitted,omitempty"`
}

// Shortfall says how much has been embedded, unless that is all or no model was used.
func (a Answer) Shortfall() string {
	if a.Model == "" || a.Embedded == a.Symbols {
		return ""
	}
	return fmt.Sprintf("%s of %s symbols are embedded so far, the best matches of these words first. "+
		"Each search adds more, and `orangu search --complete QUERY` adds all.",
		humanize.Comma(int64(a.Embedded)), humanize.Comma(int64(a.Symbols)))
}

// SearchOptions tune one search.
type SearchOptions struct {
	// Model, when set, embeds in place of the configured one.
	Model     string
	WordsOnly bool
	// Complete embeds the whole project first, however long that takes.
	Complete bool
	// Progress, when set, follows the embedding.
	Progress func(done, total int)
}

// Search finds code by its meaning. If no model can embed, it answers by words alone, with a warning.
func Search(ctx context.Context, p *project.Project, query search.Query, options SearchOptions) (Answer, error) {
	if strings.TrimSpace(query.Text) == "" || len(query.Text) > maxQueryBytes {
		return Answer{}, fmt.Errorf("the query is empty or over %d bytes; "+
			"try `orangu search \"where is the retry delay computed\"`", maxQueryBytes)
	}
	started := time.Now()
	corpus, omitted, err := openCorpus(ctx, p)
	if err != nil {
		return Answer{}, err
	}
	answer := Answer{SchemaVersion: 1, Symbols: corpus.Len(), Omitted: omitted}
	if !options.WordsOnly {
		server, err := p.Settings().EmbeddingServer(options.Model)
		if err != nil {
			return Answer{}, err
		}
		embedding := embedding{settings: p.Settings(), server: server, options: options, budget: searchBudget - time.Since(started)}
		name, likeness, err := embedding.compare(ctx, corpus, query)
		answer.Model, answer.Embedded, query.Cosines = name, likeness.Embedded, likeness.Cosines
		if ctx.Err() != nil {
			return Answer{}, ctx.Err()
		}
		if err != nil && options.Complete {
			return Answer{}, fmt.Errorf("the project cannot be embedded: %w", err)
		}
		p.WarnOn(err, "with no embeddings, words alone (BM25) rank these results")
	}
	answer.Results = corpus.Rank(query)
	return answer, nil
}

func openCorpus(ctx context.Context, p *project.Project) (*search.Corpus, []graph.Omitted, error) {
	var omitted []graph.Omitted
	index := func(ctx context.Context, details graph.Detail) (*graph.Index, error) {
		index, err := p.Index(ctx, details)
		if err == nil {
			_, omitted = index.Coverage()
		}
		return index, err
	}
	corpus, err := search.Open(ctx, p.DataPath("search"), index)
	if err != nil {
		return nil, nil, err
	}
	p.WarnOn(corpus.Unsaved, "the search index was not kept")
	if corpus.Len() == 0 {
		return nil, nil, errors.New("there is nothing to search: " + p.Root() +
			" contains no function or type in a language that orangu reads")
	}
	return corpus, omitted, nil
}

// embedding is the model that turns text into vectors.
type embedding struct {
	settings config.Settings
	server   config.Server
	options  SearchOptions
	budget   time.Duration
}

// compare gives the model's name, and how near each symbol is to the query.
func (e embedding) compare(ctx context.Context, corpus *search.Corpus, query search.Query) (string, search.Likeness, error) {
	model, err := connect.To(e.settings, e.server, "")
	if err != nil {
		return "", search.Likeness{}, err
	}
	defer model.Close()
	profile, err := model.Discover(ctx)
	if err != nil {
		return "", search.Likeness{}, err
	}
	embedder := search.Model{Embedder: model, Identity: model.Endpoint() + " " + profile.Identity, Progress: e.options.Progress}
	if !e.options.Complete {
		// This starts only now, as the model may have had to be downloaded.
		deadline := time.Now().Add(e.budget)
		embedder.Enough = func(int) bool { return time.Now().After(deadline) }
	}
	likeness, err := corpus.Compare(ctx, embedder, query)
	if err != nil {
		return "", search.Likeness{}, err
	}
	return profile.Model, likeness, nil
}
