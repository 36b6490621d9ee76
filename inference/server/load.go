package server

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/mem"
	"go.uber.org/automaxprocs/maxprocs"

	"github.com/orangu/orangu/inference/engine"
	"github.com/orangu/orangu/inference/llama"
	"github.com/orangu/orangu/inference/models"
)

// The defaults of a chat model.
const (
	DefaultContext = 8192
	// DefaultSlots holds the six checks of a file, and starts on the next.
	DefaultSlots = 8
	MaxSlots     = 64
)

const (
	// The attention scores of a batch take most of the working memory, and a larger one is no faster on a CPU.
	chatBatch        = 128
	embeddingContext = 2048
	embeddingSlots   = 16
	workingMemory    = 300 << 20
)

// Settings say what to load. A zero number means its default, and a zero model none.
type Settings struct {
	Chat, Embedding         models.Model
	Context, Slots, Threads int
}

// Models are the loaded models. Either may be absent.
type Models struct {
	settings Settings
	chat     *engine.Engine
	template *engine.Template
	// tokenizer is the chat model if there is one.
	tokenizer    llama.Model
	chatTemplate string
	chatForm     llama.Quantization
	embedder     *engine.Embedder
}

// Sizing is how a model will be loaded.
type Sizing struct {
	llama.Description
	llama.Options
}

// Size checks what can be checked of a model without loading it.
func (s Settings) Size(model models.Model, embedding bool) (Sizing, error) {
	description, err := llama.Describe(model.Path)
	if err != nil {
		return Sizing{}, err
	}
	options := llama.Options{
		Context:   min(cmp.Or(s.Context, DefaultContext), description.TrainedContext),
		Sequences: cmp.Or(s.Slots, DefaultSlots), Batch: chatBatch, Threads: cmp.Or(s.Threads, Threads()),
	}
	switch {
	case embedding && !description.Embedding:
		return Sizing{}, fmt.Errorf("%s is not an embedding model; leave out --embedding-model for the default one", model.Name)
	case embedding:
		options.Context = min(embeddingContext, description.TrainedContext)
		options.Batch, options.Sequences, options.Embedding = options.Context, embeddingSlots, true
	case description.Embedding || description.ChatTemplate == "":
		return Sizing{}, fmt.Errorf("%s has no chat template; name an instruction-tuned model with --model", model.Name)
	}
	options.Batch = min(options.Batch, options.Context)
	return Sizing{description, options}, nil
}

// CheckMemory refuses a model that would be killed for its size.
func (s Sizing) CheckMemory() error {
	need := uint64(s.FileBytes + s.CacheBytes*int64(s.Context) + workingMemory)
	system, err := mem.VirtualMemory()
	if err != nil {
		return nil //nolint:nilerr // where it cannot be told, loading will tell
	}
	have := system.Available
	if limit, err := memlimit.FromCgroup(); err == nil {
		have = min(have, limit)
	}
	if need > have {
		return fmt.Errorf("the model needs %s of memory with a context of %d tokens, and %s is available; "+
			"choose a smaller model, or a smaller context_size", humanize.Bytes(need), s.Context, humanize.Bytes(have))
	}
	return nil
}

// Threads is the default number of threads: the container's CPU quota rounded
// down, as a spinning thread without a core stalls the rest, and on a larger
// machine one for each physical core.
var Threads = sync.OnceValue(func() int {
	undo, _ := maxprocs.Set() // without a quota it changes nothing
	threads := runtime.GOMAXPROCS(0)
	undo()
	runtime.SetDefaultGOMAXPROCS()
	if cores, err := cpu.Counts(false); err == nil {
		threads = min(threads, max(cores, 4))
	}
	return threads
})

// Load reads the models into memory.
func Load(settings Settings) (*Models, error) {
	m := &Models{settings: settings}
	if settings.Embedding.Path != "" {
		model, sizing, err := settings.load(settings.Embedding, true)
		if err != nil {
			return nil, err
		}
		m.tokenizer, m.embedder = model, engine.NewEmbedder(model, sizing.Options)
	}
	if settings.Chat.Path != "" {
		model, sizing, err := settings.load(settings.Chat, false)
		if err == nil {
			m.tokenizer, m.chat, m.chatTemplate = model, engine.New(model, sizing.Options), sizing.ChatTemplate
			m.chatForm = sizing.Form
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

// Close frees the models. No request may be open.
func (m *Models) Close() {
	if m.chat != nil {
		m.chat.Close()
	}
	if m.embedder != nil {
		m.embedder.Close()
	}
}
