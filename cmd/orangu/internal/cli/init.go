package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/ci"
	"github.com/orangu/orangu/export/tty"
	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/internal/safe"
)

func (a *app) initCommand() *cobra.Command {
	options := ci.InitOptions{Build: ci.Build{Repository: repository, Commit: commit}}
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Set this repository up to gate its merges",
		Long: `Write the pipeline's definition for GitHub, GitLab, Gitea or Forgejo, and a commented orangu.conf. Nothing is overwritten.
The pipeline reviews with the bundled model, or with the one that --endpoint and --model name.
It runs the orangu that this one was built from or, if it cannot fetch that, one that is installed on the runner.`,
		Example: "  orangu init\n  orangu init --forge gitea --source tools/orangu\n  orangu init --run --hook\n  orangu init --endpoint https://llm.example.com --model large",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.initialise(cmd.Context(), options) },
	}
	cmd.Flags().Func("forge", "set up for `NAME`, which is github, gitlab or gitea (default: by the remote named origin)", func(name string) error {
		options.Platform = forge.Platform(strings.ToLower(name))
		if options.Platform == "forgejo" {
			options.Platform = forge.Gitea
		}
		return nil
	})
	cmd.Flags().StringVar(&options.SourceName, "source", "",
		"have jobs fetch orangu from `REPOSITORY`: OWNER/NAME on your forge or an address, with an optional @TAG or @COMMIT")
	cmd.Flags().IntVar(&options.Shards, "shards", 1, "on GitHub, split each review over `N` jobs")
	cmd.Flags().BoolVar(&options.Hook, "hook", false, "also review what is staged before each commit")
	cmd.Flags().BoolVar(&options.Run, "run", false, "also run the tests that each change can affect, in a sandbox")
	return cmd
}

func (a *app) initialise(ctx context.Context, options ci.InitOptions) error {
	p, err := a.open(ctx)
	if err != nil {
		return err
	}
	// Only the flags count. The server in a developer's environment is seldom one that a runner can reach.
	if a.options.Endpoint != nil {
		options.Endpoint = *a.options.Endpoint
	}
	if a.options.Model != nil {
		options.Model = *a.options.Model
	}
	setup, err := ci.Init(ctx, p, options)
	colour := colourOf(a.out)
	for _, path := range setup.Written {
		fmt.Fprintln(a.out, colour.Paint(tty.Green, "Wrote"), safe.Line(path))
	}
	for _, path := range setup.Kept {
		fmt.Fprintln(a.out, colour.Paint(tty.Yellow, "Kept "), safe.Line(path), "as it is")
	}
	if err != nil {
		return err
	}
	fmt.Fprintln(a.out, "\n"+colour.Paint(tty.Bold, "Left to do"))
	for i, step := range setup.ToDo {
		fmt.Fprintf(a.out, "%d. %s\n", i+1, safe.Line(step))
	}
	a.mentionStrongerModel(ctx, p.Settings())
	return nil
}
