package config

import (
	"cmp"
	"path/filepath"
	"time"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/inference/models"
)

// Settings are the user's file together with everything that overrides it.
type Settings struct {
	File      File
	Overrides Overrides
	// Home is the user's orangu folder, and Dir the folder that relative paths start from. Both are absolute.
	Home, Dir string
	// Device, when set, overrides the file's device.
	Device inference.Device
	// Offline forbids downloading a model. Pulling, when set, receives download progress.
	Offline bool
	Pulling func(models.Progress)
	// Warn, when set, is told if the bundled engine has to be started again, or a rate limit is waited out.
	Warn func(message string)
}

// ServerFor resolves the server and the model for a role.
func (s Settings) ServerFor(role Role) (Server, error) {
	server, err := s.File.ServerFor(role, s.Overrides)
	if server.Endpoint == "" {
		server.Model = cmp.Or(server.Model, models.DefaultChat)
		server.Role = role
	}
	return server, err
}

// EmbeddingServer resolves the server for embeddings. A non-empty model overrides the configured one. It never uses the
// configured chat model. It uses the review's server only if --endpoint or an embedding model is given.
func (s Settings) EmbeddingServer(model string) (Server, error) {
	own := s.File.configured(RoleEmbeddings)
	own.Role = RoleEmbeddings
	if s.Overrides.Endpoint == nil && own.Endpoint != "" {
		own.Model = cmp.Or(model, own.Model)
		return own, nil
	}
	if s.Overrides.Endpoint == nil && model == "" {
		own.Model = models.DefaultEmbedding
		return own, nil
	}
	named, err := s.File.ServerFor(RoleEmbeddings, s.Overrides)
	// ServerFor falls back on ORANGU_MODEL, a chat server's section and [orangu], which all name chat models.
	switch {
	case s.Overrides.Model != nil:
		named.Model = *s.Overrides.Model
	case named.Role == RoleEmbeddings:
		section, _ := s.File.at(named.Endpoint, own) // ServerFor has reported any error
		named.Model = section.Model
	default:
		named.Model = ""
	}
	named.Role = RoleEmbeddings
	named.Model = cmp.Or(model, named.Model)
	return named, err
}

// EngineModel is the chat model that the user has named for the bundled engine, if any.
func (s Settings) EngineModel() (string, error) {
	// If the file has a server section, the model in [orangu] is meant for that server, not for the bundled engine.
	var serverless File
	if len(s.File.Servers) == 0 {
		serverless.Model = s.File.Model
	}
	server, err := serverless.ServerFor(RoleAll, s.Overrides)
	return server.Model, err
}

// Timeout bounds one request. 0 means no bound.
func (s Settings) Timeout() time.Duration {
	return *cmp.Or(s.Overrides.Timeout, s.File.Timeout, new(DefaultTimeout))
}

// Feedback reports whether the screens set the terminal's title and ring its bell, as they do by default.
func (s Settings) Feedback() bool { return *cmp.Or(s.File.Feedback, new(true)) }

// Abs resolves a path against Dir. An empty path stays empty.
func (s Settings) Abs(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.Dir, path)
}

// PDFFont is the font file that the user has named for PDFs, or "".
func (s Settings) PDFFont() string { return s.Abs(s.File.PDFFont) }

// StoreName returns a model's name as the bundled engine's store expects it: a path is made absolute.
func (s Settings) StoreName(model string) string {
	if models.IsPath(model) {
		return s.Abs(model)
	}
	return model
}
