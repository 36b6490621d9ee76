package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/orangu/orangu/ci"
	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/review/project"
)

func (a *app) commentCommand() *cobra.Command {
	var (
		on       forge.Subject
		from     string
		asReview bool
	)
	cmd := &cobra.Command{
		Use:   "comment NUMBER",
		Short: "Post the last report on a pull request, merge request or issue",
		Long: `Post the last report as a new comment, on the project of the remote named origin.
With --review, post your own ` + "`orangu review --pr NUMBER`" + ` as a review: its verdict, and each comment on its line.
The token is gh's or GITHUB_TOKEN, GITLAB_TOKEN, or GITEA_TOKEN with GITEA_HOST.`,
		Example: "  orangu comment 42\n  orangu comment 42 --review\n  orangu comment 7 --issue --from report.json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var err error
			if on.Number, err = parseNumber(args[0]); err != nil {
				return err
			}
			if asReview {
				return a.submitReview(cmd.Context(), on.Number, from)
			}
			return a.comment(cmd.Context(), on, from)
		},
	}
	cmd.Flags().BoolVar(&on.Issue, "issue", false, "the number is an issue's, and not a pull request's")
	cmd.Flags().StringVar(&from, "from", "", "post `REPORT` in place of the last one")
	cmd.Flags().BoolVar(&asReview, "review", false, "post your review of that pull request, with its verdict")
	cmd.MarkFlagsMutuallyExclusive("issue", "review")
	return cmd
}

// parseNumber also takes "#42" and "!42", as the forges write them.
func parseNumber(text string) (int, error) {
	number, err := strconv.Atoi(strings.TrimLeft(text, "#!"))
	if err != nil || number < 1 {
		return 0, fmt.Errorf("%q is not the number of a pull request or an issue", text)
	}
	return number, nil
}

func (a *app) submitReview(ctx context.Context, request int, from string) error {
	p, err := a.open(ctx)
	if err != nil {
		return err
	}
	report, err := savedReport(p, from, project.LastReview)
	if err != nil {
		return err
	}
	address, remote, err := openForge(ctx, p)
	if err != nil {
		return err
	}
	posted, err := forge.Submit(ctx, remote, request, report)
	if err != nil {
		return fmt.Errorf("number %d of %s did not take the review: %w", request, address.Web, err)
	}
	stance := strings.ReplaceAll(string(posted.Stance), "_", " ")
	onLines := english.Plural(len(posted.Comments), "comment", "")
	a.log.note(fmt.Sprintf("Posted on number %d of %s: %s, with %s on lines", request, address.Web, stance, onLines))
	return nil
}

func (a *app) comment(ctx context.Context, on forge.Subject, from string) error {
	p, err := a.open(ctx)
	if err != nil {
		return err
	}
	report, err := savedReport(p, from, project.LastAutoReview, project.LastReview)
	if err != nil {
		return err
	}
	if reviewed := report.Scope.Request; reviewed != 0 && reviewed != on.Number && !on.Issue {
		return fmt.Errorf("the report is about pull request %d; review %d first or, if that is an issue, add --issue", reviewed, on.Number)
	}
	address, remote, err := openForge(ctx, p)
	if err != nil {
		return err
	}
	if err := forge.Share(ctx, remote, on, report); err != nil {
		return fmt.Errorf("number %d of %s took no comment: %w", on.Number, address.Web, err)
	}
	a.log.note(fmt.Sprintf("Posted on number %d of %s: %s", on.Number, address.Web, export.Scope(report.Scope)))
	return nil
}

// openForge connects to the forge that a project lives on.
func openForge(ctx context.Context, p *project.Project) (forge.Address, forge.Forge, error) {
	address, err := ci.AddressOf(ctx, p)
	if err != nil {
		return forge.Address{}, nil, err
	}
	remote, err := ci.OpenForge(address)
	return address, remote, err
}
