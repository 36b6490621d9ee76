package config_test

import (
	"os"
	"testing"
	"time"

	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/review/config"
)

const (
	chatURL  = "http://127.0.0.1:1"
	embedURL = "http://127.0.0.1:2"

	chatSection  = "[chat]\nendpoint = " + chatURL + "\nmodel = talker\n"
	embedSection = "[embed]\nendpoint = " + embedURL + "\nmodel = embedder\nrole = embeddings\n"
)

// settingsOf reads a user's file, with nothing of the developer's environment over it.
func settingsOf(t *testing.T, file string) config.Settings {
	t.Helper()
	for _, name := range []string{"ORANGU_ENDPOINT", "ORANGU_MODEL", "ORANGU_API_KEY", "ORANGU_HEADERS"} {
		t.Setenv(name, "") // to have it put back
		if err := os.Unsetenv(name); err != nil {
			t.Fatal(err)
		}
	}
	return config.Settings{File: parse(t, file, config.FromUser), Dir: "/project"}
}

func TestOnlyTheBundledEngineHasADefaultModel(t *testing.T) {
	for file, want := range map[string]string{
		"":                           models.DefaultChat,
		embedSection:                 models.DefaultChat,
		"[orangu]\nmodel = mine":     "mine",
		"[a]\nendpoint = " + chatURL: "",
	} {
		if server, err := settingsOf(t, file).ServerFor(config.RoleReview); server.Model != want || err != nil {
			t.Errorf("%q gives %+v, %v", file, server, err)
		}
	}
}

func TestAChatModelIsNeverAskedToEmbed(t *testing.T) {
	for name, test := range map[string]struct {
		file, named     string
		flags           config.Overrides
		endpoint, model string
	}{
		"only a chat server":    {file: chatSection, model: models.DefaultEmbedding},
		"a named model":         {file: chatSection, named: "named", model: "named"},
		"a server of its own":   {file: chatSection + embedSection, endpoint: embedURL, model: "embedder"},
		"another model there":   {file: embedSection, named: "named", endpoint: embedURL, model: "named"},
		"the chat server's URL": {file: chatSection, flags: config.Overrides{Endpoint: new(chatURL)}, endpoint: chatURL},
		"its own server's URL": {
			file: embedSection, flags: config.Overrides{Endpoint: new(embedURL)}, endpoint: embedURL, model: "embedder",
		},
		"both flags": {
			flags: config.Overrides{Endpoint: new(chatURL), Model: new("flagged")}, endpoint: chatURL, model: "flagged",
		},
	} {
		settings := settingsOf(t, test.file)
		settings.Overrides = test.flags
		got, err := settings.EmbeddingServer(test.named)
		if err != nil || got.Endpoint != test.endpoint || got.Model != test.model || got.Role != config.RoleEmbeddings {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestTheEnvironmentsModelIsForChat(t *testing.T) {
	settings := settingsOf(t, "")
	t.Setenv("ORANGU_MODEL", "talker")
	settings.Overrides.Endpoint = new(chatURL)
	if got, err := settings.EmbeddingServer(""); got.Model != "" || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
	settings = settingsOf(t, embedSection)
	t.Setenv("ORANGU_MODEL", "talker")
	settings.Overrides.Endpoint = new(embedURL)
	if got, err := settings.EmbeddingServer(""); got.Model != "embedder" || err != nil {
		t.Errorf("on the embedding server, got %+v, %v", got, err)
	}
}

func TestTheEngineDoesNotTakeAServersModel(t *testing.T) {
	const named = "[orangu]\nmodel = mine\n"
	for file, want := range map[string]string{"": "", named: "mine", named + chatSection: ""} {
		if got, err := settingsOf(t, file).EngineModel(); got != want || err != nil {
			t.Errorf("%q gives %q, %v", file, got, err)
		}
	}
}

func TestATimeoutOfZeroStillOverrides(t *testing.T) {
	if got := settingsOf(t, "").Timeout(); got != config.DefaultTimeout {
		t.Errorf("the default is %s", got)
	}
	settings := settingsOf(t, "[orangu]\ntimeout = 90")
	if got := settings.Timeout(); got != 90*time.Second {
		t.Errorf("the file gives %s", got)
	}
	settings.Overrides.Timeout = new(time.Duration(0))
	if got := settings.Timeout(); got != 0 {
		t.Errorf("the flag gives %s", got)
	}
}

func TestPathsStartFromTheFolderAndNamesStay(t *testing.T) {
	settings := settingsOf(t, "")
	for path, want := range map[string]string{"": "", "a/b": "/project/a/b", "../a": "/a", "/a": "/a"} {
		if got := settings.Abs(path); got != want {
			t.Errorf("the path %q is %q", path, got)
		}
	}
	for model, want := range map[string]string{
		"owner/name": "owner/name", "./folder": "/project/folder", "a.GGUF": "/project/a.GGUF", "/a.gguf": "/a.gguf",
	} {
		if got := settings.StoreName(model); got != want {
			t.Errorf("the model %q is %q", model, got)
		}
	}
}
