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
)

// maxLanded bounds the commits of a push whose requests are looked up, at one call each.
const maxLanded = 50

// adoptCommentedRequest has a job on Gitea that a comment has started review that comment's pull request.
// The event itself names only the default branch's commit.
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

// pullRequest gives what policy may skip a review for. It asks the forge, since a rerun gets its event as that once was.
// If the forge does not say, nothing is skipped.
func (s *Step) pullRequest(ctx context.Context) policy.PullRequest {
	if s.request == 0 || s.noForge != nil {
		return policy.PullRequest{}
	}
	ctx, cancel := context.WithTimeout(ctx, forgeTimeout)
	defer cancel()
	proposal, _ := s.forge.Proposal(ctx, s.request) // publishing asks again, and reports the failure
	return policy.PullRequest{Draft: proposal.Draft, Author: proposal.Author, StartedBy: s.pipeline.StartedBy}
}

// findRequests gives the requests whose dismissals hold for the pipeline's change. It also settles which one,
// if any, the results are posted on.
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

// mergedByPush gives the requests that a push to the default branch has merged, by a merge, a squash or a rebase.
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

// adoptOpenRequest finds the request that a branch pipeline gates, if that is for the default branch. Such a pipeline
// always compares with that one: it gates every request from its branch, and an author could add one with any target.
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

func (s *Step) dismissals(ctx context.Context, requests []int) review.Waivers {
	ctx, cancel := context.WithTimeout(ctx, forgeTimeout)
	defer cancel()
	all := review.Waivers{}
	for _, request := range requests {
		waivers, err := forge.Dismissals(ctx, s.forge, request)
		s.project.WarnOn(err, unreadDismissals)
		maps.Copy(all, waivers)
	}
	return all
}
