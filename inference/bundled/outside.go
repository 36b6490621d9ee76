package bundled

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	netstat "github.com/shirou/gopsutil/v4/net"

	"github.com/orangu/orangu/inference/llama"
	"github.com/orangu/orangu/inference/server"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/internal/shell"
)

const (
	// outsideContext leaves a model that thinks room for that.
	outsideContext = 16384
	// outsideLifetime is only there because every command has a limit.
	outsideLifetime = 30 * 24 * time.Hour
	loadingLimit    = 15 * time.Minute
	loadingPause    = 100 * time.Millisecond
	keptLogBytes    = 4000
)

// Outside is an installed llama-server, with the model that it is to run.
type Outside struct {
	// Device says in words where the model runs.
	Device string

	program string
	// arguments say what to load, and how.
	arguments []string
	// keys are kept from its environment.
	keys []string
}

// NewOutside finds a llama-server for a model that the engine has refused, or says how to get one.
func NewOutside(
	ctx context.Context, name string, refused *llama.UnsupportedError, model llama.Description,
	settings server.Settings, keys []string,
) (*Outside, error) {
	program, err := exec.LookPath("llama-server")
	if err != nil {
		return nil, fmt.Errorf("%w. Install llama.cpp, as with `brew install llama.cpp` or `conda install -c conda-forge llama.cpp`, "+
			"and orangu runs the model on its llama-server. Or run it on any server, and name that with --endpoint", refused)
	}
	contextSize := min(cmp.Or(settings.Context, outsideContext), cmp.Or(model.TrainedContext, outsideContext))
	o := &Outside{program: program, keys: keys, arguments: []string{
		"--model", refused.Path, "--alias", name, "--ctx-size", strconv.Itoa(contextSize), "--parallel", "1",
		"--threads", strconv.Itoa(cmp.Or(settings.Threads, server.Threads())), "--jinja",
	}}
	if model.Embedding {
		size := strconv.Itoa(min(contextSize, 2048))
		o.arguments = append(o.arguments, "--embeddings", "--batch-size", size, "--ubatch-size", size)
	}
	if err := o.chooseDevice(ctx, settings.Device); err != nil {
		return nil, err
	}
	return o, nil
}

// chooseDevice asks for the GPUs first, since llama-server takes the CPU, with only a line in its log, where it has none.
func (o *Outside) chooseDevice(ctx context.Context, wanted server.Device) error {
	o.Device = "CPU, through llama-server"
	if wanted == server.CPU {
		o.arguments = append(o.arguments, "--device", "none")
		return nil
	}
	gpus, err := o.listGPUs(ctx)
	switch {
	case wanted == server.GPU && len(gpus) == 0:
		return fmt.Errorf("%s finds no GPU; install a build of it for yours, or pass --device cpu", o.program)
	case wanted == server.GPU:
		o.arguments = append(o.arguments, "--n-gpu-layers", "999")
		o.Device = strings.Join(gpus, ", ") + ", through llama-server"
	case err != nil:
		o.Device = "an unknown device, through llama-server"
	case len(gpus) > 0:
		// It leaves to the CPU what does not fit.
		o.Device = strings.Join(gpus, ", ") + " or CPU, through llama-server"
	}
	return nil
}

// listedGPU matches a line such as "  CUDA0: NVIDIA A10 (22731 MiB, 22502 MiB free)". A BLAS library is listed with 0 MiB.
var listedGPU = regexp.MustCompile(`(?m)^\s+\S+: (.*) \([1-9]\d* MiB`)

// listGPUs gives the names of the GPUs that llama-server finds.
func (o *Outside) listGPUs(ctx context.Context) (names []string, err error) {
	var listing strings.Builder
	command := shell.Command{Dir: childFolder, Args: []string{o.program, "--list-devices"}, Limit: hardwareTimeout, Keys: o.keys}
	if err := command.Run(ctx, &listing); err != nil {
		return nil, err
	}
	for _, found := range listedGPU.FindAllStringSubmatch(listing.String(), -1) {
		names = append(names, found[1])
	}
	return names, nil
}

