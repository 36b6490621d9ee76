package models

import "slices"

// Suggestion is an open model that is larger than the default one.
type Suggestion struct {
	// Name is what `orangu models pull` and --model take.
	Name       string `json:"name"`
	Bytes      int64  `json:"bytes"`
	Licence    string `json:"licence"`
	Parameters int64  `json:"parameters"`
	// ActiveBillions is how many billion parameters each token passes through, which determines the model's speed.
	ActiveBillions float64 `json:"active_billions"`
	// Measured says what we found when we ran it as a reviewer. It is empty if we have not.
	Measured string `json:"measured,omitempty"`
	// NeedsLlamaServer is set for a model that the bundled engine cannot run by itself.
	NeedsLlamaServer bool `json:"needs_llama_server,omitempty"`
}

const (
	apache = "Apache-2.0"
	// mostSuggested keeps the list to a choice that a person can make.
	mostSuggested = 5
	// suggestedCache is the bytes to reserve for the KV cache. No suggested model needs more at the default context window.
	suggestedCache = 2.2e9
)

// suggestions are sorted from the largest. Each size is that of the quantization that a pull downloads, rounded.
var suggestions = []Suggestion{
	{Name: "ggml-org/gpt-oss-120b-GGUF", Bytes: 63.4e9, Licence: apache, Parameters: 117e9, ActiveBillions: 5.1},
	{Name: "Qwen/Qwen3-32B-GGUF", Bytes: 19.8e9, Licence: apache, Parameters: 32.8e9, ActiveBillions: 33},
	{Name: "Qwen/Qwen3-30B-A3B-GGUF", Bytes: 18.6e9, Licence: apache, Parameters: 30.5e9, ActiveBillions: 3.3},
	{Name: "ggml-org/gemma-4-26B-A4B-it-GGUF", Bytes: 14.6e9, Licence: apache, Parameters: 25.2e9, ActiveBillions: 3.8, NeedsLlamaServer: true},
	{Name: "ggml-org/gpt-oss-20b-GGUF", Bytes: 12.1e9, Licence: apache, Parameters: 21e9, ActiveBillions: 3.6},
	{Name: "Qwen/Qwen3-14B-GGUF", Bytes: 9e9, Licence: apache, Parameters: 14.8e9, ActiveBillions: 15},
	{Name: "Qwen/Qwen3-8B-GGUF", Bytes: 5e9, Licence: apache, Parameters: 8.2e9, ActiveBillions: 8.2},
	{
		Name: "HuggingFaceTB/SmolLM3-3B", Bytes: 1.9e9, Licence: apache, Parameters: 3.1e9, ActiveBillions: 3.1,
		Measured: "no better than the default on plain defects",
	},
}

// Suggest returns the largest models that fit into so many bytes. For a CPU it leaves out those that would take many
// minutes for one file.
func Suggest(room int64, onGPU bool) []Suggestion {
	const mostOnACPU = 10 // billions of active parameters
	fitting := slices.DeleteFunc(slices.Clone(suggestions), func(model Suggestion) bool {
		return model.Bytes+suggestedCache > room || !onGPU && model.ActiveBillions > mostOnACPU
	})
	return fitting[:min(len(fitting), mostSuggested)]
}

// IsSmall reports whether a model has too few parameters to be trusted when it is asked for findings. Models of 2 and 8
// billion wrongly fail most correct code, and nothing between those and 20 billion has been shown to do better. A size
// of 0 is unknown, and does not count as small.
func IsSmall(parameters int64) bool { return parameters > 0 && parameters < 20e9 }

// Strongest picks, from the result of [Suggest], the largest model that can gate merges with nothing more to install or
// measure.
func Strongest(fitting []Suggestion) (_ Suggestion, found bool) {
	for _, model := range fitting {
		if !IsSmall(model.Parameters) && !model.NeedsLlamaServer {
			return model, true
		}
	}
	return Suggestion{}, false
}
