// Package bundled runs the engine in a child process, behind an HTTP transport.
//
// A native crash then costs only the requests in flight. The two processes
// share a socket pair, so there is no port to guard, and the child ends as
// soon as its parent does.
package bundled

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/orangu/orangu/inference/server"
	"github.com/orangu/orangu/internal/safe"
)

const (
	// Command is the hidden subcommand that must lead to Serve.
	Command = "engine"
	// Endpoint is the address to use with a Transport.
	Endpoint = "http://localhost"

	maxStarts = 4
)

// Transport starts the engine on the first request, and again after a crash.
type Transport struct {
	Settings server.Settings

	mu     sync.Mutex
	child  *child
	starts int
}

type child struct {
	process *os.Process
	conn    *http.ClientConn
	// ended is closed once cause is set.
	ended chan struct{}
	cause error
}

// RoundTrip reports a crash as a server's error. It must not look like an
// outage, since a change's own content may have brought it about.
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	child, err := t.running()
	if err == nil {
		var response *http.Response
		if response, err = child.conn.RoundTrip(request); err == nil || request.Context().Err() != nil {
			return response, err
		}
		err = child.stop(time.Second)
	}
	body, _ := json.Marshal(map[string]string{"error": err.Error()}) // a string always encodes
	return &http.Response{StatusCode: http.StatusInternalServerError, Header: http.Header{}, Body: io.NopCloser(bytes.NewReader(body))}, nil
}

func (t *Transport) running() (*child, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.child != nil {
		if t.child.conn.Err() == nil {
			return t.child, nil
		}
		if cause := t.child.stop(time.Second); t.starts >= maxStarts {
			return nil, cause
		}
	}
	t.starts++
	var err error
	t.child, err = start(t.Settings)
	return t.child, err
}

// Close ends the engine.
func (t *Transport) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.starts = maxStarts; t.child != nil {
		_ = t.child.stop(0)
	}
}

func start(settings server.Settings) (*child, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer ours.Close()
	defer theirs.Close()
	encoded, _ := json.Marshal(settings) // plain values
	var complaint bytes.Buffer
	cmd := exec.Command(program, Command)
	cmd.Stdin, cmd.Stderr, cmd.ExtraFiles = bytes.NewReader(encoded), &complaint, []*os.File{theirs}
	// In a group of its own, an interrupt at the terminal reaches only the parent.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	c := &child{process: cmd.Process, ended: make(chan struct{})}
	go func() {
		defer close(c.ended)
		status := cmd.Wait()
		said, _, _ := strings.Cut(strings.TrimPrefix(complaint.String(), "orangu: "), "\n")
		c.cause = fmt.Errorf("the engine stopped, %w %s", cmp.Or(status, io.EOF), safe.Clip(said, 250))
	}()
	dialer := &http.Transport{Protocols: new(http.Protocols), DialContext: func(context.Context, string, string) (net.Conn, error) { return net.FileConn(ours) }}
	dialer.Protocols.SetUnencryptedHTTP2(true)
	if c.conn, err = dialer.NewClientConn(context.Background(), "http", "localhost:80"); err != nil {
		_ = cmd.Process.Kill()
		return nil, err
	}
	return c, nil
}

func socketPair() (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	return os.NewFile(uintptr(ends[0]), "engine"), os.NewFile(uintptr(ends[1]), "parent"), nil
}

// stop gives the child some time to end by itself, and says how it ended.
func (c *child) stop(grace time.Duration) error {
	select {
	case <-c.ended:
	case <-time.After(grace):
		_ = c.process.Kill() // it may have ended just now
		<-c.ended
	}
	_ = c.conn.Close()
	return c.cause
}
