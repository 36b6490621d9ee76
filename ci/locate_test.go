package ci_test

import (
	"strings"
	"testing"

	"github.com/orangu/orangu/ci"
	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/review/config"
)

func TestARemoteLeadsToItsProject(t *testing.T) {
	tests := []struct {
		remote       string
		configured   forge.Platform
		project, api string
	}{
		{"git@github.com:team/app.git", "", "team/app", "https://api.github.com"},
		{"https://user:secret@GitHub.com/team/app/", forge.GitLab, "team/app", "https://api.github.com"},
		{"ssh://git@github.example:2222/team/app", "", "team/app", "https://github.example/api/v3"},
		{"https://gitlab.com/group/team/app.git", "", "group/team/app", "https://gitlab.com/api/v4"},
		{"https://git.example:8443/team/app", forge.GitLab, "team/app", "https://git.example:8443/api/v4"},
		{"https://github.example/team/app", forge.GitLab, "team/app", "https://github.example/api/v4"},
		{"git@codeberg.org:team/app.git", "", "team/app", "https://codeberg.org/api/v1"},
		{"http://user:secret@gitea.example:3000/team/app.git", "", "team/app", "http://gitea.example:3000/api/v1"},
		{"https://example.com/git/team/app", forge.Gitea, "team/app", "https://example.com/git/api/v1"},
	}
	setEnv(t)
	for _, test := range tests {
		got, err := ci.Locate(test.remote, test.configured)
		if err != nil || got.Project != test.project || got.API != test.api || strings.Contains(got.Web, "secret") {
			t.Errorf("%s: got %+v, %v; want %s at %s", test.remote, got, err, test.project, test.api)
		}
	}
}

func TestARemoteOnNoKnownForgeIsRefused(t *testing.T) {
	setEnv(t)
	advice := map[string]string{"": "origin", "/srv/app.git": "origin", "https://git.example/app": "set platform"}
	for remote, want := range advice {
		if _, err := ci.Locate(remote, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", remote, err, want)
		}
	}
}

func TestATokenIsTakenOnlyForTheHostThatItIsTiedTo(t *testing.T) {
	tests := []struct {
		host, env string
		taken     bool
	}{
		{"github.com", "GITHUB_TOKEN=token", true},
		{"github.com", "GH_ENTERPRISE_TOKEN=token", false},
		{"github.example", "GITHUB_TOKEN=token", false},
		{"github.example", "GH_ENTERPRISE_TOKEN=token", false},
		{"github.example", "GH_ENTERPRISE_TOKEN=token GH_HOST=other.example", false},
		{"github.example", "GH_ENTERPRISE_TOKEN=token GH_HOST=github.example", true},
		{"github.example", "GITHUB_TOKEN=token GITHUB_API_URL=https://api.example", true},
		{"gitlab.com", "GITLAB_TOKEN=token", true},
		{"gitlab.com", "GITLAB_TOKEN=token GITLAB_HOST=gitlab.example", false},
		{"gitlab.example", "GITLAB_TOKEN=token", false},
		{"gitlab.example", "GITLAB_TOKEN=token GITLAB_HOST=https://gitlab.example", true},
		{"gitlab.example", "GITLAB_TOKEN=token CI_API_V4_URL=https://api.example", true},
		{"codeberg.org", "GITEA_TOKEN=token", false},
		{"gitea.example", "GITEA_TOKEN=token GITEA_HOST=other.example", false},
		{"code.example", "GITEA_TOKEN=token GITEA_HOST=http://Code.example:3000/", true},
	}
	for _, test := range tests {
		t.Run(test.host+" "+test.env, func(t *testing.T) {
			setEnv(t, strings.Fields(test.env)...)
			got, err := ci.Locate("https://"+test.host+"/team/app", "")
			if taken := got.Token == "token"; err != nil || taken != test.taken {
				t.Errorf("the token is taken: %v, %v", taken, err)
			}
		})
	}
}

func TestAPipelinesProjectComesBeforeTheRemote(t *testing.T) {
	onGitHub(t, "push", "not needed")
	if got, err := ci.Locate("https://gitlab.example/fork/app", ""); err != nil || got.Project != "team/app" {
		t.Errorf("got %+v, %v", got, err)
	}
}

// Package config does not import forge, so only their names tie its platforms to the forges.
func TestEachPlatformThatCanBeConfiguredIsLocated(t *testing.T) {
	for _, configured := range config.Platforms() {
		platform := forge.Platform(configured)
		address, err := ci.Locate("https://code.example/team/shop.git", platform)
		if err != nil || address.Platform != platform {
			t.Errorf("%s: got %+v, %v", configured, address, err)
		}
	}
}
