package server

import (
	"errors"

	"github.com/orangu/orangu/inference/engine"
	"github.com/orangu/orangu/inference/llama"
	"github.com/orangu/orangu/inference/models"
)

// Settings say what to load. A number that is zero takes its default, and a model that is zero is not loaded.
type Settings struct {
	Chat, Embedding         models.Model
	Context, Slots, Threads int
	Device                  Device
	// Hardware describes the GPUs that were found. With the zero value, everything runs on the CPU.
	Hardware Hardware
}

// Models are the loaded models. Either may be absent.
type Models struct {
	settings Settings
	chat     *engine.Engine
	template *engine.Template
	// tokenizer is the chat model if there is one.
	tokenizer llama.Model
	// chatFile describes the chat model.
	chatFile llama.Description
	// device describes where the chat model runs or, if there is none, the embedding model.
	device   string
	embedder *engine.Embedder
}

// Load reads the models into memory.
func Load(settings Settings) (*Models, error) {
	m := &Models{settings: settings}
	if settings.Embedding.Path != "" {
		model, sizing, err := settings.load(settings.Embedding, true)
		if err != nil {
			return nil, err
		}
		m.tokenizer, m.embedder, m.device = model, engine.NewEmbedder(model, sizing.Options), sizing.Device
		settings.Hardware = settings.Hardware.after(sizing)
	}
	if settings.Chat.Path != "" {
		model, sizing, err := settings.load(settings.Chat, false)
		if err == nil {
			m.tokenizer, m.chat = model, engine.New(model, sizing.Options)
			m.chatFile, m.device = sizing.Description, sizing.Device
			m.template, err = engine.NewTemplate(model, sizing.ChatTemplate)
		}
		if err != nil {
			m.Close()
			return nil, err
		}
	}
	if m.tokenizer == nil {
		return nil, errors.New("no model is named")
	}
	return m, nil
}

func (s Settings) load(model models.Model, embedding bool) (llama.Model, Sizing, error) {
	sizing, err := s.Size(model, embedding)
	if err == nil {
		err = sizing.CheckMemory()
	}
	if err != nil {
		return nil, sizing, err
	}
	loaded, err := llama.Load(model.Path, sizing.Options)
	return loaded, sizing, err
}

// Device says in words where the models run.
func (m *Models) Device() string { return m.device }

// Close frees the models. No request may be open.
func (m *Models) Close() {
	if m.chat != nil {
		m.chat.Close()
	}
	if m.embedder != nil {
		m.embedder.Close()
	}
}
