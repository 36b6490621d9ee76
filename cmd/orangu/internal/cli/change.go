package cli

import (
	"context"
	"errors"
	"os"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/ci"
	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/project"
)

// changeOptions are the flags and arguments that say what a person or a model reviews.
type changeOptions struct {
	selection git.Selection
	// request is the number of a pull or merge request, or 0.
	request int
	// args are paths, of which the first may be a range of commits.
	args []string
}

func (o *changeOptions) addFlags(cmd *cobra.Command) {
	flags, selection := cmd.Flags(), &o.selection
	flags.BoolVar(&selection.All, "all", false, "review tracked files in full, changed or not")
	flags.BoolVar(&selection.Staged, "staged", false, "review the index against HEAD")
	flags.BoolVar(&selection.Untracked, "untracked", false, "also review files that git neither tracks nor ignores")
	flags.BoolVar(&selection.AllowBehind, "allow-behind", false, "review a branch that is behind its base")
	flags.Func("pr", "review the pull or merge request `N` of origin, without checking it out",
		parsedInto(&o.request, parseNumber))
	addBaseFlag(cmd, &selection.Base)
	cmd.MarkFlagsMutuallyExclusive("staged", "all")
	cmd.MarkFlagsMutuallyExclusive("staged", "untracked")
	for _, other := range []string{"all", "staged", "untracked", "base"} {
		cmd.MarkFlagsMutuallyExclusive("pr", other)
	}
}

// commitRange has two dots after what can end a revision. Neither "../a", "a/../b" nor "[...slug].js" has.
var commitRange = regexp.MustCompile(`[^./\[]\.\.`)

// resolve gives what to review. For a request it fetches the commits, and also gives what the forge says of it.
func (o changeOptions) resolve(ctx context.Context, p *project.Project) (git.Selection, forge.Proposal, error) {
	selection := o.selection
	selection.Paths = o.args
	if len(o.args) > 0 && commitRange.MatchString(o.args[0]) {
		// A file may have such a name too.
		if _, err := os.Lstat(p.Settings().Abs(o.args[0])); err != nil {
			selection.Range, selection.Paths = o.args[0], o.args[1:]
		}
	}
	switch {
	case o.request == 0:
		return selection, forge.Proposal{}, nil
	case selection.Range != "":
		return selection, forge.Proposal{}, errors.New("name a pull request or a range of commits, not both")
	}
	return ci.SelectRequest(ctx, p, o.request, selection)
}
