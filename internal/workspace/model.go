package workspace

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/inference/bundled"
	"github.com/orangu/orangu/inference/llama"
	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/inference/server"
	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review/config"
)

// BundledEngine stands in reports for the endpoint of the bundled engine.
const BundledEngine = "the bundled engine"

// Model is a connection to the model that is configured for some role.
type Model struct {
	*inference.Client
	Server config.Server

	transcript *store.Transcript
	// engine and store are set when the bundled engine answers.
	engine *bundled.Transport
	store  *models.Store
}

// Models is the store of the bundled engine's models.
func (w *Workspace) Models() *models.Store {
	shelf := models.NewStore(w.Home.Data("models"))
	shelf.Offline = w.options.Offline
	if w.options.Pulling != nil {
		shelf.Progress = w.options.Pulling
	}
	return shelf
}

// ServerFor settles where a role's requests go, and to which model.
func (w *Workspace) ServerFor(role config.Role) (config.Server, error) {
	chosen, err := w.Config.ServerFor(role, w.options.Overrides)
	if chosen.Endpoint == "" {
		chosen.Model, chosen.Role = cmp.Or(chosen.Model, models.DefaultChat), role
	}
	return chosen, err
}

// NamedModel is the chat model that the user has named for the bundled engine, if any.
func (w *Workspace) NamedModel() (string, error) {
	serverless := config.File{}
	if len(w.Config.Servers) == 0 {
		serverless.Model = w.Config.Model
	}
	chosen, err := serverless.ServerFor(config.RoleAll, w.options.Overrides)
	return chosen.Model, err
}

// OpenModel makes no request and loads nothing. With promptDir set, each exchange is saved there.
func (w *Workspace) OpenModel(role config.Role, promptDir string) (*Model, error) {
	chosen, err := w.ServerFor(role)
	if err != nil {
		return nil, err
	}
	return w.Connect(chosen, promptDir)
}

// Connect is OpenModel for a given server.
func (w *Workspace) Connect(chosen config.Server, promptDir string) (_ *Model, err error) {
	if address, err := inference.APIBase(chosen.Endpoint); err == nil && chosen.APIKey == "" {
		chosen.APIKey = w.Home.Key(address)
	}
	model := &Model{Server: chosen}
	options := inference.Options{
		Endpoint: chosen.Endpoint, Model: chosen.Model, APIKey: chosen.APIKey,
		ContextSize: chosen.ContextSize, Slots: chosen.Slots, Embedding: chosen.Role == config.RoleEmbeddings,
		Timeout: *cmp.Or(w.options.Timeout, w.Config.Timeout, new(config.DefaultTimeout)),
	}
	if chosen.Endpoint == "" {
		model.engine, model.store = &bundled.Transport{Settings: w.EngineSettings()}, w.Models()
		options.Endpoint, options.Transport, options.APIKey = bundled.Endpoint, model.engine, ""
		options.Name, options.Native = BundledEngine, true
	}
	if promptDir != "" {
		if model.transcript, err = store.NewTranscript(promptDir); err != nil {
			return nil, err
		}
		options.Record = model.transcript.Record
	}
	model.Client, err = inference.NewClient(options)
	return model, err
}

// Keys gives the API keys that orangu knows. A very short one is a placeholder, and is left out.
func (w *Workspace) Keys() []string {
	keys := append(w.Home.Keys(), strings.TrimSpace(os.Getenv("ORANGU_API_KEY")))
	for _, server := range w.Config.Servers {
		keys = append(keys, server.APIKey)
	}
	return slices.DeleteFunc(keys, func(key string) bool { return len(key) < 8 })
}

// Offered lists the models to choose from.
func (m *Model) Offered(ctx context.Context) ([]string, error) {
	if m.engine == nil {
		return m.Models(ctx)
	}
	pulled, err := m.store.List()
	var names []string
	for _, model := range pulled {
		if model.Kind == models.Chat {
			names = append(names, model.Name)
		}
	}
	return names, err
}

// EngineSettings sizes the bundled engine as the user's file says.
func (w *Workspace) EngineSettings() server.Settings {
	return server.Settings{Context: w.Config.Engine.ContextSize, Slots: w.Config.Engine.Slots, Threads: w.Config.Engine.Threads}
}

// Discover must come before the first request. For the bundled engine it
// fetches and checks the model, and leaves loading it to that request.
func (m *Model) Discover(ctx context.Context) (inference.Profile, error) {
	if m.engine == nil {
		return m.Client.Discover(ctx)
	}
	profile := inference.Profile{Model: m.Server.Model, Cache: inference.CacheShared}
	if !llama.Built {
		return profile, llama.ErrNotBuilt
	}
	file, err := m.store.Ensure(ctx, m.Server.Model)
	if err != nil {
		return profile, err
	}
	embedding := m.Server.Role == config.RoleEmbeddings
	sizing, err := m.engine.Settings.Size(file, embedding)
	if err != nil {
		return profile, err
	}
	if embedding {
		m.engine.Settings.Embedding = file
	} else {
		m.engine.Settings.Chat = file
	}
	profile.Model, profile.Identity, profile.ContextSize, profile.Slots = file.Name, file.Digest, sizing.Context, sizing.Sequences
	return profile, sizing.CheckMemory()
}

// Close ends the bundled engine, and reports an exchange that could not be saved.
func (m *Model) Close() error {
	if m.engine != nil {
		m.engine.Close()
	}
	if m.transcript == nil {
		return nil
	}
	return m.transcript.Close()
}
