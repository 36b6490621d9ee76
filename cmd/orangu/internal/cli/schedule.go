package cli

import (
	"context"
	"errors"
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/cmd/orangu/internal/schedule"
	"github.com/orangu/orangu/internal/safe"
)

func (a *app) scheduleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "schedule",
		Short: "List the scheduled jobs",
		Long: `Jobs are lines of the file named schedule in ORANGU_HOME: five time fields in UTC, then anything
that the prompt takes. They run while a prompt is open, or under "orangu schedule run".`,
		Example: "  echo '0 6 * * 1-5 auto review && export auto review' >> ~/.orangu/schedule\n  orangu schedule run",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.listJobs(cmd.Context()) },
	}
	var options promptOptions
	run := &cobra.Command{
		Use: "run", Short: "Run the jobs in this workspace, until interrupted", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.runJobs(cmd.Context(), options) },
	}
	addYoloFlag(run, &options)
	cmd.AddCommand(run)
	return cmd
}

func (a *app) listJobs(ctx context.Context) error {
	p, err := a.open(ctx)
	if err != nil {
		return err
	}
	home := p.Settings().Home
	jobs, bad, err := schedule.Read(home)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
	if len(jobs) == 0 {
		fmt.Fprintf(table, "There are no jobs. Add a line such as `0 * * * * /export pr` to %s.\n",
			safe.Line(schedule.Path(home)))
	}
	for _, job := range jobs {
		next := job.Next(time.Now()).Format("2006-01-02 15:04")
		fmt.Fprintf(table, "%s\t%s\tnext: %s UTC\n", job.Times, safe.Flat(job.Command), next)
	}
	for _, line := range bad {
		fmt.Fprintln(table, safe.Flat("Not a job, "+line.String()))
	}
	return table.Flush()
}

func (a *app) runJobs(ctx context.Context, options promptOptions) error {
	if a.session != nil {
		return errors.New("the jobs run already while the prompt is open")
	}
	s, err := a.headless(ctx, options, a.printLine)
	if err != nil {
		return err
	}
	defer s.Close()
	if err := a.listJobs(ctx); err != nil {
		return err
	}
	return s.Serve(ctx, nil)
}
