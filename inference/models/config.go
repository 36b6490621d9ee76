package models

// This file reads a model's config.json. The converter ignores whatever it does not know, and the model then runs and
// returns wrong answers. So each setting that bears on them is carried over here, or else refused.

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/ollama/ollama/convert"
)

const configName = "config.json"

// class is the name that config.json gives to an architecture.
type class string

const (
	llamaClass   class = "LlamaForCausalLM"
	qwen2Class   class = "Qwen2ForCausalLM"
	graniteClass class = "GraniteForCausalLM"
	smolLM3Class class = "SmolLM3ForCausalLM"
	bertClass    class = "BertModel"
)

// The converter knows more, but writes them for ollama's own engine and not for llama.cpp.
var convertible = []class{llamaClass, qwen2Class, graniteClass, smolLM3Class, bertClass}

// llamaRelatives have Llama's tensors, and the converter does not know them. Each is converted as Llama,
// and then given the name under which llama.cpp knows how it differs.
var llamaRelatives = map[class]string{graniteClass: "granite", smolLM3Class: "smollm3"}

// llama.cpp omits positional encoding from every fourth layer of SmolLM3, whatever the model's file says.
const smolLM3Interval = 4

// largestVocabulary bounds the padding tokens that the converter would make.
const largestVocabulary = 1 << 21

type config struct {
	Architectures []class          `json:"architectures"`
	Activation    string           `json:"hidden_act"`
	Width         uint32           `json:"hidden_size"`
	Heads         uint32           `json:"num_attention_heads"`
	HeadSize      uint32           `json:"head_dim"`
	Context       uint32           `json:"max_position_embeddings"`
	Vocabulary    uint32           `json:"vocab_size"`
	Tied          *bool            `json:"tie_word_embeddings"`
	AttentionBias bool             `json:"attention_bias"`
	MLPBias       bool             `json:"mlp_bias"`
	Sliding       bool             `json:"use_sliding_window"`
	Positions     string           `json:"position_embedding_type"`
	Quantization  *json.RawMessage `json:"quantization_config"`

	// Before transformers 5, the RoPE settings were in the first three of these fields. Now they are in RopeParameters.
	Theta          float32 `json:"rope_theta"`
	Partial        float32 `json:"partial_rotary_factor"`
	RopeScaling    *rope   `json:"rope_scaling"`
	RopeParameters *rope   `json:"rope_parameters"`
	// RopeLayers is specific to SmolLM3. Despite its JSON name, it has 1 for each layer that does use RoPE.
	RopeLayers   []int `json:"no_rope_layers"`
	RopeInterval int   `json:"no_rope_layer_interval"`

	// These are Granite's.
	Attention float32 `json:"attention_multiplier"`
	Embedding float32 `json:"embedding_multiplier"`
	Residual  float32 `json:"residual_multiplier"`
	Logits    float32 `json:"logits_scaling"`

	// all holds every field, for the converter.
	all map[string]json.RawMessage
}

// rope is how a model encodes positions, and stretches them beyond its training.
type rope struct {
	Type     string  `json:"rope_type"`
	OldType  string  `json:"type,omitempty"`
	Theta    float32 `json:"rope_theta,omitempty"`
	Partial  float32 `json:"partial_rotary_factor,omitempty"`
	Factor   float32 `json:"factor"`
	Original uint32  `json:"original_max_position_embeddings"`
	// Low and High are for llama3, and the rest for yarn.
	Low             float32 `json:"low_freq_factor"`
	High            float32 `json:"high_freq_factor"`
	BetaFast        float32 `json:"beta_fast,omitempty"`
	BetaSlow        float32 `json:"beta_slow,omitempty"`
	AttentionFactor float32 `json:"attention_factor,omitempty"`
	Scale           float32 `json:"mscale,omitempty"`
	Truncate        *bool   `json:"truncate,omitempty"`
}

func readConfig(files fs.FS) (config, error) {
	var c config
	data, err := fs.ReadFile(files, configName)
	if err == nil {
		err = errors.Join(json.Unmarshal(data, &c), json.Unmarshal(data, &c.all))
	}
	if err != nil || len(c.Architectures) == 0 {
		return c, errors.New("there is no config.json that names an architecture")
	}
	return c, nil
}

func (c config) class() class { return c.Architectures[0] }

// rope returns the RoPE settings with their defaults, whichever fields of config.json they are in.
func (c config) rope() rope {
	settings := *cmp.Or(c.RopeParameters, c.RopeScaling, &rope{})
	settings.Type, settings.OldType = cmp.Or(settings.Type, settings.OldType, "default"), ""
	settings.Partial = cmp.Or(settings.Partial, c.Partial, 1)
	settings.Theta = cmp.Or(settings.Theta, c.Theta)
	if c.class() == smolLM3Class {
		settings.Theta = cmp.Or(settings.Theta, 2e6)
	}
	settings.Theta = cmp.Or(settings.Theta, 1e4)
	return settings
}

// needsOutputLayer reports whether the weights must include an output layer. If it is missing, llama.cpp uses the token
// embeddings instead.
func (c config) needsOutputLayer() bool {
	return c.class() != bertClass && !*cmp.Or(c.Tied, new(c.class() == smolLM3Class))
}

