package models

// This file turns safetensors into GGUF in one pass. ollama's converter names the tensors and reads the tokenizer. We
// read the weights ourselves (safetensors.go), since the converter can write only an unquantized copy.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/ollama/ollama/convert"
	"github.com/ollama/ollama/fs/ggml"

	"github.com/orangu/orangu/inference/llama"
)

// smallModel is the number of parameters below which four-bit weights lose too much quality.
const smallModel = 1e9

var convertibleQuantizations = []llama.Quantization{llama.Q4K, llama.Q4, llama.Q8, llama.F16}

// conversion is a folder of safetensors whose small files have been read, and found fit to convert.
type conversion struct {
	config    config
	converter convert.ModelConverter
	metadata  convert.KV
}

// overlay is a folder with some files replaced.
type overlay struct {
	fs.FS
	replaced fstest.MapFS
}

func (o overlay) Open(name string) (fs.File, error) {
	if o.replaced[name] != nil {
		return o.replaced.Open(name)
	}
	return o.FS.Open(name)
}

// prepare reads all but the weights, and refuses a model that would not compute what the original does.
func prepare(dir string) (_ *conversion, err error) {
	defer recoverInto(&err)
	files := os.DirFS(dir)
	config, err := readConfig(files)
	if err != nil {
		return nil, err
	}
	if err := config.check(); err != nil {
		return nil, cannotConvert(err)
	}
	model, tokenizer, err := convert.LoadModelMetadata(overlay{files, fstest.MapFS{configName: {Data: config.forConverter()}}})
	if err != nil {
		return nil, err
	}
	converter, _ := model.(convert.ModelConverter) // LoadModelMetadata always returns one
	c := &conversion{config: config, converter: converter, metadata: converter.KV(tokenizer)}
	config.amend(c.metadata)
	if err := amendTokenizer(files, config.class(), c.metadata); err != nil {
		return nil, cannotConvert(err)
	}
	if config.class() == bertClass {
		return c, cannotConvert(checkPooling(files, c.metadata))
	}
	return c, nil
}

func cannotConvert(reason error) error {
	if reason == nil {
		return nil
	}
	return fmt.Errorf("it cannot be converted: %w; pull a GGUF of the model, or run it on a server and name that with --endpoint", reason)
}

// recoverInto turns a panic into an error, since the converter panics on some input.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the model cannot be converted: %v", cause)
	}
}

// convert writes the model in dir to target. If no quantization is given, it picks one by the model's size.
func (s *Store) convert(ctx context.Context, dir, target string, quantization llama.Quantization) (err error) {
	defer recoverInto(&err)
	c, err := prepare(dir)
	if err != nil {
		return err
	}
	sources, err := readTensors(dir, strings.NewReplacer(c.converter.Replacements()...))
	if err != nil {
		return err
	}
	named := make([]convert.Tensor, len(sources))
	var parameters int64
	for i, source := range sources {
		named[i] = source
		parameters += source.count()
	}
	if parameters < smallModel {
		quantization = cmp.Or(quantization, llama.Q8)
	}
	quantization = cmp.Or(quantization, llama.Q4K)
	c.metadata["general.file_type"] = quantization.FileType()

	progress := &sharedMeter{meter: meter{ctx: ctx, report: s.Progress}}
	progress.Step = "Converting to " + string(quantization)
	tensors := c.converter.Tensors(named)
	hasOutput := slices.ContainsFunc(tensors, func(tensor *ggml.Tensor) bool { return tensor.Name == outputTensor })
	if !hasOutput && c.config.needsOutputLayer() {
		return errors.New("its output layer (lm_head) is missing; check that all of its safetensors files are there")
	}
	recipe := recipe{quantization: quantization, layers: int(c.metadata.Uint("block_count")), sharesOutput: !hasOutput}
	for _, tensor := range tensors {
		// The converter makes a few small tensors itself.
		if source, isStored := tensor.WriterTo.(*storedTensor); isStored {
			source.written, source.progress = recipe.typeOf(tensor.Name, source.shape), progress
			tensor.Kind = uint32(source.written)
			progress.Total += source.size
		}
		// GGUF counts a tensor's dimensions from the innermost.
		tensor.Shape = slices.Clone(tensor.Shape)
		slices.Reverse(tensor.Shape)
	}
	out, err := os.OpenFile(target, os.O_RDWR|os.O_CREATE|os.O_TRUNC, fileMode)
	if err != nil {
		return err
	}
	return errors.Join(ggml.WriteGGUF(out, c.metadata, tensors), out.Close())
}
