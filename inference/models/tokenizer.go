package models

import (
	"encoding/json"
	"errors"
	"io/fs"
	"slices"

	"github.com/ollama/ollama/convert"
)

const splitterKey = "tokenizer.ggml.pre"

// tokenizerFile is what tokenizer.json says of how text is prepared.
type tokenizerFile struct {
	Normalizer struct{ Lowercase bool }
	Splitter   struct {
		splitStep
		Steps []splitStep `json:"pretokenizers"`
	} `json:"pre_tokenizer"`
}

type splitStep struct {
	Type       string
	AddsSpace  bool `json:"add_prefix_space"`
	HasPattern bool `json:"use_regex"`
	EachDigit  bool `json:"individual_digits"`
}

// amendTokenizer adds the chat template from chat_template.jinja, if present, and sets the pre-tokenizer (how text is
// split into words). The converter recognises only a few pre-tokenizers, and otherwise leaves a default that splits
// code differently from how the model was trained.
func amendTokenizer(files fs.FS, model class, metadata convert.KV) error {
	// Older models have the template in tokenizer_config.json, which the converter reads.
	if template, _ := fs.ReadFile(files, "chat_template.jinja"); len(template) > 0 {
		metadata["tokenizer.chat_template"] = string(template)
	}
	var tokenizer tokenizerFile
	tokenizer.Splitter.HasPattern = true // the default, which older files omit
	data, _ := fs.ReadFile(files, "tokenizer.json")
	_ = json.Unmarshal(data, &tokenizer) // the converter has reported a bad file

	byBytes := splitStep{Type: "ByteLevel", HasPattern: true}
	switch {
	case model == bertClass && !tokenizer.Normalizer.Lowercase:
		return errors.New("its tokenizer keeps capital letters, which llama.cpp's does not")
	case model == bertClass:
		return nameMarks(metadata)
	case metadata.String("tokenizer.ggml.model") != "gpt2": // only byte-pair tokenizers have a pre-tokenizer
	case tokenizer.Splitter.splitStep == byBytes:
		metadata[splitterKey] = "gpt-2"
	case slices.Equal(tokenizer.Splitter.Steps, []splitStep{{Type: "Digits", EachDigit: true}, byBytes}):
		metadata[splitterKey] = "smollm"
	case metadata.String(splitterKey) == "default":
		return errors.New("its tokenizer splits words in a way that orangu does not know")
	// SmolLM3 splits words as Llama 3 does, but adds no beginning-of-sequence token.
	case model == smolLM3Class && metadata.String(splitterKey) == "llama-bpe":
		metadata[splitterKey] = "smaug-bpe"
	}
	return nil
}

// nameMarks stores the IDs of BERT's special tokens under the keys that llama.cpp reads. llama.cpp would otherwise use
// the IDs from the original BERT's vocabulary.
func nameMarks(metadata convert.KV) error {
	tokens, _ := metadata["tokenizer.ggml.tokens"].([]string) // that is what the converter writes
	//nolint:misspell // llama.cpp spells the key this way
	marks := map[string]string{"bos": "[CLS]", "seperator": "[SEP]", "unknown": "[UNK]", "padding": "[PAD]", "mask": "[MASK]"}
	for key, mark := range marks {
		number := slices.Index(tokens, mark)
		if number < 0 {
			return errors.New("its tokenizer lacks one of BERT's marks, such as [CLS]")
		}
		metadata["tokenizer.ggml."+key+"_token_id"] = uint32(number)
	}
	return nil
}
