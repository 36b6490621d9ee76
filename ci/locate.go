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

const giteaAPI = "/api/v1"

func giteaAddress(server, project string) forge.Address {
	server = strings.TrimRight(server, "/")
	return forge.Address{Platform: forge.Gitea, Project: project, Web: server + "/" + project, API: server + giteaAPI}
}

// locateGitea takes the server's address from GITEA_HOST if that is the remote's host. Only then is the token used.
func locateGitea(remote *transport.Endpoint, path string) forge.Address {
	// Gitea has no nested groups, so whatever comes before the owner is part of the server's address.
	parts := strings.Split(path, "/")
	owner := max(len(parts)-2, 0)
	project := strings.Join(parts[owner:], "/")
	if !isUsersGitea(remote.Host) {
		return giteaAddress(webServer(remote)+"/"+strings.Join(parts[:owner], "/"), project)
	}
	server := os.Getenv("GITEA_HOST")
	if !strings.Contains(server, "://") {
		server = "https://" + server
	}
	address := giteaAddress(server, project)
	address.Token = os.Getenv("GITEA_TOKEN")
	return address
}

func isUsersGitea(host string) bool { return strings.EqualFold(host, hostOf(os.Getenv("GITEA_HOST"))) }

// Locate finds the project that a git remote belongs to, or in a pipeline the
// pipeline's. It takes a token only for a host that the user has tied it to.
func Locate(remote string, platform forge.Platform) (forge.Address, error) {
	if pipeline, _ := Detect(); pipeline.Project != "" {
		return pipeline.Address, nil // only the event can have failed, and it is not needed
	}
	endpoint, err := transport.NewEndpoint(remote)
	if err != nil || endpoint.Host == "" {
		return forge.Address{}, errors.New("the remote named origin is missing, or is not on GitHub, GitLab or Gitea")
	}
	host := strings.ToLower(endpoint.Host)
	project := strings.TrimSuffix(strings.Trim(endpoint.Path, "/"), ".git")
	web := "https://" + host
	// The port of an SSH remote is not that of the web pages.
	if endpoint.Protocol == "https" && endpoint.Port != 0 {
		web += fmt.Sprint(":", endpoint.Port)
	}
	switch platformOf(host, platform) {
	case forge.GitHub:
		address := githubAddress(web, project)
		address.Token = githubToken(host)
		return address, nil
	case forge.GitLab:
		return forge.Address{
			Platform: forge.GitLab, Project: project, Web: web + "/" + project,
			API: cmp.Or(os.Getenv("CI_API_V4_URL"), web+"/api/v4"), Token: gitlabToken(host),
		}, nil
	case forge.Gitea:
		return locateGitea(endpoint, project), nil
	}
	return forge.Address{}, fmt.Errorf("orangu cannot tell what %s is; "+
		"set platform = github, gitlab or gitea under [orangu] in your own orangu.conf, or for Gitea set GITEA_HOST", host)
}

// platformOf knows the public forges. For any other host it takes the user's word, or else a hint in the name.
func platformOf(host string, configured forge.Platform) forge.Platform {
	switch {
	case host == "github.com":
		return forge.GitHub
	case host == "gitlab.com":
		return forge.GitLab
	case host == "codeberg.org" || isUsersGitea(host):
		return forge.Gitea
	case configured != "":
		return configured
	case strings.Contains(host, "github"):
		return forge.GitHub
	case strings.Contains(host, "gitlab"):
		return forge.GitLab
	case strings.Contains(host, "gitea") || strings.Contains(host, "forgejo"):
		return forge.Gitea
	}
	return ""
}

func githubToken(host string) string {
	token, source := auth.TokenForHost(host)
	// Requests then go to the address that the user has named, whatever the remote says.
	if os.Getenv("GITHUB_API_URL") != "" {
		return cmp.Or(token, os.Getenv("GITHUB_TOKEN"))
	}
	// go-gh offers an Enterprise token from the environment to any host at all.
	fromEnvironment := strings.HasSuffix(source, "_TOKEN")
	if auth.IsEnterprise(host) && fromEnvironment && host != hostOf(os.Getenv("GH_HOST")) {
		return ""
	}
	return token
}

func gitlabToken(host string) string {
	usersHost := hostOf(cmp.Or(os.Getenv("GITLAB_HOST"), "gitlab.com"))
	if os.Getenv("CI_API_V4_URL") == "" && host != usersHost {
		return ""
	}
	return os.Getenv("GITLAB_TOKEN")
}
