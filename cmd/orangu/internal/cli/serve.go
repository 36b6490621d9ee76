package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/inference/bundled"
	"github.com/orangu/orangu/inference/llama"
	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/inference/server"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/connect"
)

type serveOptions struct {
	listen, embeddingModel string
	settings               server.Settings
}

func (a *app) serveCommand() *cobra.Command {
	var options serveOptions
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Offer the bundled engine as an OpenAI-compatible server",
		Long: `Offer the bundled engine as an OpenAI-compatible server.
Clients must send the key in ORANGU_API_KEY, which any address but loopback requires.
SIGTERM lets open requests finish.`,
		Example: `  orangu serve
  orangu serve --model ./reviewer.gguf --embedding-model ` + models.DefaultEmbedding + `
  ORANGU_API_KEY=... orangu serve --listen 0.0.0.0:8080 --context 32768 --slots 24`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.serve(cmd.Context(), options) },
	}
	flags := cmd.Flags()
	flags.StringVar(&options.listen, "listen", "127.0.0.1:8080", "listen on `ADDR`")
	flags.StringVar(&options.embeddingModel, "embedding-model", "",
		"offer `NAME` at /v1/embeddings; without --model, offer nothing else")
	addCountFlag(cmd, &options.settings.Context, "context", 256, 1<<24,
		fmt.Sprintf("`TOKENS` that all requests share (default %d, and more on a GPU)", server.DefaultContext))
	addCountFlag(cmd, &options.settings.Slots, "slots", 1, server.MaxSlots,
		fmt.Sprintf("answer `N` requests at once (default %d, and more on a GPU)", server.DefaultSlots))
	addCountFlag(cmd, &options.settings.Threads, "threads", 1, 512, "compute on `N` threads (default: the CPU quota)")
	return cmd
}

func (a *app) serve(ctx context.Context, options serveOptions) error {
	key := strings.TrimSpace(os.Getenv("ORANGU_API_KEY"))
	if key == "" && !server.IsLoopback(options.listen) {
		return fmt.Errorf("%s is not a loopback address with a port; "+
			"to listen beyond this machine, set ORANGU_API_KEY", options.listen)
	}
	if !llama.Built {
		return llama.ErrNotBuilt
	}
	p, err := a.open(ctx)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", options.listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// The server starts before the models load, so that a health check can tell a loading server from a dead one.
	web := server.New(key)
	served := make(chan error, 1)
	go func() { served <- web.Serve(ctx, listener) }()

	loaded, err := loadModels(ctx, p.Settings(), options)
	if err != nil {
		stop()
		return errors.Join(err, <-served)
	}
	defer loaded.Close()
	web.Offer(loaded)
	a.log.clearStatus()
	a.log.note("Running on " + loaded.Device())
	a.log.note("Listening on http://" + listener.Addr().String())
	return <-served
}

func loadModels(ctx context.Context, settings config.Settings, options serveOptions) (*server.Models, error) {
	configured, engine := connect.EngineSettings(settings), options.settings
	engine.Context = cmp.Or(engine.Context, configured.Context)
	engine.Slots = cmp.Or(engine.Slots, configured.Slots)
	engine.Threads = cmp.Or(engine.Threads, configured.Threads)
	engine.Device = configured.Device
	engine.Hardware = bundled.FindHardware(ctx, engine.Device)
	chat, err := settings.EngineModel()
	if err != nil {
		return nil, err
	}
	store := connect.Store(settings)
	if options.embeddingModel == "" {
		chat = cmp.Or(chat, models.DefaultChat)
	} else {
		engine.Embedding, err = store.Ensure(ctx, settings.StoreName(options.embeddingModel))
		if err != nil {
			return nil, err
		}
	}
	if chat != "" {
		engine.Chat, err = store.Ensure(ctx, settings.StoreName(chat))
		if err != nil {
			return nil, err
		}
	}
	loaded, err := server.Load(engine)
	if _, isNewer := errors.AsType[*llama.UnsupportedError](err); isNewer {
		return nil, fmt.Errorf("%w; serve it with llama.cpp's own llama-server", err)
	}
	return loaded, err
}
