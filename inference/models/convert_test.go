//go:build llama

package models

import (
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/inference/engine"
	"github.com/orangu/orangu/inference/llama"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/golden"
)

// casesFolder holds what transformers computes for tiny models. Its generate.py writes that.
const casesFolder = "testdata/transformers/"

type transformersCase struct {
	Config map[string]json.RawMessage
	Shapes map[string][]int
	Tokens []llama.Token
	// Output is the start of the last token's logits, or of the embedding.
	Output []float32
}

type caseInput struct {
	Template, Sentence string
	Messages           []inference.Message
}

func readText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// weightOf is the formula of generate.py. Each weight is exact in BF16.
func weightOf(name string, index int) float32 {
	mixed := crc32.ChecksumIEEE([]byte(name)) + uint32(index)*2654435761
	mixed = (mixed ^ mixed>>16) * 0x45D9F3B
	value := mixed >> 16 & 255
	if strings.Contains(strings.ToLower(name), "norm") && strings.HasSuffix(name, "weight") {
		return float32(value/4+96) / 128
	}
	return (float32(value) - 128) / 512
}

func (c transformersCase) safetensors() string {
	type entry struct {
		Type    string `json:"dtype"`
		Shape   []int  `json:"shape"`
		Offsets [2]int `json:"data_offsets"`
	}
	header := map[string]entry{}
	var data []byte
	for _, name := range slices.Sorted(maps.Keys(c.Shapes)) {
		start, count := len(data), 1
		for _, length := range c.Shapes[name] {
			count *= length
		}
		for i := range count {
			data = binary.LittleEndian.AppendUint16(data, uint16(math.Float32bits(weightOf(name, i))>>16))
		}
		header[name] = entry{"BF16", c.Shapes[name], [2]int{start, len(data)}}
	}
	encoded, _ := json.Marshal(header) // plain values
	return string(slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(encoded))), encoded, data))
}

func (c transformersCase) isEmbedder() bool { return string(c.Config["model_type"]) == `"bert"` }

// files are those that the hub would hold.
func (c transformersCase) files(t *testing.T) gittest.Files {
	t.Helper()
	config, _ := json.Marshal(c.Config) // it was JSON
	files := gittest.Files{configName: string(config), "model.safetensors": c.safetensors()}
	if c.isEmbedder() {
		files["tokenizer.json"] = readText(t, casesFolder+"word-pieces.json")
		files["tokenizer_config.json"] = `{"cls_token":"[CLS]","sep_token":"[SEP]","unk_token":"[UNK]","pad_token":"[PAD]","mask_token":"[MASK]"}`
		files["modules.json"] = `[{"type":"sentence_transformers.models.Pooling","path":"1_Pooling"}]`
		files["1_Pooling/config.json"] = `{"pooling_mode_mean_tokens":true}`
	} else {
		files["tokenizer.json"] = readText(t, casesFolder+"byte-pairs.json")
		files["tokenizer_config.json"] = `{"eos_token":"<|end|>"}`
		files["chat_template.jinja"] = golden.ReadJSON[caseInput](t, casesFolder+"input.json").Template
	}
	return files
}

func convertFiles(t *testing.T, files gittest.Files) (path string, err error) {
	t.Helper()
	folder := gittest.At(t, t.TempDir())
	folder.Write(files)
	path = filepath.Join(t.TempDir(), "model.gguf")
	return path, NewStore(t.TempDir()).convert(t.Context(), folder.Dir, path, llama.F16)
}

// check converts the case, and returns the input to the result as the server would.
func (c transformersCase) check(t *testing.T) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	path, err := convertFiles(t, c.files(t))
	must(err)
	description, err := llama.Describe(path)
	must(err)
	model, err := llama.Load(path, llama.Options{Context: 256, Sequences: 1, Batch: 256, Threads: 1, Embedding: description.Embedding})
	must(err)
	defer model.Close()

	input := golden.ReadJSON[caseInput](t, casesFolder+"input.json")
	tokens, err := model.TokenizeWhole(input.Sentence)
	must(err)
	if !c.isEmbedder() {
		template, err := engine.NewTemplate(model, description.ChatTemplate)
		must(err)
		tokens, err = template.Tokens(engine.Conversation{Messages: input.Messages})
		must(err)
	}
	if !slices.Equal(tokens, c.Tokens) {
		t.Fatalf("the tokens are\n%v, and in transformers\n%v", tokens, c.Tokens)
	}
	steps := make([]llama.Step, len(tokens))
	for i, token := range tokens {
		steps[i] = llama.Step{Token: token, Position: i, Output: true}
	}
	must(model.Evaluate(steps))
	var got []float32
	if c.isEmbedder() {
		got = model.Embedding(0)
	} else {
		got = model.Logits(len(steps) - 1)
	}
	if got = got[:len(c.Output)]; !slices.EqualFunc(got, c.Output, func(a, b float32) bool { return math.Abs(float64(a-b)) < 0.02 }) {
		t.Errorf("it computes\n%.3f, and transformers\n%.3f", got, c.Output)
	}
}

func TestAConvertedModelComputesWhatTransformersDoes(t *testing.T) {
	paths, _ := filepath.Glob(casesFolder + "case-*.json")
	var covered []class
	for _, path := range paths {
		c := golden.ReadJSON[transformersCase](t, path)
		var classes []class
		if err := json.Unmarshal(c.Config["architectures"], &classes); err != nil {
			t.Fatal(err)
		}
		covered = append(covered, classes...)
		t.Run(filepath.Base(path), c.check)

		// Before transformers 5, the same settings had other names.
		if parameters, ok := c.Config["rope_parameters"]; ok {
			var settings rope
			if err := json.Unmarshal(parameters, &settings); err != nil {
				t.Fatal(err)
			}
			c.Config["rope_theta"], _ = json.Marshal(settings.Theta)
			settings.Theta, settings.Type, settings.OldType = 0, "", settings.Type
			c.Config["rope_scaling"], _ = json.Marshal(settings)
			delete(c.Config, "rope_parameters")
			t.Run(filepath.Base(path)+" with the old names", c.check)
		}
	}
	for _, name := range convertible {
		if !slices.Contains(covered, name) {
			t.Errorf("no case compares %s", name)
		}
	}
}

func TestDamagedWeightsAreRefused(t *testing.T) {
	c := golden.ReadJSON[transformersCase](t, casesFolder+"case-llama.json")
	files, whole := c.files(t), c.safetensors()
	delete(c.Shapes, "lm_head.weight")
	for reason, content := range map[string]string{
		"output layer":       c.safetensors(),
		"does not lie in it": whole[:len(whole)/2],
		"it has no header":   "version https://git-lfs.github.com/spec/v1\n",
		`of the type "I16"`:  strings.Replace(whole, `"BF16"`, `"I16" `, 1),
	} {
		files["model.safetensors"] = content
		if _, err := convertFiles(t, files); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want %q", err, reason)
		}
	}
}