func (c config) hasOwnHeadSize() bool { return c.HeadSize != 0 && c.HeadSize*c.Heads != c.Width }

// check names the first setting that a conversion would drop.
func (c config) check() error {
	activation := "silu"
	if c.class() == bertClass {
		activation = "gelu"
	}
	switch {
	case !slices.Contains(convertible, c.class()):
		return fmt.Errorf("orangu converts %v, not %.60q", convertible, c.class())
	case c.Vocabulary > largestVocabulary:
		return errors.New("its vocab_size is far beyond any model's")
	case c.Quantization != nil:
		return errors.New("its weights are quantised already (quantization_config)")
	case cmp.Or(c.Activation, activation) != activation:
		return fmt.Errorf("its hidden_act is %.30q", c.Activation)
	case c.AttentionBias && c.class() != qwen2Class || c.MLPBias:
		return errors.New("it has attention_bias or mlp_bias")
	case c.Sliding:
		return errors.New("it has use_sliding_window")
	case cmp.Or(c.Positions, "absolute") != "absolute":
		return fmt.Errorf("its position_embedding_type is %.30q", c.Positions)
	case c.class() == smolLM3Class && !c.hasUsualRopeLayers():
		return errors.New("its no_rope_layers are not every fourth")
	case c.class() == qwen2Class && c.hasOwnHeadSize():
		return errors.New("it has a head_dim of its own")
	}
	return c.checkRope()
}

func (c config) hasUsualRopeLayers() bool {
	for layer, hasRope := range c.RopeLayers {
		if (hasRope == 0) != ((layer+1)%smolLM3Interval == 0) {
			return false
		}
	}
	return len(c.RopeLayers) > 0 || cmp.Or(c.RopeInterval, smolLM3Interval) == smolLM3Interval
}

func (c config) checkRope() error {
	settings := c.rope()
	isPlainYarn := cmp.Or(settings.BetaFast, 32) == 32 && cmp.Or(settings.BetaSlow, 1) == 1 &&
		settings.AttentionFactor == 0 && settings.Scale == 0 && *cmp.Or(settings.Truncate, new(true))
	switch {
	case settings.Partial != 1:
		return errors.New("it has a partial_rotary_factor")
	case settings.Type == "default":
	case settings.Type == "linear" && settings.Factor > 0:
	case settings.Type == "yarn" && settings.Factor > 0 && isPlainYarn:
	// The converter computes the llama3 frequency table itself, but only for Llama's usual head size.
	case settings.Type == "llama3" && c.class() == llamaClass && !c.hasOwnHeadSize():
	default:
		return fmt.Errorf("its rope scaling is of the type %.30q, or has settings that llama.cpp lacks", settings.Type)
	}
	return nil
}

// forConverter returns a config.json with what the converter knows, under the names that it knows.
func (c config) forConverter() []byte {
	set := func(key string, value any) { c.all[key], _ = json.Marshal(value) } // plain values
	settings := c.rope()
	delete(c.all, "rope_scaling")
	set("rope_theta", settings.Theta)
	if settings.Type == "llama3" {
		set("rope_scaling", settings)
	}
	if llamaRelatives[c.class()] != "" {
		set("architectures", []class{llamaClass})
	}
	data, _ := json.Marshal(c.all) // the values were decoded from JSON
	return data
}

// amend adds what the converter has left out.
func (c config) amend(metadata convert.KV) {
	if name := llamaRelatives[c.class()]; name != "" {
		renameArchitecture(metadata, name)
	}
	prefix := metadata.Architecture() + "."
	if settings := c.rope(); settings.Type == "linear" || settings.Type == "yarn" {
		metadata[prefix+"rope.scaling.type"] = settings.Type
		metadata[prefix+"rope.scaling.factor"] = settings.Factor
		metadata[prefix+"rope.scaling.original_context_length"] = cmp.Or(settings.Original, c.Context)
	}
	if c.hasOwnHeadSize() {
		metadata[prefix+"rope.dimension_count"] = c.HeadSize
	}
	if c.class() == graniteClass {
		metadata[prefix+"attention.scale"] = cmp.Or(c.Attention, 1)
		metadata[prefix+"embedding_scale"] = cmp.Or(c.Embedding, 1)
		metadata[prefix+"residual_scale"] = cmp.Or(c.Residual, 1)
		metadata[prefix+"logit_scale"] = cmp.Or(c.Logits, 1)
	}
}

func renameArchitecture(metadata convert.KV, name string) {
	for _, key := range slices.Collect(metadata.Keys()) {
		if rest, ok := strings.CutPrefix(key, "llama."); ok {
			metadata[name+"."+rest] = metadata[key]
			delete(metadata, key)
		}
	}
	metadata["general.architecture"] = name
}

// checkPooling refuses an embedding model whose vector llama.cpp would make in another way.
func checkPooling(files fs.FS, metadata convert.KV) error {
	modules, _ := fs.ReadFile(files, "modules.json") // the converter has read it
	if metadata.Uint("pooling_type") == 0 || strings.Contains(string(modules), ".Dense") {
		return errors.New("its vector is neither the mean of its tokens nor the first of them")
	}
	return nil
}
