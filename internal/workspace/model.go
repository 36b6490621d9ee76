package workspace

import (
	"cmp"
	"errors"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/config"
	"github.com/orangu/orangu/internal/store"
)

// Model is a connection to the model that is configured for some role.
type Model struct {
	*inference.Client
	Server     config.Server
	transcript *store.Transcript
}

// OpenModel makes no request. With promptDir set, each exchange is saved there.
func (w *Workspace) OpenModel(role config.Role, promptDir string) (*Model, error) {
	server, err := w.Config.ServerFor(role, w.options.Overrides)
	if err != nil {
		return nil, err
	}
	if server.Endpoint == "" {
		return nil, errors.New("no server is configured; pass --endpoint URL, set ORANGU_ENDPOINT, or add a server to " + w.Home.Path(config.FileName))
	}
	model := &Model{Server: server}
	options := inference.Options{
		Endpoint: server.Endpoint, Model: server.Model, APIKey: server.APIKey,
		ContextSize: server.ContextSize, Slots: server.Slots,
		Timeout: *cmp.Or(w.options.Timeout, w.Config.Timeout, new(config.DefaultTimeout)),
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

// Close reports an exchange that could not be saved.
func (m *Model) Close() error {
	if m.transcript == nil {
		return nil
	}
	return m.transcript.Close()
}
