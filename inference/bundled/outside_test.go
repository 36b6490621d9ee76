package bundled

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/inference/llama"
	"github.com/orangu/orangu/inference/server"
)

const unloadable, unlistable = "unloadable.gguf", "a driver that crashes"

// serveAsLlamaServer is for faults. The real program is run in cmd/orangu.
func serveAsLlamaServer(arguments []string) {
	valueOf := func(flag string) string { return arguments[slices.Index(arguments, flag)+1] }
	switch {
	case slices.Contains(arguments, "--list-devices") && os.Getenv("LISTED_GPU") == unlistable:
		os.Exit(1)
	case slices.Contains(arguments, "--list-devices"):
		fmt.Println("Available devices:\n  BLAS: OpenBLAS (0 MiB, 0 MiB free)\n" + os.Getenv("LISTED_GPU"))
		return
	case valueOf("--model") == unloadable:
		fmt.Println("loading\nerror loading model: unknown architecture\nexiting")
		os.Exit(1)
	}
	key, _ := os.ReadFile(valueOf("--api-key-file")) // with none, every request is refused
	routes := http.NewServeMux()
	routes.HandleFunc("/health", func(http.ResponseWriter, *http.Request) {})
	routes.HandleFunc("/crash/", func(http.ResponseWriter, *http.Request) { os.Exit(7) })
	routes.HandleFunc("/secret", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, os.Getenv("A_SECRET")) })
	routes.HandleFunc("/pid", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization")+"\n" == "Bearer "+string(key) && valueOf("--host") == "127.0.0.1" {
			fmt.Fprint(w, os.Getpid())
		}
	})
	fmt.Println(http.ListenAndServe(net.JoinHostPort(valueOf("--host"), valueOf("--port")), routes))
}

func installLlamaServer(t *testing.T) {
	t.Helper()
	folder := t.TempDir()
	program, err := os.Executable()
	if err := errors.Join(err, os.Symlink(program, filepath.Join(folder, "llama-server"))); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", folder+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func outsideFor(t *testing.T, path string, device server.Device) (*Transport, error) {
	t.Helper()
	refused := &llama.UnsupportedError{Path: path, Needs: "something new"}
	outside, err := NewOutside(t.Context(), "new", refused, llama.Description{}, server.Settings{Device: device}, []string{"hunter2hunter2"})
	transport := &Transport{Outside: outside}
	t.Cleanup(transport.Close)
	return transport, err
}

func TestLlamaServerRunsOnLoopbackWithAKeyAndEndsWithUs(t *testing.T) {
	installLlamaServer(t)
	t.Setenv("A_SECRET", "hunter2hunter2")
	transport, err := outsideFor(t, "new.gguf", server.Auto)
	if err != nil {
		t.Fatal(err)
	}
	child := childID(t, transport)
	if _, secret := get(t, transport, "/secret"); secret != "" {
		t.Error("it was given one of our keys")
	}
	transport.Close()
	if err := syscall.Kill(child, 0); !errors.Is(err, syscall.ESRCH) {
		t.Errorf("it is still there: %v", err)
	}
}

func TestTheDeviceOfLlamaServerIsNamed(t *testing.T) {
	installLlamaServer(t)
	const card = "  CUDA0: NVIDIA A10 (22731 MiB, 22502 MiB free)"
	for _, test := range []struct {
		listed string
		wanted server.Device
		says   string
	}{
		{"", server.Auto, "CPU"},
		{card, server.CPU, "CPU"},
		{card, server.GPU, "NVIDIA A10"},
		{card, server.Auto, "NVIDIA A10 or CPU"},
		{unlistable, server.Auto, "an unknown device"},
	} {
		t.Setenv("LISTED_GPU", test.listed)
		transport, err := outsideFor(t, "new.gguf", test.wanted)
		if err != nil {
			t.Fatal(err)
		}
		if got := transport.Outside.Device; got != test.says+", through llama-server" {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestALlamaServerThatDiesIsAFaultAndNoOutage(t *testing.T) {
	installLlamaServer(t)
	transport, _ := outsideFor(t, "new.gguf", server.Auto)
	client, err := inference.NewClient(inference.Options{Endpoint: Endpoint + "/crash", Transport: transport, Backoff: time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	_, err = client.Complete(t.Context(), inference.Request{})
	failure, ok := errors.AsType[*inference.Error](err)
	if !ok || failure.Fault != inference.FaultServer || !strings.Contains(err.Error(), "exit status 7") {
		t.Errorf("got %#v", err)
	}
}

func TestWhatKeepsLlamaServerFromRunningIsSaid(t *testing.T) {
	wantAdvice := func(err error, advice string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), advice) {
			t.Errorf("got %v, want %q", err, advice)
		}
	}
	installLlamaServer(t)
	transport, _ := outsideFor(t, unloadable, server.Auto)
	wantAdvice(transport.Start(t.Context()), "unknown architecture; a newer llama.cpp")
	_, err := outsideFor(t, "new.gguf", server.GPU)
	wantAdvice(err, "finds no GPU")
	t.Setenv("PATH", t.TempDir())
	_, err = outsideFor(t, "new.gguf", server.Auto)
	wantAdvice(err, "needs something new, which the bundled engine lacks. Install llama.cpp")
}
