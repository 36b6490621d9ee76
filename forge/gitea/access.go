package gitea

import (
	"context"
	"net/http"
	"slices"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/orangu/orangu/forge"
)

func isWriteAccess(mode sdk.AccessMode) bool {
	return mode == sdk.AccessModeWrite || mode == sdk.AccessModeAdmin || mode == sdk.AccessModeOwner
}

// CanWrite implements forge.Forge. Gitea tells only a repository's administrators what another user may do,
// so a job's own token has to work that out.
func (p *Project) CanWrite(ctx context.Context, user forge.User) (bool, error) {
	access, response, err := p.api(ctx).CollaboratorPermission(p.owner, p.name, user.Name)
	switch err = p.plain(response, err); {
	case forge.HasStatus(err, http.StatusForbidden):
		return p.inferWriteAccess(ctx, user)
	case forge.HasStatus(err, http.StatusNotFound):
		return false, nil
	case err != nil:
		return false, err
	}
	return access != nil && isWriteAccess(access.Permission), nil
}

// inferWriteAccess starts from those who can be assigned. They are the writers and, in an organisation,
// the members of each team that can read pull requests. So the list alone would let a reader dismiss a finding.
func (p *Project) inferWriteAccess(ctx context.Context, user forge.User) (bool, error) {
	assignees, response, err := p.api(ctx).GetAssignees(p.owner, p.name)
	if err != nil {
		return false, p.plain(response, err)
	}
	if !slices.ContainsFunc(assignees, func(assignee *sdk.User) bool { return userOf(assignee) == user }) {
		return false, nil
	}
	teams, response, err := p.api(ctx).GetRepoTeams(p.owner, p.name)
	switch err = p.plain(response, err); {
	case forge.HasStatus(err, http.StatusMethodNotAllowed): // the owner is a person, who has no teams
		return true, nil
	case err != nil:
		return false, err
	}
	writers := slices.DeleteFunc(slices.Clone(teams), func(team *sdk.Team) bool { return !canPush(team) })
	if len(writers) == len(teams) {
		return true, nil
	}
	// Only a team's own members may look into it.
	for _, team := range writers {
		_, response, err := p.api(ctx).GetTeamMember(team.ID, user.Name)
		switch err = p.plain(response, err); {
		case err == nil:
			return true, nil
		case !forge.HasStatus(err, http.StatusForbidden, http.StatusNotFound):
			return false, err
		}
	}
	return false, forge.ErrAccessUnknown
}

func canPush(team *sdk.Team) bool {
	isAdmin := team.Permission == sdk.AccessModeAdmin || team.Permission == sdk.AccessModeOwner
	return isAdmin || isWriteAccess(sdk.AccessMode(team.UnitsMap[string(sdk.RepoUnitCode)]))
}
