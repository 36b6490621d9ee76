package ci

// This file finds the pull requests that a job is about, and reads their dismissals.

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/policy"
	"github.com/orangu/orangu/review/project"
)

// maxLanded limits how many commits of a push are searched for their pull requests. Each costs one API call.
const maxLanded = 50

// adoptCommentedRequest makes a Gitea job that was started by a comment review that comment's pull request. The event
// itself names only the default branch's commit.
func (s *Step) adoptCommentedRequest(ctx context.Context) error {
	p := &s.pipeline
	if p.Platform != forge.Gitea || p.Event != "issue_comment" || p.Request == 0 {
		return nil
	}
	if s.noForge != nil {
		return s.noForge
	}
	proposal, err := s.forge.Proposal(ctx, p.Request)
	if err != nil {
		return fmt.Errorf("pull request %d cannot be read: %w", p.Request, err)
	}
	p.Head, p.Target, p.Title, p.Description = proposal.Head, proposal.Target, proposal.Title, proposal.Description
	return nil
}

// pullRequest returns the facts for which policy may skip a review, such as being a draft. It asks the forge, because a
// rerun receives the original event, which may be out of date. If the forge does not answer, nothing is skipped.
func (s *Step) pullRequest(ctx context.Context) policy.PullRequest {
	if s.request == 0 || s.noForge != nil {
		return policy.PullRequest{}
	}
	ctx, cancel := context.WithTimeout(ctx, forgeTimeout)
	defer cancel()
	proposal, _ := s.forge.Proposal(ctx, s.request) // publishing asks again, and reports the failure
	return policy.PullRequest{Draft: proposal.Draft, Author: proposal.Author, StartedBy: s.pipeline.StartedBy}
}

// findRequests returns the pull requests whose dismissals apply to the pipeline's change. It also sets s.request, the
// pull request that the results are posted on, if any.
func (s *Step) findRequests(ctx context.Context) []int {
	ctx, cancel := context.WithTimeout(ctx, forgeTimeout)
	defer cancel()
	pipeline := s.pipeline
	s.request = pipeline.Request
	switch {
	case s.noForge != nil:
		return nil
	case pipeline.Queued != 0:
		return []int{pipeline.Queued}
	case pipeline.Branch != "" && pipeline.Branch == pipeline.DefaultBranch:
		return s.mergedByPush(ctx)
	case pipeline.Branch != "" && pipeline.Platform == forge.GitLab:
		s.adoptOpenRequest(ctx)
	}
	if s.request == 0 {
		return nil
	}
	return []int{s.request}
}

// mergedByPush returns the pull requests that a push to the default branch has merged, by merge, squash or rebase.
func (s *Step) mergedByPush(ctx context.Context) []int {
	commits := []string{s.pipeline.Head}
	if repo, err := s.project.Repo(); err == nil {
		commits = slices.Compact(append(commits, repo.Landed(ctx, s.pipeline.Start, s.pipeline.Head, maxLanded)...))
	}
	var requests []int
	for _, commit := range commits {
		proposals, err := s.forge.ProposalsWith(ctx, commit)
		if err != nil {
			s.project.WarnOn(err, "some pull requests that this push merges were not found, so their dismissals may not apply")
			break
		}
		for _, proposal := range proposals {
			if proposal.State == forge.Merged && !slices.Contains(requests, proposal.Number) {
				requests = append(requests, proposal.Number)
			}
		}
	}
	return requests
}

// adoptOpenRequest finds the open merge request that a GitLab branch pipeline gates, if it targets the default branch.
// A branch pipeline always compares with the default branch, because it gates every merge request from its branch, and
// an author could open another with any target.
func (s *Step) adoptOpenRequest(ctx context.Context) {
	proposals, err := s.forge.ProposalsWith(ctx, s.pipeline.Head)
	s.project.WarnOn(err, "the branch's merge request was not found, so it gets no comments and its dismissals do not apply")
	for _, proposal := range proposals {
		isAtHead := proposal.State == forge.Open && proposal.Head == s.pipeline.Head
		if isAtHead && proposal.Target == s.pipeline.DefaultBranch {
			s.request = proposal.Number
			s.pipeline.Title, s.pipeline.Description = proposal.Title, proposal.Description
		}
	}
}

const unreadDismissals = "some dismissals could not be read, so their findings still block"

func readDismissals(ctx context.Context, p *project.Project, remote forge.Forge, requests []int) review.Waivers {
	ctx, cancel := context.WithTimeout(ctx, forgeTimeout)
	defer cancel()
	all := review.Waivers{}
	for _, request := range requests {
		waivers, err := forge.Dismissals(ctx, remote, request)
		p.WarnOn(err, unreadDismissals)
		maps.Copy(all, waivers)
	}
	return all
}
