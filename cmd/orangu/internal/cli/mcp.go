package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/cmd/orangu/internal/mcp"
	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/review/project"
)

func (a *app) mcpCommand() *cobra.Command {
	var run *bool
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Let a coding agent review, search and explore this project",
		Long: `Serve the Model Context Protocol on standard input and output. Its tools only read:
review, search, callers, callees and duplicates. Give your agent this command line as an MCP server.`,
		Example: "  orangu mcp\n  orangu -C ~/src/shop mcp --endpoint http://127.0.0.1:8080",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.mcp(cmd.Context(), run) },
	}
	addSandboxFlag(cmd, &run)
	return cmd
}

func (a *app) mcp(ctx context.Context, run *bool) error {
	var downloads mcp.Downloads
	options := a.projectOptions()
	logDownload := options.Pulling
	options.Pulling = func(download models.Progress) {
		logDownload(download)
		downloads.Report(download)
	}
	p, err := project.Open(ctx, a.dir, options)
	if err != nil {
		return err
	}
	if _, isTyped := terminalOf(a.in); isTyped {
		a.log.note("Waiting for an MCP client on standard input; Ctrl+C ends this.")
	}
	err = mcp.NewServer(p, run, &downloads).Run(ctx, mcp.NewTransport(a.in, a.out))
	if ctx.Err() != nil {
		return nil //nolint:nilerr // a signal is how a client ends its server
	}
	return err
}
