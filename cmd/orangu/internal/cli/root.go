package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/inference/server"
	"github.com/orangu/orangu/review/config"
)

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "orangu",
		Short: "Code review that never mistakes an unfinished review for a pass",
		Example: `  orangu auto-review                       review this branch
  orangu auto-review --json > report.json  gate a merge on the exit code
  orangu                                   open the prompt, to ask, fix and build
  orangu -p "where is the retry logic?"    ask once, and print the answer`,
		Version:       programVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetIn(a.in)
	root.SetOut(a.out)
	root.SetVersionTemplate("orangu {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})

	flags := root.PersistentFlags()
	// At the prompt, a command starts from the session's folder.
	start := a.dir
	flags.FuncP("directory", "C", "run as if started in `DIR`", func(value string) error {
		a.dir = folderFrom(start, value)
		return nil
	})
	flags.StringVar(&a.options.ConfigFile, "config", a.options.ConfigFile,
		"read `FILE` in place of the user's orangu.conf")
	const endpointUsage = "the OpenAI-compatible server at `URL` (default: the bundled engine)"
	flags.Func("endpoint", endpointUsage, func(value string) error {
		a.options.Endpoint = &value
		return nil
	})
	flags.Func("model", "the model's `NAME` on the server or on Hugging Face, or a .gguf file", func(value string) error {
		a.options.Model = &value
		return nil
	})
	flags.Func("timeout", "give one request at most `DURATION`, such as 90s (default 10m)", func(value string) error {
		timeout, err := config.ParseTimeout(value)
		a.options.Timeout = &timeout
		return err
	})
	flags.Func("device", "run the bundled engine on `KIND`: auto, cpu or gpu (default auto)", func(value string) error {
		a.options.Device = server.Device(strings.ToLower(value))
		return nil
	})
	flags.BoolVar(&a.options.Offline, "offline", a.options.Offline, "never download a model or an analyser")
	_ = root.MarkPersistentFlagDirname("directory") // the flag exists

	a.addPrompt(root)
	for _, row := range commands() {
		root.AddCommand(row.make(a))
	}
	return root
}

// folderFrom returns the folder that a process would be in after starting in start ("" for the current folder) and
// changing to dir. It avoids filepath.Join, which resolves "link/.." textually, whereas the system follows the link.
func folderFrom(start, dir string) string {
	if !filepath.IsAbs(dir) {
		if start == "" {
			start, _ = os.Getwd() // if the current folder is gone, opening the project reports it
		}
		dir = cmp.Or(start, ".") + string(filepath.Separator) + dir
	}
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return dir // opening the project reports what is wrong with dir
	}
	return resolved
}
