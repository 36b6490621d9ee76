// Package models fetches, converts and keeps the bundled engine's models.
//
// A [Store] is a folder of them. [Store.Pull] takes a model from a [Hub] (fetch.go) or the disk, and converts
// safetensors to GGUF (convert.go). It works in a folder of its own under a lock, and moves the result into place in
// one step, so that half a model is never found and an interrupted pull resumes. [Store.Find] returns a stored model,
// or a GGUF file where it lies, and [Store.Ensure] pulls on first use.
package models

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/orangu/orangu/inference/llama"
	"github.com/orangu/orangu/internal/download"
)

// The models that are used unless another is named.
const (
	DefaultChat      = "ibm-granite/granite-3.3-2b-instruct"
	DefaultEmbedding = "sentence-transformers/all-MiniLM-L6-v2"
)

// DefaultChatForm is the quantization of the default model unless another is named. It reads a prompt, which is most of
// a review's work, faster than Q4_K_M does.
const DefaultChatForm = llama.Q4

const (
	manifestVersion = 1
	manifestName    = "manifest.json"
	dirMode         = 0o700
	fileMode        = 0o600
)

// Kind is what a model is for.
type Kind string

// The kinds of model.
const (
	Chat      Kind = "chat"
	Embedding Kind = "embedding"
)

// Model is a GGUF file, or the first of several, that the engine or a newer llama.cpp can run.
type Model struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	Path string `json:"path"`
	// Digest changes whenever the weights do.
	Digest string    `json:"digest"`
	Bytes  int64     `json:"bytes"`
	Added  time.Time `json:"added"`
}

type manifest struct {
	Version int `json:"version"`
	Model
	// MoreParts counts the files beyond the first, of a model that is in several.
	MoreParts int `json:"more_parts,omitempty"`
}

// weightsIn returns the paths of a stored model's files.
func weightsIn(folder string, parts int) []string {
	return llama.PartsNamed(filepath.Join(folder, "model"), parts)
}

// Progress is a step of a pull. Total is 0 for one that cannot be measured.
type Progress struct {
	Step        string
	Done, Total int64
}

// Store keeps each model in a folder of its own, which appears in one step.
type Store struct {
	Dir string
	Hub Hub
	// Offline refuses whatever needs the hub.
	Offline  bool
	Progress func(Progress)

	describe func(path string) (llama.Description, error)
}

// NewStore uses the hub and token that HF_ENDPOINT and HF_TOKEN name.
func NewStore(dir string) *Store {
	return &Store{
		Dir: dir, Progress: func(Progress) {}, describe: llama.Describe,
		Hub: Hub{Endpoint: cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), Token: strings.TrimSpace(os.Getenv("HF_TOKEN"))},
	}
}

// IsPath tells a path from a model's name by the spelling alone. If it checked the disk, a change under review could
// add a file with a model's name, and so choose its own reviewer.
func IsPath(name string) bool {
	return filepath.IsAbs(name) || strings.HasPrefix(name, ".") || strings.EqualFold(filepath.Ext(name), ".gguf")
}

// storedName is the name of a model once it is pulled.
func storedName(name string) string {
	if !IsPath(name) {
		return name
	}
	absolute, _ := filepath.Abs(name) // the current folder exists
	if base := filepath.Base(absolute); !strings.EqualFold(filepath.Ext(base), ".gguf") {
		return base
	}
	return llama.Stem(filepath.Base(absolute))
}

func (s *Store) folder(area, name string) string {
	return filepath.Join(s.Dir, area, "m-"+url.QueryEscape(strings.ToLower(name)))
}

const (
	readyArea   = "ready"
	partialArea = "partial"
)

// Find returns a model that needs no pull: a stored model, or a GGUF file that is used in place.
func (s *Store) Find(name string) (Model, error) {
	if !IsPath(name) {
		return readManifest(s.folder(readyArea, name))
	}
	info, err := os.Stat(name)
	if err != nil {
		return Model{}, errors.New(err.Error()) // hide ErrNotExist, which would make Ensure pull
	}
	if info.IsDir() {
		return Model{}, fmt.Errorf("%s is a folder; convert it once with `orangu models pull %[1]s`, then name it as %s", name, storedName(name))
	}
	path, _ := filepath.Abs(name)
	kind, err := s.kindOf(path)
	model := Model{Name: storedName(name), Kind: kind, Path: path, Digest: "file", Added: info.ModTime()}
	for _, part := range llama.Parts(path) {
		if info, err := os.Stat(part); err == nil {
			model.Digest += fmt.Sprintf(":%d:%d", info.Size(), info.ModTime().UnixNano())
			model.Bytes += info.Size()
		}
	}
	return model, err
}

// kindOf returns the kind of the model at path. It accepts a model that is too new for the bundled engine, since an
// installed llama-server may be able to run it.
func (s *Store) kindOf(path string) (Kind, error) {
	description, err := s.describe(path)
	if _, isNewer := errors.AsType[*llama.UnsupportedError](err); isNewer {
		err = nil
	}
	if description.Embedding {
		return Embedding, err
	}
	return Chat, err
}

// Ensure is Find, with a pull on first use.
func (s *Store) Ensure(ctx context.Context, name string) (Model, error) {
	if model, err := s.Find(name); !errors.Is(err, fs.ErrNotExist) {
		return model, err
	}
	return s.Pull(ctx, name)
}

func readManifest(folder string) (Model, error) {
	data, err := os.ReadFile(filepath.Join(folder, manifestName))
	if err != nil {
		return Model{}, err
	}
	var stored manifest
	if json.Unmarshal(data, &stored) != nil || stored.Version != manifestVersion {
		return Model{}, fmt.Errorf("the model in %s is damaged or from a newer orangu; run `orangu models remove` on it, and pull it again", folder)
	}
	stored.Path = weightsIn(folder, 1+stored.MoreParts)[0]
	return stored.Model, nil
}

// List returns the stored models by name. The error names those that cannot be read.
func (s *Store) List() ([]Model, error) {
	folders, err := os.ReadDir(filepath.Join(s.Dir, readyArea))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	list, unread := []Model{}, error(nil)
	for _, folder := range folders {
		if model, err := readManifest(filepath.Join(s.Dir, readyArea, folder.Name())); err != nil {
			unread = errors.Join(unread, err)
		} else {
			list = append(list, model)
		}
	}
	slices.SortFunc(list, func(a, b Model) int { return cmp.Compare(a.Name, b.Name) })
	return list, unread
}

// Remove deletes a model and any unfinished pull of it.
func (s *Store) Remove(ctx context.Context, name string) error {
	lock, err := s.lock(ctx, name)
	if err != nil {
		return err
	}
	defer lock.Close()
	ready, partial := s.folder(readyArea, name), s.folder(partialArea, name)
	_, partialErr := os.Stat(partial)
	if err := os.RemoveAll(partial); err != nil {
		return err
	}
	// Move the model out of the ready area before deleting it, so that Find never sees half a model.
	if err := os.Rename(ready, partial); errors.Is(err, fs.ErrNotExist) && partialErr != nil {
		return fmt.Errorf("there is no model %q; `orangu models list` shows them", name)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(partial)
}

func (s *Store) lock(ctx context.Context, name string) (io.Closer, error) {
	if err := os.MkdirAll(filepath.Join(s.Dir, readyArea), dirMode); err != nil {
		return nil, err
	}
	waiting := func() { s.Progress(Progress{Step: "Waiting for another pull of " + name}) }
	return download.Lock(ctx, s.folder(partialArea, name)+".lock", waiting)
}
