package ci

import (
	"context"
	"errors"

	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/forge/gitea"
	"github.com/orangu/orangu/forge/github"
	"github.com/orangu/orangu/forge/gitlab"
	"github.com/orangu/orangu/review/project"
)

// AddressOf finds the forge that hosts a project, from the remote named origin.
func AddressOf(ctx context.Context, p *project.Project) (forge.Address, error) {
	repo, err := p.Repo()
	if err != nil {
		return forge.Address{}, err
	}
	return Locate(repo.Setting(ctx, "remote.origin.url"), forge.Platform(p.Settings().File.Platform))
}

// OpenForge connects to a project on its forge, or says which token is missing.
func OpenForge(address forge.Address) (forge.Forge, error) {
	switch {
	case address.Platform == forge.GitHub && address.Token == "":
		return nil, errors.New("there is no token for GitHub; set GITHUB_TOKEN " +
			"(GH_HOST and GH_ENTERPRISE_TOKEN for a server of your own), or run `gh auth login`")
	case address.Platform == forge.GitHub:
		return github.New(address)
	case address.Platform == forge.Gitea && address.Token == "":
		return nil, errors.New("there is no token for Gitea; set GITEA_TOKEN and, outside a pipeline, GITEA_HOST to the server's address")
	case address.Platform == forge.Gitea:
		return gitea.New(address)
	case address.Token == "":
		return nil, errors.New("there is no token for GitLab; set GITLAB_TOKEN, " +
			"and GITLAB_HOST for a server of your own (CI_JOB_TOKEN cannot post comments)")
	default:
		return gitlab.New(address)
	}
}
