package config_test

import (
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/orangu/orangu/review/config"
)

const gatewaySection = chatSection + "header = x-team: pay\nheader = \"\"\"\nX-Auth: Bearer a:b\nX-Route:eu\n\"\"\"\n"

func TestHeadersGoOnlyToTheirSectionsEndpointAndYieldToTheEnvironment(t *testing.T) {
	settings := settingsOf(t, gatewaySection)
	want := func(headers http.Header) {
		t.Helper()
		if server, err := settings.ServerFor(config.RoleReview); err != nil || !reflect.DeepEqual(server.Headers, headers) {
			t.Errorf("got %v, %v, want %v", server.Headers, err, headers)
		}
	}
	t.Setenv("ORANGU_HEADERS", "X-Team: shop\r\nX-Job: 7\n")
	want(http.Header{"X-Team": {"shop"}, "X-Auth": {"Bearer a:b"}, "X-Route": {"eu"}, "X-Job": {"7"}})
	t.Setenv("ORANGU_HEADERS", "")
	want(http.Header{"X-Team": {"pay"}, "X-Auth": {"Bearer a:b"}, "X-Route": {"eu"}})
	settings.Overrides.Endpoint = new(embedURL)
	want(nil)
}

func TestARepositoryCannotSetAHeader(t *testing.T) {
	file := parse(t, gatewaySection, config.FromRepository)
	if len(file.Servers) > 0 || strings.Contains(strings.Join(file.Warnings, ""), "Bearer") {
		t.Errorf("got %+v", file)
	}
}

func TestABadHeaderIsRefusedWithoutBeingQuoted(t *testing.T) {
	for _, header := range []string{"hunter2", "X-Auth hunter2: a", "hunter2:", "X-Auth: hunter2\x01", "Host: hunter2"} {
		_, fileErr := config.Parse("orangu.conf", chatSection+"header = "+header, config.FromUser)
		settings := settingsOf(t, chatSection)
		t.Setenv("ORANGU_HEADERS", header)
		_, environmentErr := settings.ServerFor(config.RoleReview)
		for _, err := range []error{fileErr, environmentErr} {
			if err == nil || strings.Contains(strings.ToLower(err.Error()), "hunter2") {
				t.Errorf("%q gives %v", header, err)
			}
		}
	}
}
