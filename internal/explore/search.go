package explore

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/search"
	"github.com/orangu/orangu/internal/connect"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/project"
)

const maxQueryBytes = 2000

// Answer is the JSON form of schemas/search.schema.json.
type Answer struct {
	SchemaVersion int `json:"schema_version"`
	// Model is "" if words alone ranked the results.
	Model   string          `json:"embedding_model"`
	Results []search.Result `json:"results"`
	Omitted []graph.Omitted `json:"omitted,omitempty"`
}

// SearchOptions tune one search.
type SearchOptions struct {
	// Model, when set, embeds in place of the configured one.
	Model     string
	WordsOnly bool
	// Progress, when set, follows the embedding.
	Progress func(done, total int)
}

// Search finds code by its meaning. If no model can embed, it answers by words alone, with a warning.
func Search(ctx context.Context, p *project.Project, query search.Query, options SearchOptions) (Answer, error) {
	if strings.TrimSpace(query.Text) == "" || len(query.Text) > maxQueryBytes {
		return Answer{}, fmt.Errorf("the query is empty or over %d bytes; "+
			"try `orangu search \"where is the retry delay computed\"`", maxQueryBytes)
	}
	corpus, omitted, err := openCorpus(ctx, p)
	if err != nil {
		return Answer{}, err
	}
	answer := Answer{SchemaVersion: 1, Omitted: omitted}
	if !options.WordsOnly {
		server, err := p.Settings().EmbeddingServer(options.Model)
		if err != nil {
			return Answer{}, err
		}
		embedding := embedding{settings: p.Settings(), server: server, progress: options.Progress}
		answer.Model, query.Cosines, err = embedding.cosines(ctx, corpus, query.Text)
		if ctx.Err() != nil {
			return Answer{}, ctx.Err()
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
			" holds no function or type in a language that orangu reads")
	}
	return corpus, omitted, nil
}

// embedding is the model that turns text into vectors.
type embedding struct {
	settings config.Settings
	server   config.Server
	progress func(done, total int)
}

// cosines gives the model's name, and how near each piece of the corpus is to the query.
func (e embedding) cosines(ctx context.Context, corpus *search.Corpus, query string) (string, []float32, error) {
	model, err := connect.To(e.settings, e.server, "")
	if err != nil {
		return "", nil, err
	}
	defer model.Close()
	profile, err := model.Discover(ctx)
	if err != nil {
		return "", nil, err
	}
	embedder := search.Model{Embedder: model, Identity: model.Endpoint() + " " + profile.Identity, Progress: e.progress}
	cosines, err := corpus.Cosines(ctx, embedder, query)
	if err != nil {
		return "", nil, err
	}
	return profile.Model, cosines, nil
}
