package models

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/ollama/ollama/convert"
	"github.com/ollama/ollama/fs/ggml"

	"github.com/orangu/orangu/inference/llama"
)

// Below this size, four-bit weights cost a model too much.
const smallModel = 1e9

var (
	convertibleForms = []llama.Quantization{llama.Q4K, llama.Q4, llama.Q8, llama.F16}
	// The converter knows more, but writes them for ollama's own engine and not for llama.cpp.
	convertible = []string{llamaClass, "Qwen2ForCausalLM", graniteClass, smolLM3Class, "BertModel"}
)

// The names that config.json gives to architectures.
const (
	llamaClass   = "LlamaForCausalLM"
	graniteClass = "GraniteForCausalLM"
	smolLM3Class = "SmolLM3ForCausalLM"
)

// llamaRelatives have Llama's tensors, and the converter does not know them. Each is converted as Llama,
// and then given the name under which llama.cpp knows how it differs.
var llamaRelatives = map[string]string{graniteClass: "granite", smolLM3Class: "smollm3"}

// source is a folder of safetensors, with what the converter leaves out.
type source struct {
	fs.FS
	config struct {
		Architectures []string `json:"architectures"`
		Attention     float32  `json:"attention_multiplier"`
		Embedding     float32  `json:"embedding_multiplier"`
		Residual      float32  `json:"residual_multiplier"`
		Logits        float32  `json:"logits_scaling"`
	}
	// asLlama, when set, stands in for config.json.
	asLlama  fstest.MapFS
	splitter string
	template string
}

func readSource(dir string) (*source, error) {
	s := &source{FS: os.DirFS(dir)}
	config, err := fs.ReadFile(s.FS, "config.json")
	if err != nil || json.Unmarshal(config, &s.config) != nil || len(s.config.Architectures) == 0 {
		return nil, errors.New("there is no config.json that names an architecture")
	}
	architecture := s.config.Architectures[0]
	if !slices.Contains(convertible, architecture) {
		return nil, fmt.Errorf("orangu converts %v, not %.60q; pull a GGUF of the model, or run it on a server and name that with --endpoint", convertible, architecture)
	}
	if llamaRelatives[architecture] != "" {
		renamed := strings.Replace(string(config), architecture, llamaClass, 1)
		s.asLlama = fstest.MapFS{"config.json": {Data: []byte(renamed)}}
	}
	template, _ := fs.ReadFile(s.FS, "chat_template.jinja") // older models have it in tokenizer_config.json
	s.template, s.splitter = string(template), splitterOf(s.FS)
	return s, nil
}

func (s *source) Open(name string) (fs.File, error) {
	if s.asLlama[name] != nil {
		return s.asLlama.Open(name)
	}
	return s.FS.Open(name)
}

// splitterOf gives llama.cpp's name for a way of splitting words that has no
// pattern of its own. The converter names only those that have one, and the
// default that it leaves splits code differently from how the model learned it.
func splitterOf(files fs.FS) string {
	type step struct{ Type string }
	var tokenizer struct {
		Pre struct {
			step
			Steps []step `json:"pretokenizers"`
		} `json:"pre_tokenizer"`
	}
	data, _ := fs.ReadFile(files, "tokenizer.json")
	_ = json.Unmarshal(data, &tokenizer) // the converter reports a bad file
	switch {
	case tokenizer.Pre.Type == "ByteLevel":
		return "gpt-2"
	case slices.Equal(tokenizer.Pre.Steps, []step{{"Digits"}, {"ByteLevel"}}):
		return "smollm"
	}
	return ""
}

func (s *source) amend(metadata ggml.KV) {
	if s.splitter != "" {
		metadata["tokenizer.ggml.pre"] = s.splitter
	}
	if s.template != "" {
		metadata["tokenizer.chat_template"] = s.template
	}
	class := s.config.Architectures[0]
	if name := llamaRelatives[class]; name != "" {
		renameArchitecture(metadata, name)
	}
	switch class {
	case graniteClass:
		metadata["granite.attention.scale"] = s.config.Attention
		metadata["granite.embedding_scale"] = s.config.Embedding
		metadata["granite.residual_scale"] = s.config.Residual
		metadata["granite.logit_scale"] = s.config.Logits
	case smolLM3Class:
		metadata["tokenizer.ggml.pre"] = "smaug-bpe"
	}
}

func renameArchitecture(metadata ggml.KV, name string) {
	for _, key := range slices.Collect(metadata.Keys()) {
		if rest, ok := strings.CutPrefix(key, "llama."); ok {
			metadata[name+"."+rest] = metadata[key]
			delete(metadata, key)
		}
	}
	metadata["general.architecture"] = name
}

// convert writes the weights into result. It calls consumed once it has no more use for dir.
func (s *Store) convert(ctx context.Context, dir, result string, form llama.Quantization, consumed func()) error {
	source, err := readSource(dir)
	if err != nil {
		return err
	}
	raw, full, weights := filepath.Join(result, "raw.gguf"), filepath.Join(result, "full.gguf"), filepath.Join(result, weightsName)
	s.Progress(Progress{Step: "Converting to GGUF"})
	err = unstoppable(ctx, func() error {
		if err := create(raw, func(out *os.File) error { return convert.ConvertModel(source, out) }); err != nil {
			return err
		}
		consumed()
		return errors.Join(create(full, func(out *os.File) error { return rewrite(raw, out, source.amend) }), os.Remove(raw))
	})
	if err != nil {
		return err
	}
	description, err := s.describe(full)
	switch {
	case err != nil:
		return err
	case form == llama.F16 || form == "" && description.Embedding:
		return os.Rename(full, weights)
	case form == "" && description.Parameters < smallModel:
		form = llama.Q8
	case form == "":
		form = llama.Q4K
	}
	s.Progress(Progress{Step: "Quantising to " + string(form)})
	return errors.Join(unstoppable(ctx, func() error { return llama.Quantize(full, weights, form, runtime.GOMAXPROCS(0)) }), os.Remove(full))
}

// unstoppable stops waiting for work when ctx ends. The converter panics on some input.
func unstoppable(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("the model cannot be converted: %v", cause)
			}
		}()
		done <- work()
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func create(path string, fill func(*os.File) error) error {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_TRUNC, fileMode)
	if err != nil {
		return err
	}
	return errors.Join(fill(file), file.Close())
}

func rewrite(path string, out *os.File, amend func(ggml.KV)) error {
	in, err := os.Open(path)
	if err != nil {
		return err
	}
	defer in.Close()
	model, err := ggml.Decode(in, -1)
	if err != nil {
		return err
	}
	amend(model.KV())
	tensors := model.Tensors().Items()
	for _, tensor := range tensors {
		tensor.WriterTo = section{io.NewSectionReader(in, int64(model.Tensors().Offset+tensor.Offset), int64(tensor.Size()))}
	}
	return ggml.WriteGGUF(out, model.KV(), tensors)
}

type section struct{ reader *io.SectionReader }

func (s section) WriteTo(w io.Writer) (int64, error) { return io.Copy(w, s.reader) }
