package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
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
)

// Embedder gives a vector of length 1 for each text, or an error.
type Embedder interface {
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// Model is an embedder with all that its vectors depend on.
type Model struct {
	Embedder
	Identity string
	// Progress, when set, is told of each batch of chunks, one at a time.
	Progress func(done, total int)
}

// Cosines gives each symbol's likeness to the query. It first embeds the
// chunks that have no vector yet, and saves each batch as it ends.
func (c *Corpus) Cosines(ctx context.Context, model Model, query string) ([]float32, error) {
	asked, err := embed(ctx, model, []string{query}, 0)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return nil, err
	}
	// Another model, or another size, has another file.
	path := filepath.Join(c.dir, fmt.Sprintf("vectors-v1-%x-%d", keyOf(model.Identity), len(asked[0])))
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return nil, err
	}
	defer lock.Close()
	store, err := openVectors(path, len(asked[0]))
	if err != nil {
		return nil, err
	}
	defer store.file.Close()
	if err := c.complete(ctx, model, store); err != nil {
		return nil, err
	}
	cosines := make([]float32, len(c.documents))
	for i, document := range c.documents {
		for k := range slices.Chunk(document.Chunks, len(key{})) {
			cosines[i] = max(cosines[i], store.cosine(key(k), asked[0]))
		}
	}
	return cosines, nil
}

func (c *Corpus) complete(ctx context.Context, model Model, store *vectors) error {
	live, missing := make(map[key]bool, len(c.documents)), map[key]bool{}
	var files []*graph.File
	for _, document := range c.documents {
		for k := range slices.Chunk(document.Chunks, len(key{})) {
			if live[key(k)] = true; store.records[key(k)] == nil {
				missing[key(k)], files = true, append(files, document.file)
			}
		}
	}
	var (
		mu          sync.Mutex
		done, total = 0, len(missing)
	)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(batchesInFlight)
	for batch := range c.batches(slices.Compact(files), missing) {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			embedded, err := embed(ctx, model, batch.texts, store.dimensions)
			if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			if done += len(embedded); model.Progress != nil {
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

type batch struct {
	keys  []key
	texts []string
}

// batches reads the files again, since the corpus keeps no text.
func (c *Corpus) batches(files []*graph.File, missing map[key]bool) iter.Seq[batch] {
	return func(yield func(batch) bool) {
		var next batch
		for _, file := range files {
			for i, lines := range ownLines(file, maskedText(c.source, file.Path)) {
				for _, chunk := range chunksOf(file.Path, file.Symbols[i], lines) {
					if k := keyOf(chunk); missing[k] {
						next.keys, next.texts, missing[k] = append(next.keys, k), append(next.texts, chunk), false
					}
					if len(next.keys) == batchSize {
						if !yield(next) {
							return
						}
						next = batch{}
					}
				}
			}
		}
		if len(next.keys) > 0 {
			yield(next)
		}
	}
}

// embed halves what is refused as too large. A text that has to be halved gets the mean of its halves.
func embed(ctx context.Context, model Embedder, texts []string, dimensions int) ([][]float32, error) {
	vectors, err := model.Embed(ctx, texts)
	if failure, ok := errors.AsType[*inference.Error](err); !ok || failure.Fault != inference.FaultOverflow || len(texts) == 1 && len(texts[0]) < smallestPiece {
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
