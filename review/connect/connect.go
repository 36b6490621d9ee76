// Package connect opens the model that the user's settings name, on a server or in the bundled engine.
// Either is a [Model], so that reviews, search and the agent need not tell the two apart.
package connect

import (
	"cmp"
	"context"
	"errors"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/inference/bundled"
	"github.com/orangu/orangu/inference/llama"
	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/inference/server"
	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review/config"
)

// BundledEngine is what reports show as the endpoint when the bundled engine is used.
const BundledEngine = "the bundled engine"

// Model is a connection to one model.
type Model struct {
	*inference.Client
	Server config.Server

	settings   config.Settings
	transcript *store.Transcript
	// engine is set when the bundled engine answers.
	engine *bundled.Transport
}

// ForRole connects to the server that is set for a role. It makes no request and loads nothing.
func ForRole(settings config.Settings, role config.Role) (*Model, error) {
	chosen, err := settings.ServerFor(role)
	if err != nil {
		return nil, err
	}
	return To(settings, chosen, "")
}

// To connects to a given server. With promptDir set, each request and reply is saved there.
func To(settings config.Settings, chosen config.Server, promptDir string) (*Model, error) {
	if address, err := inference.APIBase(chosen.Endpoint); err == nil && chosen.APIKey == "" {
		chosen.APIKey = store.Home(settings.Home).Key(address)
	}
	model := &Model{Server: chosen, settings: settings}
	options := inference.Options{
		Endpoint: chosen.Endpoint, Model: chosen.Model, APIKey: chosen.APIKey, Timeout: settings.Timeout(),
		ContextSize: chosen.ContextSize, Slots: chosen.Slots, Embedding: chosen.Role == config.RoleEmbeddings,
		Headers: chosen.Headers, Keys: Keys(settings), Effort: chosen.Effort, Warn: settings.Warn,
	}
	if chosen.Endpoint == "" {
		model.engine = &bundled.Transport{Settings: EngineSettings(settings), Warn: settings.Warn}
		options.Endpoint, options.Transport, options.APIKey = bundled.Endpoint, model.engine, ""
		options.Headers = nil
		options.Name, options.Native = BundledEngine, true
	}
	var err error
	if promptDir != "" {
		model.transcript, err = store.NewTranscript(settings.Abs(promptDir))
		if err != nil {
			return nil, err
		}
		options.Record = model.transcript.Record
	}
	model.Client, err = inference.NewClient(options)
	if err != nil {
		return nil, err
	}
	return model, nil
}

// Discover returns the model's profile, and must be called before the first request. For the bundled
// engine, it downloads and checks the model, but leaves loading it to the first request. If the model
// needs llama-server, that starts at once.
func (m *Model) Discover(ctx context.Context) (inference.Profile, error) {
	if m.engine == nil {
		return m.Client.Discover(ctx)
	}
	profile := inference.Profile{Model: m.Server.Model, Cache: inference.CacheShared, RefusesOverflow: true}
	if !llama.Built {
		return profile, llama.ErrNotBuilt
	}
	file, err := Store(m.settings).Ensure(ctx, m.settings.StoreName(m.Server.Model))
	if err != nil {
		return profile, err
	}
	embedding := m.Server.Role == config.RoleEmbeddings
	m.engine.Settings.Hardware = bundled.FindHardware(ctx, m.engine.Settings.Device)
	sizing, err := m.engine.Settings.Size(file, embedding)
	if refused, ok := errors.AsType[*llama.UnsupportedError](err); ok {
		return m.discoverOutside(ctx, file, refused, sizing.Description)
	}
	if err != nil {
		return profile, err
	}
	if embedding {
		m.engine.Settings.Embedding = file
	} else {
		m.engine.Settings.Chat = file
	}
	profile.Model, profile.Identity = file.Name, m.identityOf(file)
	profile.ContextSize, profile.Slots, profile.Device = sizing.Context, sizing.Sequences, sizing.Device
	profile.Parameters = sizing.Parameters
	if !embedding {
		profile.Scoring = inference.Scoring{Model: file.Name, Form: string(sizing.Form)}
	}
	return profile, sizing.CheckMemory()
}

// identityOf identifies a model for the cache and for measurements.
// It includes the reasoning effort, since the same model answers differently at a different effort.
func (m *Model) identityOf(file models.Model) string {
	if m.Server.Effort == "" || m.Server.Role == config.RoleEmbeddings {
		return file.Digest
	}
	return file.Digest + " " + string(m.Server.Effort)
}

// discoverOutside starts an installed llama-server for a model that the engine cannot run.
func (m *Model) discoverOutside(
	ctx context.Context, file models.Model, refused *llama.UnsupportedError, description llama.Description,
) (inference.Profile, error) {
	unknown := inference.Profile{Model: file.Name}
	outside, err := bundled.NewOutside(ctx, file.Name, refused, description, m.engine.Settings, Keys(m.settings))
	if err != nil {
		return unknown, err
	}
	m.engine.Outside = outside
	if m.settings.Pulling != nil {
		m.settings.Pulling(models.Progress{Step: "Starting llama-server, as the model needs " + refused.Needs})
	}
	if err := m.engine.Start(ctx); err != nil {
		return unknown, err
	}
	profile, err := m.Client.Discover(ctx)
	profile.Model, profile.Running, profile.Identity = file.Name, "", m.identityOf(file)
	profile.Device, profile.Parameters = outside.Device, description.Parameters
	return profile, err
}

// Offered lists the chat models to choose from.
func (m *Model) Offered(ctx context.Context) ([]string, error) {
	if m.engine == nil {
		return m.Models(ctx)
	}
	pulled, err := Store(m.settings).List()
	var names []string
	for _, model := range pulled {
		if model.Kind == models.Chat {
			names = append(names, model.Name)
		}
	}
	return names, err
}

// Close stops the bundled engine. It returns an error if a request or reply could not be saved to the prompt folder.
func (m *Model) Close() error {
	if m.engine != nil {
		m.engine.Close()
	}
	if m.transcript == nil {
		return nil
	}
	return m.transcript.Close()
}

// Store returns the store of the bundled engine's models.
func Store(settings config.Settings) *models.Store {
	stored := models.NewStore(store.Home(settings.Home).Data("models"))
	stored.Offline = settings.Offline
	if settings.Pulling != nil {
		stored.Progress = settings.Pulling
	}
	return stored
}

// EngineSettings sizes the bundled engine as the user's file says.
func EngineSettings(settings config.Settings) server.Settings {
	engine := settings.File.Engine
	return server.Settings{
		Context: engine.ContextSize, Slots: engine.Slots, Threads: engine.Threads, Device: cmp.Or(settings.Device, engine.Device),
	}
}
