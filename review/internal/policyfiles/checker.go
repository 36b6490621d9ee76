package policyfiles

import (
	"context"
	"slices"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

var brokenPolicy = check.Rule{
	ID: "broken-policy", Category: change.Code, Severity: review.Major,
	Message: "Once this is merged, every review will fail to start until the policy is fixed.",
}

// Proposal is the policy as it would be once a change is merged. It is never used to judge the change, but is checked
// for mistakes. A nil Proposal is for a change with no git tree, such as an evaluation's case.
type Proposal struct {
	loader Loader
	change Change
	// isFix is set if the base's policy has mistakes, and the change is reviewed only because it addresses one.
	isFix bool
	// calibration is the text of the base's calibration file.
	calibration string
}

// Checker returns a checker that reports each mistake in the proposed policy.
func (p *Proposal) Checker() check.Checker {
	return check.Checker{Name: "policy", Version: 2, Change: p.check, Rules: []check.Rule{brokenPolicy}}
}

func (p *Proposal) check(ctx context.Context, entireChange *check.Change) (check.Result, error) {
	if p == nil {
		return check.NotApplicable(), nil
	}
	edited, err := p.editedPolicy()
	if err != nil {
		return check.Result{}, err
	}
	if len(edited) == 0 && !p.isFix {
		return check.NotApplicable(), nil
	}
	merged, err := p.read(ctx, edited)
	if err != nil {
		return check.Result{}, err
	}
	var claims []check.Claim
	for _, each := range merged.mistakes {
		// Do not blame the change for a broken calibration that it left untouched. Only the repair pass reads that file,
		// so a team may not know that it is broken. A change that sets out to fix the policy gets no such exemption.
		if each.stops == repairPass && merged.calibration == p.calibration && !p.isFix {
			continue
		}
		claim := brokenPolicy.At(0, 0)
		claim.Path, claim.Message = placeOf(each, edited, entireChange.Items), each.err.Error()+". "+claim.Message
		claims = append(claims, claim)
	}
	return check.Finished(claims...), nil
}

// edit is a policy file that a change affects.
type edit struct {
	file string
	// through is the changed path: the file itself, or what it links to.
	through string
}

// editedPolicy lists the policy files that the change edits, adds or removes.
func (p *Proposal) editedPolicy() ([]edit, error) {
	var edited []edit
	changed := map[string]bool{}
	for _, file := range p.change.paths() {
		changed[file] = true
		if p.loader.isPolicyFile(file) {
			edited = append(edited, edit{file: file, through: file})
		}
	}
	base := p.change.Base.Tree
	for _, link := range base.Links() {
		if !p.loader.isPolicyFile(link) {
			continue
		}
		target, err := base.Target(link)
		if err != nil {
			return nil, err
		}
		if changed[target] {
			edited = append(edited, edit{file: link, through: target})
		}
	}
	return edited, nil
}

// read reads the policy after the merge, just as the next review of the same files would.
func (p *Proposal) read(ctx context.Context, edited []edit) (*reading, error) {
	tree, err := p.change.Merged(ctx)
	if err != nil {
		return nil, err
	}
	paths := p.change.paths()
	for _, each := range edited {
		paths = append(paths, each.file)
	}
	merged := p.loader.newReading(tree, "")
	merged.readAll(ctx, paths, nil)
	return merged, merged.failure
}

// addresses reports whether the change removes one of the base's mistakes, or at least edits a file that has one.
func (p *Proposal) addresses(ctx context.Context, onBase mistakes) (bool, error) {
	if len(onBase) == 0 {
		return false, nil
	}
	merged, err := p.read(ctx, nil)
	if err != nil {
		return false, err
	}
	isAddressed := func(each mistake) bool {
		return !merged.mistakes.has(each) || merged.tree.Side(each.file) != p.change.Base.Tree.Side(each.file)
	}
	return slices.ContainsFunc(onBase, isAddressed), nil
}

// placeOf returns the changed file to blame for a mistake: the file that contains it, or else the first edited policy
// file. It returns "" if policy excludes that file, because a claim on an excluded file would be dropped.
func placeOf(found mistake, edited []edit, items []change.Item) string {
	if len(edited) == 0 {
		return ""
	}
	containsIt := func(each edit) bool { return each.file == found.file }
	blamed := edited[max(slices.IndexFunc(edited, containsIt), 0)].through
	for _, item := range items {
		if (item.Old.Path == blamed || item.New.Path == blamed) && !item.Skip.ByChoice() {
			return item.Path()
		}
	}
	return ""
}
