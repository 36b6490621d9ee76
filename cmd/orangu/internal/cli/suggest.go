package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/inference/bundled"
	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/inference/server"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/connect"
)

// suggested is the JSON form of schemas/suggestions.schema.json.
type suggested struct {
	SchemaVersion int                 `json:"schema_version"`
	Device        string              `json:"device"`
	FreeBytes     int64               `json:"free_bytes"`
	Models        []models.Suggestion `json:"models"`
}

func (a *app) suggestCommand() *cobra.Command {
	var as export.Format
	cmd := &cobra.Command{
		Use:   "suggest",
		Short: "List larger open models that fit this machine",
		Args:  cobra.NoArgs,
		RunE: a.withSettings(func(ctx context.Context, settings config.Settings, _ []string) error {
			return a.suggest(ctx, connect.EngineSettings(settings).Device, as)
		}),
	}
	addFormatFlags(cmd, &as, textOrJSON...)
	return cmd
}

func (a *app) suggest(ctx context.Context, wanted server.Device, as export.Format) error {
	result, err := a.suggestions(ctx, wanted)
	if err != nil {
		return err
	}
	if as == export.FormatJSON {
		return export.JSON(a.out, result)
	}
	return result.write(a.out)
}

func (a *app) suggestions(ctx context.Context, wanted server.Device) (suggested, error) {
	hardware := bundled.FindHardware(ctx, wanted)
	gpus := hardware.Usable(wanted)
	if wanted == server.GPU && len(gpus) == 0 {
		return suggested{}, hardware.WhyNone()
	}
	if hardware.Problem != "" {
		a.log.warn(hardware.Problem)
	}
	result := suggested{SchemaVersion: 1, Device: server.Names(gpus), FreeBytes: server.Room(gpus)}
	if len(gpus) == 0 {
		result.Device = "CPU"
		result.FreeBytes, _ = server.FreeMemory() // where that is unknown, nothing fits
	}
	result.Models = models.Suggest(result.FreeBytes, len(gpus) > 0)
	return result, nil
}

func (s suggested) write(w io.Writer) error {
	fmt.Fprintf(w, "%s, with %s free\n\n", safe.Line(s.Device), humanize.Bytes(uint64(s.FreeBytes)))
	if len(s.Models) == 0 {
		fmt.Fprintln(w, "No larger model fits. Keep the default one, or name a server with --endpoint.")
		return nil
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tSIZE\tACTIVE\tLICENCE\tAS A REVIEWER")
	for _, model := range s.Models {
		remark := cmp.Or(model.Measured, "not measured")
		if models.IsSmall(model.Parameters) {
			remark += "; only advises until you measure it"
		}
		if model.NeedsLlamaServer {
			remark += "; needs llama-server"
		}
		fmt.Fprintf(table, "%s\t%s\t%gB\t%s\t%s\n",
			model.Name, humanize.Bytes(uint64(model.Bytes)), model.ActiveBillions, model.Licence, remark)
	}
	fmt.Fprint(table, "\nTime goes with the active parameters, of which the default model has 2.5B. A larger one also writes out\n"+
		"its findings, which on a CPU takes minutes for each file. `orangu eval --mutate --model NAME` measures one on\n"+
		"your own code, and `orangu auto-review --model NAME` fetches it and reviews with it.\n"+
		"For a model that we have not measured, its page on Hugging Face is the authority on size and licence.\n")
	return table.Flush()
}
