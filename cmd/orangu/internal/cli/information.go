package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/export/tty"
	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/connect"
)

// information is the JSON form of schemas/information.schema.json.
type information struct {
	SchemaVersion int                    `json:"schema_version"`
	Server        string                 `json:"server"`
	Endpoint      string                 `json:"endpoint"`
	Model         string                 `json:"model"`
	Device        string                 `json:"device,omitempty"`
	ContextSize   int                    `json:"context_size,omitempty"`
	Slots         int                    `json:"slots,omitempty"`
	Capabilities  []inference.Capability `json:"capabilities"`
}

func (a *app) informationCommand() *cobra.Command {
	var as export.Format
	cmd := &cobra.Command{
		Use:   "information",
		Short: "Show what the active server can do",
		Long: `Try each route of the server that reviews go to. A hosted service is asked to run
its model only if it has no other route. The exit code is 2 if no OpenAI route answers.`,
		Example: "  orangu information --endpoint http://127.0.0.1:8080",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.information(cmd.Context(), as) },
	}
	addFormatFlags(cmd, &as, textOrJSON...)
	return cmd
}

func (a *app) information(ctx context.Context, as export.Format) error {
	a.options.Offline = true // a question about the engine must not start a download
	p, err := a.open(ctx)
	if err != nil {
		return err
	}
	model, err := connect.ForRole(p.Settings(), config.RoleReview)
	if err != nil {
		return err
	}
	defer model.Close()
	profile, discoverErr := model.Discover(ctx)
	// A remote server's routes are still worth probing if discovery fails. The bundled engine without its model has none.
	if discoverErr != nil && model.Server.Endpoint == "" {
		return discoverErr
	}
	info := information{
		SchemaVersion: 1, Server: cmp.Or(model.Server.Name, model.Endpoint()), Endpoint: model.Endpoint(),
		Model: profile.Model, ContextSize: profile.ContextSize, Slots: profile.Slots, Capabilities: model.Survey(ctx),
		Device: profile.Device,
	}
	if as == export.FormatJSON {
		err = export.JSON(a.out, info)
	} else {
		err = info.write(a.out)
	}
	if info.lacksModel() {
		a.log.warn(fmt.Sprintf("the server does not list the model %q", info.Model))
	}
	usable := func(c inference.Capability) bool { return c.API == "OpenAI" && c.Status == inference.Available }
	if err != nil || slices.ContainsFunc(info.Capabilities, usable) {
		return err
	}
	if discoverErr != nil {
		return discoverErr
	}
	return fmt.Errorf("no OpenAI route of %s answered; check --endpoint and the API key", model.Endpoint())
}

// lacksModel reports whether the server listed its models without the configured model. The list is the first capability.
func (info information) lacksModel() bool {
	listing := info.Capabilities[0]
	if listing.Status != inference.Available || info.Model == "" {
		return false
	}
	return !slices.Contains(strings.Split(listing.Details, ", "), info.Model)
}

var availabilityMarks = map[inference.Availability]string{
	inference.Available:   "●",
	inference.Unavailable: "✗",
	inference.Untested:    "?",
}

func (info information) write(w io.Writer) error {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	model := cmp.Or(info.Model, "not chosen; name one with --model")
	fmt.Fprintf(table, "Server\t%s\nModel\t%s\n", safe.Flat(info.Server), safe.Flat(model))
	if info.Device != "" {
		fmt.Fprintf(table, "Device\t%s\n", safe.Flat(info.Device))
	}
	if info.ContextSize > 0 {
		fmt.Fprintf(table, "Context\t%d tokens a request, %d at once\n", info.ContextSize, info.Slots)
	}
	fmt.Fprint(table, "\nSTATUS\tAPI\tENDPOINT\tDETAILS\n")
	for _, capability := range info.Capabilities {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n",
			availabilityMarks[capability.Status], capability.API, capability.Route, safe.Flat(capability.Details))
	}
	_ = table.Flush() // into memory
	// Styles go in after the layout, which would count their bytes as width.
	colour := colourOf(w)
	painter := strings.NewReplacer("\n●", "\n"+colour.Paint(tty.Green, "●"), "\n✗", "\n"+colour.Paint(tty.Red, "✗"))
	_, err := painter.WriteString(w, text.String())
	return err
}
