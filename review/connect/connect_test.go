package connect_test

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/inference/llama"
	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/connect"
)

func serve(t *testing.T) *modeltest.Server {
	t.Helper()
	server := modeltest.Start(modeltest.Say("Hello."))
	t.Cleanup(server.Close)
	return server
}

func newSettings(t *testing.T) config.Settings {
	t.Helper()
	t.Setenv("ORANGU_API_KEY", "")
	t.Setenv("ORANGU_HEADERS", "")
	return config.Settings{Home: t.TempDir(), Dir: t.TempDir(), Offline: true}
}

func storeKey(t *testing.T, settings config.Settings, endpoint, key string) {
	t.Helper()
	address, err := inference.APIBase(endpoint)
	must(t, err)
	must(t, store.Home(settings.Home).StoreKey(address, key))
}

// greet makes one request, and closes the connection.
func greet(t *testing.T, settings config.Settings, chosen config.Server, promptDir string) {
	t.Helper()
	model, err := connect.To(settings, chosen, promptDir)
	must(t, err)
	_, err = model.Discover(t.Context())
	must(t, err)
	request := inference.Request{Messages: []inference.Message{{Role: inference.User, Content: "Hi."}}}
	_, err = model.Complete(t.Context(), request)
	must(t, errors.Join(err, model.Close()))
}

func TestAStoredKeyGoesOnlyToItsServerAndYieldsToAConfiguredOne(t *testing.T) {
	own, other := serve(t), serve(t)
	settings := newSettings(t)
	storeKey(t, settings, own.URL, "stored")
	for _, test := range []struct {
		server           *modeltest.Server
		configured, want string
	}{
		{server: own, want: "Bearer stored"},
		{server: own, configured: "configured", want: "Bearer configured"},
		{server: other},
	} {
		greet(t, settings, config.Server{Endpoint: test.server.URL, APIKey: test.configured}, "")
		calls := test.server.Calls()
		if got := calls[len(calls)-1].Request.Header.Get("Authorization"); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func TestPromptsAreSavedFromTheSettingsFolder(t *testing.T) {
	settings := newSettings(t)
	greet(t, settings, config.Server{Endpoint: serve(t).URL}, "prompts")
	if saved, err := os.ReadDir(filepath.Join(settings.Dir, "prompts")); len(saved) == 0 {
		t.Errorf("nothing was saved: %v", err)
	}
}

func TestAServerOffersItsOwnModels(t *testing.T) {
	model, err := connect.To(newSettings(t), config.Server{Endpoint: serve(t).URL}, "")
	must(t, err)
	defer model.Close()
	if names, err := model.Offered(t.Context()); !slices.Equal(names, []string{"scripted"}) {
		t.Errorf("got %q, %v", names, err)
	}
}

func TestTheBundledEngineNeedsItsModelOnlyOnceItIsDiscovered(t *testing.T) {
	settings := newSettings(t)
	model, err := connect.To(settings, config.Server{Model: "./missing.gguf"}, "")
	must(t, err)
	defer model.Close()
	if model.Endpoint() != connect.BundledEngine {
		t.Errorf("the endpoint is %q", model.Endpoint())
	}
	if names, err := model.Offered(t.Context()); len(names) > 0 || err != nil {
		t.Errorf("an empty store offers %q, %v", names, err)
	}
	want := filepath.Join(settings.Dir, "missing.gguf")
	if !llama.Built {
		want = llama.ErrNotBuilt.Error()
	}
	if _, err := model.Discover(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestKeysHasEveryKeyButAPlaceholder(t *testing.T) {
	settings := newSettings(t)
	t.Setenv("ORANGU_API_KEY", " of-the-environment\n")
	storeKey(t, settings, "http://127.0.0.1:1", "of-the-store")
	settings.File.Servers = []config.Server{{APIKey: "of-the-file"}, {APIKey: "none"}, {}}
	settings.Overrides.Server = &config.Server{APIKey: "of-the-caller"}
	got := slices.Sorted(slices.Values(connect.Keys(settings)))
	if !slices.Equal(got, []string{"of-the-caller", "of-the-environment", "of-the-file", "of-the-store"}) {
		t.Errorf("got %q", got)
	}
}

func TestHeadersAreSentAndTheirValuesAreKeys(t *testing.T) {
	server, settings := serve(t), newSettings(t)
	t.Setenv("ORANGU_HEADERS", "X-Job: of-the-environment\nX-Short: eu")
	chosen := config.Server{Endpoint: server.URL, Headers: http.Header{"X-Auth": {"Bearer of-the-file"}}}
	settings.File.Servers = []config.Server{chosen}
	greet(t, settings, chosen, "")
	if got := server.Calls()[0].Request.Header.Get("X-Auth"); got != "Bearer of-the-file" {
		t.Errorf("sent %q", got)
	}
	got := slices.Sorted(slices.Values(connect.Keys(settings)))
	if !slices.Equal(got, []string{"Bearer of-the-file", "of-the-environment", "of-the-file"}) {
		t.Errorf("got %q", got)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
