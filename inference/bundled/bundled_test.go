package bundled

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/inference/server"
)

const (
	standInArgument = "stand-in"
	mainRan         = "main ran"
)

// TestMain is this program's main. It knows nothing of the engine's child, which init must catch before it.
func TestMain(m *testing.M) {
	switch {
	case filepath.Base(os.Args[0]) == "llama-server":
		serveAsLlamaServer(os.Args[1:])
	case startedAs(standInArgument):
		os.Exit(runChild(serveStandIn))
	case len(os.Args) == 2 && !strings.HasPrefix(os.Args[1], "-"):
		fmt.Print(mainRan)
	default:
		m.Run()
	}
}

// serveStandIn takes the place of the models, in a child that is real in every other way.
func serveStandIn(settings server.Settings, parent net.Listener) error {
	routes := http.NewServeMux()
	routes.HandleFunc("/pid", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, os.Getpid()) })
	routes.HandleFunc("/slots", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, settings.Slots) })
	routes.HandleFunc("/crash/", func(http.ResponseWriter, *http.Request) {
		fmt.Fprintln(os.Stderr, "out of bounds\nand a long trace")
		os.Exit(7)
	})
	routes.HandleFunc("/silent/", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	routes.HandleFunc("/endless", func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	web := &http.Server{Handler: routes, Protocols: new(http.Protocols)}
	web.Protocols.SetUnencryptedHTTP2(true)
	return web.Serve(parent)
}

func standIn(t *testing.T) *Transport {
	t.Helper()
	transport := &Transport{Settings: server.Settings{Slots: 5}, argument: standInArgument}
	t.Cleanup(transport.Close)
	return transport
}

func get(t *testing.T, transport *Transport, route string) (status int, body string) {
	t.Helper()
	response, err := (&http.Client{Transport: transport}).Get(Endpoint + route)
	if err != nil {
		t.Errorf("%s: %v", route, err)
		return 0, ""
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Errorf("%s: %v", route, err)
	}
	return response.StatusCode, string(text)
}

func childID(t *testing.T, transport *Transport) int {
	t.Helper()
	_, body := get(t, transport, "/pid")
	id, err := strconv.Atoi(body)
	if err != nil {
		t.Errorf("no child answered: %s", body)
	}
	return id
}

func wantServerError(t *testing.T, transport *Transport, route, reason string) {
	t.Helper()
	status, body := get(t, transport, route)
	if status != http.StatusInternalServerError || !strings.Contains(body, reason) {
		t.Errorf("%s gives %d %s, want a server's error with %q", route, status, body, reason)
	}
}

func TestRequestsShareOneChildThatHasTheSettings(t *testing.T) {
	transport := standIn(t)
	var requests sync.WaitGroup
	for range 8 {
		requests.Go(func() {
			if _, slots := get(t, transport, "/slots"); slots != "5" {
				t.Errorf("the child has %s slots", slots)
			}
		})
	}
	requests.Wait()
	if transport.starts != 1 {
		t.Errorf("%d children were started", transport.starts)
	}
}

func TestACrashCostsOneRequestAndTheNextStartsAnotherChild(t *testing.T) {
	transport := standIn(t)
	var warnings []string
	transport.Warn = func(message string) { warnings = append(warnings, message) }
	first := childID(t, transport)
	wantServerError(t, transport, "/crash/", `the engine stopped, exit status 7 out of bounds"`)
	if childID(t, transport) == first {
		t.Error("the child that crashed still answers")
	}
	if len(warnings) != 1 || warnings[0] != "restart 1 of 3, as the engine stopped, exit status 7 out of bounds" {
		t.Errorf("the restart was told as %q", warnings)
	}
}

func TestAnEngineThatKeepsCrashingIsGivenUp(t *testing.T) {
	transport := standIn(t)
	for range maxStarts {
		childID(t, transport)
		wantServerError(t, transport, "/crash/", "out of bounds")
	}
	wantServerError(t, transport, "/pid", "out of bounds")
}

// A team may let an outage through its gate, and the code under review can bring about either of these.
func TestNeitherACrashNorASlowReplyLooksLikeAnOutage(t *testing.T) {
	for _, test := range []struct {
		route   string
		timeout time.Duration
		want    inference.Fault
	}{
		{route: "/crash", want: inference.FaultServer},
		{route: "/silent", timeout: 20 * time.Millisecond, want: inference.FaultTimeout},
	} {
		client, err := inference.NewClient(inference.Options{
			Endpoint: Endpoint + test.route, Transport: standIn(t), Timeout: test.timeout, Backoff: time.Millisecond,
		})
		if err != nil {
			t.Fatal(err)
		}
		_, err = client.Complete(t.Context(), inference.Request{})
		failure, ok := errors.AsType[*inference.Error](err)
		if !ok || failure.Fault != test.want {
			t.Errorf("%s gives %#v, want fault %d", test.route, err, test.want)
		}
	}
}

func TestCloseEndsTheChildAndItsOpenRequests(t *testing.T) {
	transport := standIn(t)
	child := childID(t, transport)
	open, err := (&http.Client{Transport: transport}).Get(Endpoint + "/endless")
	if err != nil {
		t.Fatal(err)
	}
	defer open.Body.Close()

	transport.Close()
	if _, err := io.ReadAll(open.Body); err == nil {
		t.Error("a reply that was cut off reads as whole")
	}
	// Signal 0 only asks whether the process exists.
	if err := syscall.Kill(child, 0); !errors.Is(err, syscall.ESRCH) {
		t.Errorf("the child is still there: %v", err)
	}
	wantServerError(t, transport, "/pid", "closed")
}

func TestNothingStartsAfterClose(t *testing.T) {
	transport := standIn(t)
	transport.Close()
	wantServerError(t, transport, "/pid", "closed")
}

func TestTheChildEndsByItselfWhenItsParentHasGone(t *testing.T) {
	transport := standIn(t)
	childID(t, transport)
	child, _ := transport.engine.(*process)
	// This is all that the child sees of its parent's death.
	if err := child.conn.Close(); err != nil {
		t.Fatal(err)
	}
	<-child.ended
	if cause := child.cause.Error(); !strings.Contains(cause, "exit status 0") {
		t.Error(cause)
	}
}

func TestInitServesTheEngineWithNoHelpFromMain(t *testing.T) {
	settings := server.Settings{Chat: models.Model{Path: t.TempDir() + "/missing.gguf"}}
	_, refusal := server.Load(settings)
	if refusal == nil {
		t.Fatal("a missing model was loaded")
	}
	transport := &Transport{Settings: settings}
	defer transport.Close()
	wantServerError(t, transport, "/health", "exit status 2 "+refusal.Error()[:40])
}

func TestMainRunsUnlessATransportStartedTheProgram(t *testing.T) {
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct{ argument, variable, want string }{
		{argument: engineArgument, want: mainRan},
		{argument: "review", variable: "1", want: mainRan},
		{argument: engineArgument, variable: "1", want: "no parent is connected"},
	} {
		cmd := exec.Command(program, test.argument)
		cmd.Env = append(os.Environ(), childVariable+"="+test.variable)
		output, _ := cmd.CombinedOutput() // the output tells which way it went
		if !strings.Contains(string(output), test.want) {
			t.Errorf("%+v gives %q", test, output)
		}
	}
}
