package ci

import (
	"context"
	"fmt"
	"net/http"

	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/project"
)

// SelectRequest fetches an open pull request from origin, and returns a selection of the change that its pipeline would
// review. It does not touch the working tree, the index or the local branches.
func SelectRequest(
	ctx context.Context, p *project.Project, number int, selection git.Selection,
) (git.Selection, forge.Proposal, error) {
	repo, err := p.Repo()
	if err != nil {
		return selection, forge.Proposal{}, err
	}
	address, err := AddressOf(ctx, p)
	if err != nil {
		return selection, forge.Proposal{}, err
	}
	proposal, err := openProposal(ctx, address, number)
	if err != nil {
		return selection, proposal, err
	}
	wanted := git.Range{Head: proposal.Head, Target: proposal.Target, NeedsTarget: true}
	if err := repo.FetchHeadFrom(ctx, wanted, proposal.HeadRef); err != nil {
		return selection, proposal, fmt.Errorf("the commits of pull request %d cannot be fetched from origin: %w", number, err)
	}
	base, err := repo.FetchBase(ctx, wanted)
	selection.Head, selection.Base, selection.BaseName = proposal.Head, base.Commit, base.Name
	selection.Request, selection.AllowBehind, selection.MustDiffer = number, true, true
	return selection, proposal, err
}

// DismissalsOf reads the dismissals on a pull request of origin, so that a local review agrees with the pipeline's. A
// failure is only a warning, since at worst a dismissed finding still blocks.
func DismissalsOf(ctx context.Context, p *project.Project, number int) review.Waivers {
	address, err := AddressOf(ctx, p)
	if err != nil {
		p.WarnOn(err, unreadDismissals)
		return nil
	}
	remote, err := OpenForge(address)
	if err != nil {
		p.WarnOn(err, unreadDismissals)
		return nil
	}
	return readDismissals(ctx, p, remote, []int{number})
}

func openProposal(ctx context.Context, address forge.Address, number int) (forge.Proposal, error) {
	remote, err := OpenForge(address)
	if err != nil {
		return forge.Proposal{}, err
	}
	proposal, err := remote.Proposal(ctx, number)
	switch {
	case forge.HasStatus(err, http.StatusNotFound):
		return proposal, fmt.Errorf("%s, which is origin, has no pull request %d that this token can see", address.Web, number)
	case err != nil:
		return proposal, fmt.Errorf("pull request %d of %s cannot be read: %w", number, address.Web, err)
	case proposal.State != forge.Open:
		return proposal, fmt.Errorf("pull request %d is %s; to review commits that you have, name their range, as in main~3..main",
			number, proposal.State)
	}
	return proposal, nil
}
