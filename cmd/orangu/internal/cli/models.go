package cli

import (
	"context"
	"errors"
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/inference/llama"
	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/connect"
)

func (a *app) modelsCommand() *cobra.Command {
	var as export.Format
	listModels := a.withSettings(func(_ context.Context, settings config.Settings, _ []string) error {
		return a.listModels(connect.Store(settings), as)
	})
	list := &cobra.Command{Use: "list", Short: "List the stored models", Args: cobra.NoArgs, RunE: listModels}
	addFormatFlags(list, &as, textOrJSON...)
	cmd := &cobra.Command{
		Use: "models", Short: "Manage the bundled engine's models", Args: cobra.NoArgs, RunE: listModels,
	}
	cmd.AddCommand(list, a.suggestCommand(), &cobra.Command{
		Use:   "pull [NAME...]",
		Short: "Store models from Hugging Face, a GGUF file or a folder of safetensors",
		Long:  "Store models, by default those for review and for search. HF_ENDPOINT and HF_TOKEN are honoured.",
		Example: `  orangu models pull
  orangu models pull HuggingFaceTB/SmolLM2-1.7B-Instruct:Q8_0
  orangu models pull ./reviewer.gguf`,
		RunE: a.withSettings(a.pullModels),
	}, &cobra.Command{
		Use: "remove NAME...", Short: "Delete stored models", Args: cobra.MinimumNArgs(1),
		RunE: a.withSettings(removeModels),
	})
	return cmd
}

// withSettings adapts work, which needs only the user's settings, into a Cobra RunE function.
func (a *app) withSettings(
	work func(ctx context.Context, settings config.Settings, names []string) error,
) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, names []string) error {
		p, err := a.open(cmd.Context())
		if err != nil {
			return err
		}
		return work(cmd.Context(), p.Settings(), names)
	}
}

func removeModels(ctx context.Context, settings config.Settings, names []string) error {
	for _, name := range names {
		if err := connect.Store(settings).Remove(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) pullModels(ctx context.Context, settings config.Settings, names []string) error {
	if !llama.Built {
		return llama.ErrNotBuilt
	}
	if len(names) == 0 {
		names = []string{models.DefaultChat, models.DefaultEmbedding}
	}
	for _, name := range names {
		model, err := connect.Store(settings).Pull(ctx, settings.StoreName(name))
		if err != nil {
			return err
		}
		a.log.clearStatus()
		fmt.Fprintf(a.out, "%s is ready (%s, %s)\n", safe.Line(model.Name), model.Kind, humanize.Bytes(uint64(model.Bytes)))
		// Check now that the engine supports the model, since the user may be about to go offline.
		_, err = llama.Describe(model.Path)
		if refused, isNewer := errors.AsType[*llama.UnsupportedError](err); isNewer {
			a.log.warn("it runs only with llama.cpp's llama-server on your PATH, since it needs " + refused.Needs)
		}
	}
	return nil
}

func (a *app) listModels(store *models.Store, as export.Format) error {
	list, err := store.List()
	if err != nil {
		a.log.warn(err.Error())
	}
	if as == export.FormatJSON {
		return export.JSON(a.out, struct {
			SchemaVersion int            `json:"schema_version"`
			Models        []models.Model `json:"models"`
		}{1, list})
	}
	if len(list) == 0 {
		a.log.note("No model is stored; `orangu models pull` fetches the default ones.")
		return nil
	}
	table := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tKIND\tSIZE\tADDED")
	for _, model := range list {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", safe.Flat(model.Name), safe.Flat(string(model.Kind)),
			humanize.Bytes(uint64(model.Bytes)), model.Added.Format(time.DateOnly))
	}
	return table.Flush()
}