// outsideProcess is one run of llama-server, on a port of loopback. Its key keeps the machine's other users out.
type outsideProcess struct {
	address, key string
	transport    *http.Transport
	kill         context.CancelFunc
	// ended is closed once it has gone and cause is set.
	ended chan struct{}
	cause error
}

// start waits until the model is loaded. The server ends with this process, even if that is killed.
func (o *Outside) start(ctx context.Context) (engine, error) {
	address, err := freeAddress(ctx)
	if err != nil {
		return nil, err
	}
	// Arguments are public, so the key is in a file, which it reads at its start.
	folder, err := os.MkdirTemp("", "orangu-llama-server-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	p := &outsideProcess{address: address, key: rand.Text(), transport: &http.Transport{}, ended: make(chan struct{})}
	keyFile := filepath.Join(folder, "key")
	if err := os.WriteFile(keyFile, []byte(p.key+"\n"), 0o600); err != nil {
		return nil, err
	}
	host, port, _ := net.SplitHostPort(address) // a listener's own
	arguments := append([]string{o.program, "--host", host, "--port", port, "--api-key-file", keyFile}, o.arguments...)
	var running context.Context
	running, p.kill = context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer close(p.ended)
		log := shell.Excerpt{Limit: keptLogBytes}
		err := shell.Command{Dir: childFolder, Args: arguments, Limit: outsideLifetime, Keys: o.keys}.Run(running, &log)
		p.cause = fmt.Errorf("%s stopped, %w %s", o.program, cmp.Or(err, errExited), complaintIn(log.String()))
	}()
	if err := p.awaitLoading(ctx); err != nil {
		_ = p.stop(0) // err says why
		return nil, err
	}
	return p, nil
}

var errExited = errors.New("exit status 0")

func freeAddress(ctx context.Context) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// complaintIn gives a log's first line about an error, and what to do.
func complaintIn(log string) string {
	for line := range strings.Lines(log) {
		if strings.Contains(line, "error") {
			return safe.Clip(strings.TrimSpace(line), maxComplaintBytes) + "; a newer llama.cpp may fix that"
		}
	}
	return silentEnd
}

func (p *outsideProcess) awaitLoading(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, loadingLimit,
		fmt.Errorf("llama-server has not loaded the model in %v; choose a smaller one, or check its driver", loadingLimit))
	defer cancel()
	for !p.isHealthy(ctx) {
		select {
		case <-p.ended:
			return p.cause
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(loadingPause):
		}
	}
	if isAnotherUsers(ctx, p.address) {
		return fmt.Errorf("another user's program has taken %s from llama-server; run this again", p.address)
	}
	return nil
}

func (p *outsideProcess) isHealthy(ctx context.Context) bool {
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, Endpoint+"/health", nil) // a constant address
	response, err := p.roundTrip(request)
	if err != nil {
		return false
	}
	_ = response.Body.Close() // only its status counts
	return response.StatusCode == http.StatusOK && p.isRunning()
}

// isAnotherUsers reports who has won the race for a port, between our choosing it and llama-server's start. Such a
// program would get the code, and give the verdict. Linux tells this; macOS shows no other user's sockets.
func isAnotherUsers(ctx context.Context, address string) bool {
	if runtime.GOOS != "linux" {
		return false
	}
	sockets, _ := netstat.ConnectionsWithContext(ctx, "tcp4") // where that fails, nothing can be told
	return slices.ContainsFunc(sockets, func(socket netstat.ConnectionStat) bool {
		isListener := socket.Status == "LISTEN" && strings.HasSuffix(address, fmt.Sprint(":", socket.Laddr.Port))
		return isListener && !slices.Contains(socket.Uids, int32(os.Getuid()))
	})
}

func (p *outsideProcess) roundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.URL.Host, request.Host = p.address, p.address
	request.Header.Set("Authorization", "Bearer "+p.key)
	return p.transport.RoundTrip(request)
}

func (p *outsideProcess) isRunning() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

func (p *outsideProcess) stop(grace time.Duration) error {
	select {
	case <-p.ended:
	case <-time.After(grace):
	}
	p.kill()
	<-p.ended
	p.transport.CloseIdleConnections()
	return p.cause
}
