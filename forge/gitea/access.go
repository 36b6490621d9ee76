package gitea

import (
	"context"
	"net/http"
	"slices"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/orangu/orangu/forge"
)

// CanWrite implements forge.Forge. It combines several API calls, because none is enough alone:
//
//   - Only an administrator may ask for a user's permission, and the answer omits access that a team grants to the code
//     only.
//   - Anyone may list the possible assignees. They include every writer, but also the members of read-only teams.
//   - Only an administrator or a member of a team may list that team's members.
func (p *Project) CanWrite(ctx context.Context, user forge.User) (bool, error) {
	access, response, err := p.api(ctx).CollaboratorPermission(p.owner, p.name, user.Name)
	if err = p.forgeError(response, err); err != nil && !isHidden(err) {
		return false, err
	}
	if access != nil && isWriteAccess(access.Permission) {
		return true, nil
	}
	assignees, response, err := p.api(ctx).GetAssignees(p.owner, p.name)
	if err != nil || !contains(assignees, user) {
		return false, p.forgeError(response, err)
	}
	teams, response, err := p.api(ctx).GetRepoTeams(p.owner, p.name)
	// A repository owned by a person has no teams, and Gitea answers 405.
	if err = p.forgeError(response, err); err != nil && !forge.HasStatus(err, http.StatusMethodNotAllowed) {
		return false, err
	}
	writers := slices.DeleteFunc(slices.Clone(teams), func(team *sdk.Team) bool { return !canPush(team) })
	if len(writers) == len(teams) {
		return true, nil
	}
	isMember, err := p.isInAny(ctx, writers, user)
	// The user could still be a collaborator with write access, which this token could not look up.
	if !isMember && err == nil && access == nil {
		return false, forge.ErrAccessUnknown
	}
	return isMember, err
}

// isInAny reports whether the user is in one of the teams. It returns forge.ErrAccessUnknown if the user was not found
// and some team is hidden from the token.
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
