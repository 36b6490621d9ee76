// Package search finds code by meaning: by embeddings, by words, and along call edges.
//
// [Open] brings the stored [Corpus] of a project's symbols up to date with its index. [Corpus.Compare] embeds the
// chunks of code that have no vector yet, and says how near each symbol is to a query. [Corpus.Rank] joins that
// with the words that match and with the calls between symbols. Without cosines it still ranks, so a search needs
// no model. [WriteText] shows the results.
package search

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/internal/atomicfile"
	"github.com/orangu/orangu/internal/secrets"
)

// Increase the version in corpusFile with any change to terms, chunks or the code index.
const corpusFile, formerCorpusFile = "words-v4", "words-v3"

// Corpus is a project's symbols, ready to be searched.
type Corpus struct {
	dir       string
	source    graph.Source
	documents []document
	// calls is a flat list of (caller, callee) pairs of indexes into documents.
	calls []int32
	// Unsaved is why the corpus was not kept for the next run, if it was not.
	Unsaved error
}

type document struct {
	file *graph.File
	// number is the symbol's place in its file.
	number int
	inTest bool
	// isVendored is set for another project's code.
	isVendored bool
	parse.Symbol
	*entry
}

// keys yields the keys of the document's chunks.
func (d document) keys() iter.Seq[key] {
	return func(yield func(key) bool) {
		for k := range slices.Chunk(d.Chunks, len(key{})) {
			if !yield(key(k)) {
				return
			}
		}
	}
}

type storedCorpus struct {
	// Masking is the [secrets.Version] under which the files were read.
	Masking int
	// Digest covers every file, since any of them can change a call edge.
	Digest [sha256.Size]byte
	Files  map[string]storedFile
	Calls  []int32
}

type storedFile struct {
	Digest  [16]byte
	Entries []entry
	// IsTest is stored because it is slow to work out for every file of a large project.
	IsTest bool
}

// Open brings the corpus in dir up to date. It asks for the index with its
// links only if something has changed.
func Open(ctx context.Context, dir string, update func(context.Context, graph.Detail) (*graph.Index, error)) (*Corpus, error) {
	loaded := make(chan storedCorpus, 1)
	go func() { loaded <- loadCorpus(filepath.Join(dir, corpusFile)) }()
	index, err := update(ctx, 0)
	stored, c := <-loaded, &Corpus{dir: dir}
	if err == nil && stored.Digest != digestOf(index) {
		if index, err = update(ctx, graph.Links); err == nil {
			stored = rebuild(index, stored)
			c.Unsaved = saveCorpus(filepath.Join(dir, corpusFile), stored)
			_ = os.Remove(filepath.Join(dir, formerCorpusFile)) // usually the file does not exist
		}
	}
	if err != nil {
		return nil, err
	}
	c.source, c.calls = index.Source, stored.Calls
	for _, file := range index.Files {
		kept := stored.Files[file.Path]
		for i, symbol := range file.Symbols {
			c.documents = append(c.documents, document{file, i, kept.IsTest, parse.IsVendored(file.Path), symbol, &kept.Entries[i]})
		}
	}
	return c, nil
}

// Len counts the symbols.
func (c *Corpus) Len() int { return len(c.documents) }

func digestOf(index *graph.Index) [sha256.Size]byte {
	all := []byte(corpusFile)
	for _, file := range index.Files {
		all = binary.AppendUvarint(append(append(all, file.Path...), file.Digest[:]...), uint64(len(file.Symbols)))
	}
	return sha256.Sum256(all)
}

func rebuild(index *graph.Index, old storedCorpus) storedCorpus {
	stored, stems, g := storedCorpus{Masking: secrets.Version, Digest: digestOf(index), Files: map[string]storedFile{}}, stemmer{}, graph.Build(index)
	documentOf, count := slices.Repeat([]int32{-1}, len(g.Nodes)), int32(0)
	for _, file := range index.Files {
		if len(file.Symbols) == 0 {
			continue
		}
		kept := old.Files[file.Path]
		if kept.Digest != file.Digest || len(kept.Entries) != len(file.Symbols) {
			kept = storedFile{file.Digest, entriesOf(file, maskedText(index.Source, file.Path), stems), isTest(file.Path)}
		}
		stored.Files[file.Path] = kept
		for i := range file.Symbols {
			documentOf[g.NodeOf(file.Path, i)], count = count, count+1
		}
	}
	for _, edge := range g.Edges {
		if from, to := documentOf[edge.From], documentOf[edge.To]; edge.Kind == graph.Calls && from >= 0 && from != to {
			stored.Calls = append(stored.Calls, from, to)
		}
	}
	return stored
}

// maskedText is the only way in which a search reads a file, so no secret is embedded, stored or shown.
// A file that has just gone is empty, and is dropped in the next run.
func maskedText(source graph.Source, path string) string {
	text, _ := source.Text(path)
	masked, _ := secrets.Masker{}.File(path, text)
	return masked
}

func saveCorpus(path string, stored storedCorpus) error {
	var body bytes.Buffer
	if err := gob.NewEncoder(&body).Encode(stored); err != nil {
		return err
	}
	return atomicfile.Write(path, atomicfile.Seal(body.Bytes()))
}

// loadCorpus returns an empty corpus if the stored corpus is missing or damaged, or was masked by another version of
// the secret rules. The rebuilt corpus then overwrites it.
func loadCorpus(path string) (stored storedCorpus) {
	if body, ok := atomicfile.ReadSealed(path); !ok || gob.NewDecoder(bytes.NewReader(body)).Decode(&stored) != nil {
		return storedCorpus{}
	}
	if stored.Masking != secrets.Version {
		return storedCorpus{}
	}
	return stored
}
