package giteatest

import (
	"testing"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/internal/testkit/gittest"
)

// Name is the name of every project's repository. Each project has its own organisation.
const Name = "app"

// Project is a private repository of an organisation, with Writer in a team that may push.
type Project struct {
	*Server
	Organisation string
	// Clone pushes as Writer. Writers is the ID of Writer's team.
	Clone   *gittest.Repo
	Writers int64
	tb      testing.TB
}

// NewProject makes an organisation and its repository, with these files on main. Reader is a collaborator who may read.
func (s *Server) NewProject(tb testing.TB, organisation string, files gittest.Files) *Project {
	tb.Helper()
	p := &Project{Server: s, Organisation: organisation, Clone: gittest.New(tb), tb: tb}
	owner := s.As(tb, Owner)
	_, _, err := owner.CreateOrg(sdk.CreateOrgOption{Name: organisation, Visibility: sdk.VisibleTypePublic})
	Check(tb, err)
	_, _, err = owner.CreateOrgRepo(organisation, sdk.CreateRepoOption{Name: Name, Private: true, DefaultBranch: "main"})
	Check(tb, err)
	p.Writers = p.AddTeam("writers", sdk.AccessModeWrite, Writer)
	_, err = owner.AddCollaborator(organisation, Name, Reader, sdk.AddCollaboratorOption{Permission: new(sdk.AccessModeRead)})
	Check(tb, err)
	p.Clone.Git("remote", "add", "origin", s.remote(Writer, organisation+"/"+Name))
	p.Clone.Commit(files)
	p.Clone.Git("push", "-qu", "origin", "main")
	return p
}

// AddTeam creates a team with one member and this access to the repository, and returns the team's ID.
func (p *Project) AddTeam(name string, access sdk.AccessMode, member string) int64 {
	p.tb.Helper()
	owner := p.As(p.tb, Owner)
	team, _, err := owner.CreateTeam(p.Organisation, sdk.CreateTeamOption{
		Name: name, Permission: access, IncludesAllRepositories: true,
		Units: []sdk.RepoUnitType{sdk.RepoUnitCode, sdk.RepoUnitIssues, sdk.RepoUnitPulls},
	})
	Check(p.tb, err)
	_, err = owner.AddTeamMember(team.ID, member)
	Check(p.tb, err)
	return team.ID
}

// Publish pushes a repository's main branch and tags to a new public repository of Owner.
func (s *Server) Publish(tb testing.TB, name string, repo *gittest.Repo) {
	tb.Helper()
	_, _, err := s.As(tb, Owner).CreateRepo(sdk.CreateRepoOption{Name: name, DefaultBranch: "main"})
	Check(tb, err)
	repo.Git("push", "-q", "--tags", s.remote(Owner, Owner+"/"+name), "main")
}

// Address returns the project's address, with the given token.
func (p *Project) Address(token string) forge.Address {
	name := p.Organisation + "/" + Name
	return forge.Address{Platform: forge.Gitea, Project: name, Web: p.URL + "/" + name, API: p.URL + "/api/v1", Token: token}
}

// PullRequest is a pull request that Writer has opened.
type PullRequest struct {
	*Project
	Number int64
	Head   string
}

// Open commits files on a new branch from main, and opens a pull request for it.
func (p *Project) Open(branch, title string, files gittest.Files) *PullRequest {
	p.tb.Helper()
	p.Clone.Git("fetch", "-q")
	p.Clone.Git("switch", "-qc", branch, "origin/main")
	pull := &PullRequest{Project: p, Head: p.Clone.Commit(files)}
	p.Clone.Git("push", "-q", "origin", "HEAD")
	Await(p.tb, "the branch", func() bool {
		_, _, err := p.As(p.tb, Writer).GetRepoBranch(p.Organisation, Name, branch)
		return err == nil
	})
	opened, _, err := p.As(p.tb, Writer).CreatePullRequest(p.Organisation, Name,
		sdk.CreatePullRequestOption{Head: branch, Base: "main", Title: title})
	Check(p.tb, err)
	pull.Number = opened.Index
	return pull
}

// Push adds a commit to the branch that is checked out, which must be the pull request's.
func (p *PullRequest) Push(files gittest.Files) {
	p.tb.Helper()
	p.Head = p.Clone.Commit(files)
	p.Clone.Git("push", "-q", "origin", "HEAD")
}

// Comment posts a comment that is not on a line.
func (p *PullRequest) Comment(account, body string) {
	p.tb.Helper()
	_, _, err := p.As(p.tb, account).CreateIssueComment(p.Organisation, Name, p.Number, sdk.CreateIssueCommentOption{Body: body})
	Check(p.tb, err)
}

// Review submits a review or, if state is empty, starts a pending one.
func (p *PullRequest) Review(account string, state sdk.ReviewStateType, body string, comments ...sdk.CreatePullReviewComment) {
	p.tb.Helper()
	_, _, err := p.As(p.tb, account).CreatePullReview(p.Organisation, Name, p.Number,
		sdk.CreatePullReviewOptions{State: state, Body: body, Comments: comments})
	Check(p.tb, err)
}

// Comments lists the comments that are not on a line.
func (p *PullRequest) Comments() []*sdk.Comment {
	p.tb.Helper()
	comments, _, err := p.As(p.tb, Owner).ListIssueComments(p.Organisation, Name, p.Number, sdk.ListIssueCommentOptions{})
	Check(p.tb, err)
	return comments
}

// Reviews lists the pull request's reviews, oldest first.
func (p *PullRequest) Reviews() []*sdk.PullReview {
	p.tb.Helper()
	reviews, _, err := p.As(p.tb, Owner).ListPullReviews(p.Organisation, Name, p.Number, sdk.ListPullReviewsOptions{})
	Check(p.tb, err)
	return reviews
}

// LineComments lists the comments on lines, from all reviews.
func (p *PullRequest) LineComments() (all []*sdk.PullReviewComment) {
	p.tb.Helper()
	for _, review := range p.Reviews() {
		comments, _, err := p.As(p.tb, Owner).ListPullReviewComments(p.Organisation, Name, p.Number, review.ID)
		Check(p.tb, err)
		all = append(all, comments...)
	}
	return all
}

// Status returns the state of orangu's status on a commit, or "".
func (p *Project) Status(commit string) sdk.StatusState {
	p.tb.Helper()
	combined, _, err := p.As(p.tb, Owner).GetCombinedStatus(p.Organisation, Name, commit)
	Check(p.tb, err)
	for _, status := range combined.Statuses {
		if status.Context == forge.StatusName {
			return status.State
		}
	}
	return ""
}
