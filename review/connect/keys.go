package connect

import (
	"net/url"
	"os"
	"slices"

	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review/config"
)

// Keys returns orangu's own credentials: each server's API key, header values and password, and the tokens for forges
// and the model hub. Their values are masked in everything that is sent, shown or stored.
func Keys(settings config.Settings) []string {
	keys := slices.Concat(store.Home(settings.Home).Keys(), secrets.FromEnvironment())
	servers := append(slices.Clone(settings.File.Servers), config.Server{Endpoint: os.Getenv("ORANGU_ENDPOINT")})
	if chosen := settings.Overrides.Server; chosen != nil {
		servers = append(servers, *chosen)
	}
	if endpoint := settings.Overrides.Endpoint; endpoint != nil {
		servers = append(servers, config.Server{Endpoint: *endpoint})
	}
	for _, server := range servers {
		keys = append(keys, server.APIKey)
		for _, values := range server.Headers {
			keys = append(keys, secrets.InHeader(values...)...)
		}
		if address, err := url.Parse(server.Endpoint); err == nil {
			password, _ := address.User.Password()
			keys = append(keys, password)
		}
	}
	return slices.DeleteFunc(keys, secrets.IsPlaceholder)
}
