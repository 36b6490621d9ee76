package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/search"
	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/review/config"
)

// MaxQueryBytes bounds a question to search.
const MaxQueryBytes = 2000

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
	Model     string
	WordsOnly bool
	Progress  func(done, total int)
}

// Search answers by words alone, with a warning, if no model can embed.
func (w *Workspace) Search(ctx context.Context, query search.Query, options SearchOptions) (Answer, error) {
	answer := Answer{SchemaVersion: 1}
	if strings.TrimSpace(query.Text) == "" || len(query.Text) > MaxQueryBytes {
		return answer, fmt.Errorf("the query is empty or over %d bytes; try `orangu search \"where is the retry delay computed\"`", MaxQueryBytes)
	}
	corpus, err := search.Open(ctx, w.Store().Path("search"), func(ctx context.Context, details graph.Detail) (*graph.Index, error) {
		index, err := w.Index(ctx, details)
		if err == nil {
			_, answer.Omitted = index.Coverage()
		}
		return index, err
	})
	if err != nil {
		return answer, err
	}
	if w.warnOn(corpus.Unsaved, "the search index was not kept"); corpus.Len() == 0 {
		return answer, errors.New("there is nothing to search: " + w.Root + " holds no function or type in a language that orangu reads")
	}
	if !options.WordsOnly {
		server, err := w.embeddingServer(options.Model)
		if err != nil {
			return answer, err
		}
		if answer.Model, query.Cosines, err = w.cosines(ctx, corpus, server, query.Text, options); ctx.Err() != nil {
			return answer, ctx.Err()
		}
		if w.warnOn(err, "with no embeddings, words alone (BM25) rank these results"); err != nil {
			answer.Model = ""
		}
	}
	answer.Results = corpus.Rank(query)
	return answer, nil
}

// embeddingServer does not take the review's model, or its server unless that is plainly meant.
func (w *Workspace) embeddingServer(model string) (config.Server, error) {
	own := w.Config.Embedder()
	if w.options.Overrides.Endpoint == nil && (own.Endpoint != "" || model == "") {
		if own.Model = cmp.Or(model, own.Model); own.Endpoint == "" {
			own.Model = models.DefaultEmbedding
		}
		return own, nil
	}
	named, err := w.Config.ServerFor(config.RoleEmbeddings, w.options.Overrides)
	if named.Role != config.RoleEmbeddings {
		named.Model = *cmp.Or(w.options.Overrides.Model, new(""))
	}
	named.Role, named.Model = config.RoleEmbeddings, cmp.Or(model, named.Model)
	return named, err
}

func (w *Workspace) cosines(ctx context.Context, corpus *search.Corpus, server config.Server, query string, options SearchOptions) (string, []float32, error) {
	model, err := w.Connect(server, "")
	if err != nil {
		return "", nil, err
	}
	defer model.Close()
	profile, err := model.Discover(ctx)
	if err != nil {
		return "", nil, err
	}
	cosines, err := corpus.Cosines(ctx, search.Model{Embedder: model, Identity: model.Endpoint() + " " + profile.Identity, Progress: options.Progress}, query)
	return profile.Model, cosines, err
}
