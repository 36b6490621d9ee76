package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/inference"
)

const (
	batchSize       = 16
	batchesInFlight = 3
	smallestPiece   = 16
	// leastEmbedded chunks are embedded even if Model.Enough says to stop, so that the best candidates have a vector.
	leastEmbedded = 3 * batchSize
	// mostCandidates is how many of the best word matches are embedded first. The other symbols follow in file order, so
	// that each file is read once for them.
	mostCandidates = 1000
	lockPause      = 50 * time.Millisecond
)

// Embedder returns a vector of length 1 for each text, or an error.
type Embedder interface {
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// Model is an embedder with all that its vectors depend on.
type Model struct {
	Embedder
	Identity string
	// Enough, when set, says whether to stop after so many chunks, and leave the rest to a later search.
	Enough func(chunks int) bool
	// Progress, when set, is told of each batch of chunks, one at a time.
	Progress func(done, total int)
}

func (m Model) hasEnough(chunks int) bool { return m.Enough != nil && m.Enough(chunks) }

// Likeness is how near each symbol is to a query.
type Likeness struct {
	// Cosines has 0 for a symbol that has no vector yet.
	Cosines []float32
	// Embedded counts the symbols that have a vector for every chunk.
	Embedded int
}

// Compare first embeds the chunks that have no vector yet, starting with those whose words match the query best.
// It saves each batch as it ends.
func (c *Corpus) Compare(ctx context.Context, model Model, query Query) (Likeness, error) {
	asked, err := embed(ctx, model, []string{query.Text}, 0)
	if err != nil {
		return Likeness{}, err
	}
	// Another model, or another size, has another file.
	path := filepath.Join(c.dir, fmt.Sprintf("vectors-v1-%x-%d", keyOf(model.Identity), len(asked[0])))
	lock, err := lockVectors(ctx, path, model)
	if err != nil {
		return Likeness{}, err
	}
	defer lock.Close()
	store, err := openVectors(path, len(asked[0]))
	if err != nil {
		return Likeness{}, err
	}
	defer store.file.Close()
	if err := c.extend(ctx, model, store, query); err != nil {
		return Likeness{}, err
	}
	likeness := Likeness{Cosines: make([]float32, len(c.documents))}
	for i, document := range c.documents {
		for k := range document.keys() {
			likeness.Cosines[i] = max(likeness.Cosines[i], store.cosine(k, asked[0]))
		}
		if store.covers(document) {
			likeness.Embedded++
		}
	}
	return likeness, nil
}

// lockVectors locks the vector file. It waits for another search only as long as this search may spend embedding.
func lockVectors(ctx context.Context, path string, model Model) (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(path + ".lock")
	for {
		if held, err := lock.TryLock(); held || err != nil {
			return lock, err
		}
		// With no chunk embedded yet, hasEnough can be true only because time has run out.
		if model.hasEnough(0) {
			return nil, errors.New("another search is embedding this project")
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(lockPause):
		}
	}
}

// extend embeds the chunks that the store lacks, until Model.Enough says to stop.
func (c *Corpus) extend(ctx context.Context, model Model, store *vectors, query Query) error {
	live, missing := make(map[key]bool, len(c.documents)), map[key]bool{}
	for _, document := range c.documents {
		for k := range document.keys() {
			live[k] = true
			if store.records[k] == nil {
				missing[k] = true
			}
		}
	}
	if len(missing) == 0 {
		return store.forget(live)
	}
	var (
		mu                   sync.Mutex
		started, done, total = 0, 0, len(missing)
	)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(batchesInFlight)
	for batch := range c.batches(c.unembedded(store, query), missing) {
		if ctx.Err() != nil || started >= leastEmbedded && model.hasEnough(started) {
			break
		}
		started += len(batch.keys)
		group.Go(func() error {
			embedded, err := embed(ctx, model, batch.texts, store.dimensions)
			if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			done += len(embedded)
			if model.Progress != nil {
				model.Progress(done, total)
			}
			return store.add(batch.keys, embedded)
		})
	}
	interrupted := context.Cause(ctx)
	if err := cmp.Or(group.Wait(), interrupted); err != nil {
		return err
	}
	return store.forget(live)
}

// unembedded returns the documents that lack a vector: the query's candidates, then the others that it allows, then the
// rest.
func (c *Corpus) unembedded(store *vectors, query Query) []document {
	query.Cosines = nil
	allowed := c.allowed(query)
	order := best(c.scores(query, queryTerms(query.Text)), allowed, mostCandidates)
	for _, wanted := range []bool{true, false} {
		for i := range c.documents {
			if allowed[i] == wanted {
				order = append(order, i)
			}
		}
	}
	var documents []document
	listed := make([]bool, len(c.documents))
	for _, i := range order {
		if !listed[i] && !store.covers(c.documents[i]) {
			documents = append(documents, c.documents[i])
		}
		listed[i] = true
	}
	return documents
}

type batch struct {
	keys  []key
	texts []string
}

// batches reads the files again, since the corpus keeps no text.
func (c *Corpus) batches(documents []document, missing map[key]bool) iter.Seq[batch] {
	return func(yield func(batch) bool) {
		var (
			next  batch
			file  *graph.File
			lines [][]string
		)
		for _, document := range documents {
			if document.file != file {
				file = document.file
				lines = ownLines(file, maskedText(c.source, file.Path))
			}
			for _, chunk := range chunksOf(file.Path, document.Symbol, lines[document.number]) {
				if k := keyOf(chunk); missing[k] {
					missing[k] = false
					next.keys = append(next.keys, k)
					next.texts = append(next.texts, chunk)
				}
				if len(next.keys) == batchSize {
					if !yield(next) {
						return
					}
					next = batch{}
				}
			}
		}
		if len(next.keys) > 0 {
			yield(next)
		}
	}
}

// embed embeds texts, and splits the batch in half whenever the model refuses it as too large. A single text that is
// too large is split too, and gets the mean of its halves' vectors.
func embed(ctx context.Context, model Embedder, texts []string, dimensions int) ([][]float32, error) {
	vectors, err := model.Embed(ctx, texts)
	failure, ok := errors.AsType[*inference.Error](err)
	isTooLarge, canBeHalved := ok && failure.Fault == inference.FaultOverflow, len(texts) > 1 || len(texts[0]) >= smallestPiece
	if !isTooLarge || !canBeHalved {
		if err == nil && dimensions > 0 && len(vectors[0]) != dimensions {
			return nil, fmt.Errorf("the model gave vectors of %d dimensions after ones of %d", len(vectors[0]), dimensions)
		}
		return vectors, err
	}
	left, right := texts[:len(texts)/2], texts[len(texts)/2:]
	if len(texts) == 1 {
		middle := cutAt(texts[0], len(texts[0])/2)
		left, right = []string{texts[0][:middle]}, []string{texts[0][middle:]}
	}
	first, err := embed(ctx, model, left, dimensions)
	if err != nil {
		return nil, err
	}
	second, err := embed(ctx, model, right, len(first[0]))
	if err != nil || len(texts) > 1 {
		return append(first, second...), err
	}
	for i := range first[0] {
		first[0][i] += second[0][i]
	}
	if !inference.Normalise(first[0]) {
		return second, nil
	}
	return first, nil
}
