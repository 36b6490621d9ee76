package cli

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/orangu/orangu/cmd/orangu/internal/mcp"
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
	p, err := a.open(ctx)
	if err != nil {
		return err
	}
	if _, isTyped := terminalOf(a.in); isTyped {
		a.log.note("Waiting for an MCP client on standard input; Ctrl+C ends this.")
	}
	err = mcp.NewServer(p, run).Run(ctx, &sdk.StdioTransport{})
	if ctx.Err() != nil {
		return nil //nolint:nilerr // a signal is how a client ends its server
	}
	return err
}
