package config

import (
	"cmp"
	"path/filepath"
	"time"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/inference/models"
)

// Settings are the user's file together with all that overrides it.
type Settings struct {
	File      File
	Overrides Overrides
	// Home is the user's orangu folder, and Dir the folder that relative paths start from. Both are absolute.
	Home, Dir string
	// Device, when set, overrules the file's.
	Device inference.Device
	// Offline forbids downloading a model, and Pulling, when set, follows a download.
	Offline bool
	Pulling func(models.Progress)
	// Warn, when set, is told if the bundled engine has to be started again, or a rate limit is waited out.
	Warn func(message string)
}

// ServerFor settles where a role's requests go, and to which model.
func (s Settings) ServerFor(role Role) (Server, error) {
	server, err := s.File.ServerFor(role, s.Overrides)
	if server.Endpoint == "" {
		server.Model = cmp.Or(server.Model, models.DefaultChat)
		server.Role = role
	}
	return server, err
}

// EmbeddingServer settles where text is embedded, with the model of this name if it is not empty.
// It never takes the review's model, and takes the review's server only where that is plainly meant.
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
	if named.Role != RoleEmbeddings {
		// Its section's model, and the one in the environment, are for chat.
		named.Model = ""
		if s.Overrides.Model != nil {
			named.Model = *s.Overrides.Model
		}
	}
	named.Role = RoleEmbeddings
	named.Model = cmp.Or(model, named.Model)
	return named, err
}

// EngineModel is the chat model that the user has named for the bundled engine, if any.
func (s Settings) EngineModel() (string, error) {
	// Beside a server's section, the model in [orangu] is meant for that server.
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

// Abs gives the file that a path means. An empty path stays empty.
func (s Settings) Abs(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.Dir, path)
}

// PDFFont is the font file that the user has named for PDFs, or "".
func (s Settings) PDFFont() string { return s.Abs(s.File.PDFFont) }

// StoreName gives a model's name as the bundled engine's store takes it: a path is made absolute.
func (s Settings) StoreName(model string) string {
	if models.IsPath(model) {
		return s.Abs(model)
	}
	return model
}
