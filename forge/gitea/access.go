package gitea

import (
	"context"
	"net/http"
	"slices"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/orangu/orangu/forge"
)

// CanWrite implements forge.Forge. No single call answers that:
//
//   - Only an administrator may ask for a user's permission, and the answer leaves out what a team grants for the code alone.
//   - Anyone may list who can be assigned. Those are the writers, but also the members of a team that only reads.
//   - Only an administrator or a team's own member may list who is in that team.
func (p *Project) CanWrite(ctx context.Context, user forge.User) (bool, error) {
	access, response, err := p.api(ctx).CollaboratorPermission(p.owner, p.name, user.Name)
	if err = p.plain(response, err); err != nil && !isHidden(err) {
		return false, err
	}
	if access != nil && isWriteAccess(access.Permission) {
		return true, nil
	}
	assignees, response, err := p.api(ctx).GetAssignees(p.owner, p.name)
	if err != nil || !contains(assignees, user) {
		return false, p.plain(response, err)
	}
	teams, response, err := p.api(ctx).GetRepoTeams(p.owner, p.name)
	// A repository that a person owns has no teams, and Gitea says so with this status.
	if err = p.plain(response, err); err != nil && !forge.HasStatus(err, http.StatusMethodNotAllowed) {
		return false, err
	}
	writers := slices.DeleteFunc(slices.Clone(teams), func(team *sdk.Team) bool { return !canPush(team) })
	if len(writers) == len(teams) {
		return true, nil
	}
	isMember, err := p.isInAny(ctx, writers, user)
	// The user may yet be a collaborator who writes.
	if !isMember && err == nil && access == nil {
		return false, forge.ErrAccessUnknown
	}
	return isMember, err
}

// isInAny gives forge.ErrAccessUnknown if the user can only be in a team that is hidden from the token.
func (p *Project) isInAny(ctx context.Context, teams []*sdk.Team, user forge.User) (bool, error) {
	var unknown error
	for _, team := range teams {
		members, err := everyPage(p, func(page sdk.ListOptions) ([]*sdk.User, *sdk.Response, error) {
			return p.api(ctx).ListTeamMembers(team.ID, sdk.ListTeamMembersOptions{ListOptions: page})
		})
		switch {
		case contains(members, user):
			return true, nil
		case isHidden(err):
			unknown = forge.ErrAccessUnknown
		case err != nil:
			return false, err
		}
	}
	return false, unknown
}

func isHidden(err error) bool { return forge.HasStatus(err, http.StatusForbidden, http.StatusNotFound) }

func contains(users []*sdk.User, user forge.User) bool {
	return slices.ContainsFunc(users, func(listed *sdk.User) bool { return userOf(listed) == user })
}

func isWriteAccess(mode sdk.AccessMode) bool {
	return mode == sdk.AccessModeWrite || mode == sdk.AccessModeAdmin || mode == sdk.AccessModeOwner
}

func canPush(team *sdk.Team) bool {
	isAdmin := team.Permission == sdk.AccessModeAdmin || team.Permission == sdk.AccessModeOwner
	return isAdmin || isWriteAccess(sdk.AccessMode(team.UnitsMap[string(sdk.RepoUnitCode)]))
}
