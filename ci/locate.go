package ci

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/cli/go-gh/v2/pkg/auth"
	"github.com/go-git/go-git/v5/plumbing/transport"

	"github.com/orangu/orangu/forge"
)

func hostOf(address string) string {
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return parsed.Hostname()
}

func githubAddress(web, project string) forge.Address {
	api := web + "/api/v3"
	if host := hostOf(web); !auth.IsEnterprise(host) {
		api = "https://api." + host
	}
	api = strings.TrimRight(cmp.Or(os.Getenv("GITHUB_API_URL"), api), "/")
	return forge.Address{
		Platform: forge.GitHub, Project: project, Web: web + "/" + project,
		API: api, GraphQL: cmp.Or(os.Getenv("GITHUB_GRAPHQL_URL"), strings.TrimSuffix(api, "/v3")+"/graphql"),
	}
}

// Locate finds the project that a git remote belongs to, or in a pipeline the
// pipeline's. It takes a token only for a host that the user has tied it to.
func Locate(remote string, platform forge.Platform) (forge.Address, error) {
	if pipeline, _ := Detect(); pipeline.Project != "" {
		return pipeline.Address, nil // only the event can have failed, and it is not needed
	}
	endpoint, err := transport.NewEndpoint(remote)
	if err != nil || endpoint.Host == "" {
		return forge.Address{}, errors.New("the remote named origin is missing, or is not on GitHub or GitLab")
	}
	host, project := strings.ToLower(endpoint.Host), strings.TrimSuffix(strings.Trim(endpoint.Path, "/"), ".git")
	web := "https://" + host
	if endpoint.Protocol == "https" && endpoint.Port != 0 {
		web += fmt.Sprint(":", endpoint.Port)
	}
	for _, known := range []forge.Platform{forge.GitHub, forge.GitLab} {
		if host == string(known)+".com" || platform == "" && strings.Contains(host, string(known)) {
			platform = known
		}
	}
	switch platform {
	case forge.GitHub:
		address := githubAddress(web, project)
		token, source := auth.TokenForHost(host)
		switch {
		case os.Getenv("GITHUB_API_URL") != "":
			address.Token = cmp.Or(token, os.Getenv("GITHUB_TOKEN"))
		// go-gh offers an Enterprise token from the environment to any host at all.
		case !auth.IsEnterprise(host) || !strings.HasSuffix(source, "_TOKEN") || host == hostOf(os.Getenv("GH_HOST")):
			address.Token = token
		}
		return address, nil
	case forge.GitLab:
		api := os.Getenv("CI_API_V4_URL")
		address := forge.Address{Platform: platform, Project: project, Web: web + "/" + project, API: cmp.Or(api, web+"/api/v4")}
		if api != "" || host == hostOf(cmp.Or(os.Getenv("GITLAB_HOST"), "gitlab.com")) {
			address.Token = os.Getenv("GITLAB_TOKEN")
		}
		return address, nil
	}
	return forge.Address{}, fmt.Errorf("orangu cannot tell what %s is; set platform = github or gitlab under [orangu] in orangu.conf", host)
}
