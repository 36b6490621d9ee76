package server

import (
	"encoding/binary"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/orangu/orangu/inference"
)

const maxInputs = 2048

type embeddingRequest struct {
	Input      texts  `json:"input"`
	Format     string `json:"encoding_format"`
	Dimensions int    `json:"dimensions"`
}

type embedding struct {
	Object string `json:"object"`
	Index  int    `json:"index"`
	// Vector is a list of numbers, or their bytes in base 64.
	Vector json.RawMessage `json:"embedding"`
}

func embeddings(w http.ResponseWriter, r *http.Request, m *Models) error {
	if m.embedder == nil {
		return errNoEmbedding
	}
	request, err := readJSON[embeddingRequest](w, r)
	switch {
	case err != nil:
		return err
	case len(request.Input) == 0 || len(request.Input) > maxInputs || slices.Contains(request.Input, ""):
		return invalid("input must be 1 to %d texts, none of them empty", maxInputs)
	case !slices.Contains([]string{"", "float", "base64"}, request.Format):
		return invalid(`encoding_format must be "float" or "base64"`)
	}
	vectors, tokens, err := m.embedder.Embed(r.Context(), request.Input)
	if err != nil {
		return err
	}
	if request.Dimensions != 0 && request.Dimensions != len(vectors[0]) {
		return invalid("this model's vectors have %d dimensions", len(vectors[0]))
	}
	data := make([]embedding, len(vectors))
	for i, vector := range vectors {
		data[i] = embedding{Object: "embedding", Index: i, Vector: encodeVector(vector, request.Format == "base64")}
	}
	writeJSON(w, http.StatusOK, struct {
		Object string      `json:"object"`
		Model  string      `json:"model"`
		Data   []embedding `json:"data"`
		Usage  *usage      `json:"usage"`
	}{"list", m.settings.Embedding.Name, data, usageOf(inference.Usage{PromptTokens: tokens})})
	return nil
}

// encodeVector ignores errors, since finite numbers always encode.
func encodeVector(vector []float32, asBytes bool) json.RawMessage {
	if asBytes {
		raw, _ := binary.Append(nil, binary.LittleEndian, vector)
		encoded, _ := json.Marshal(raw)
		return encoded
	}
	encoded, _ := json.Marshal(vector)
	return encoded
}
