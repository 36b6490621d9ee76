package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/dustin/go-humanize"

	"github.com/orangu/orangu/ci"
	"github.com/orangu/orangu/inference/llama"
	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/connect"
)

// mentionStrongerModelAfter keeps the hint for a review that asked the model and was not interrupted.
func (a *app) mentionStrongerModelAfter(ctx context.Context, report *review.Report, settings config.Settings) {
	if report.Usage.Requests > 0 && ctx.Err() == nil {
		a.mentionStrongerModel(ctx, settings)
	}
}

// mentionStrongerModel tells a user of the default model, once, that this machine can run a much larger one.
// A pipeline is not told, since each of its runs is a first one.
func (a *app) mentionStrongerModel(ctx context.Context, settings config.Settings) {
	chosen, err := settings.ServerFor(config.RoleReview)
	usesDefault := err == nil && chosen.Endpoint == "" && chosen.Model == models.DefaultChat
	if !llama.Built || !usesDefault || ci.Runner() != "" {
		return
	}
	mark := store.Home(settings.Home).Data("told", "stronger-model")
	if _, err := os.Stat(mark); !errors.Is(err, fs.ErrNotExist) {
		return
	}
	machine, err := a.suggestions(ctx, connect.EngineSettings(settings).Device)
	if err != nil {
		return
	}
	stronger, fits := models.Strongest(machine.Models)
	// Memory that is busy now may be free next time. But looking for a GPU starts its driver, which is too slow to repeat.
	if !fits && !llama.HasBackEnd() {
		return
	}
	// Without the mark, it would be said after every review.
	if store.WritePrivate(mark, nil) != nil || !fits {
		return
	}
	a.log.note(fmt.Sprintf("This machine can run a much larger open model than the default one. "+
		"We have not measured it, and on a CPU it takes minutes for each file; `orangu models suggest` says more. "+
		"To fetch it (%s) and review with it, run:", humanize.Bytes(uint64(stronger.Bytes))))
	a.log.note("  orangu auto-review --model " + stronger.Name)
}
