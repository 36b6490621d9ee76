package bundled

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/orangu/orangu/inference/server"
	"github.com/orangu/orangu/internal/safe"
)

const (
	maxComplaintBytes = 250
	// silentEnd is the message for a child that exited without giving a reason.
	silentEnd = "with no message, as when memory runs out; if that repeats, choose a smaller model or context_size"
	// childFolder is where a child runs. An empty entry in LD_LIBRARY_PATH means the current folder,
	// and that must not be the code under review when a driver is loaded.
	childFolder = "/"
)

// process is the parent's handle on one child.
type process struct {
	child *os.Process
	// conn speaks HTTP over socket, and closes it.
	conn   *http.ClientConn
	socket net.Conn
	// ended is closed once the child has exited and cause is set.
	ended chan struct{}
	cause error
}

// start runs this program again as the engine. It does not wait for the models to load: requests do.
func start(argument string, settings server.Settings) (*process, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(settings)
	if err != nil {
		return nil, err
	}
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	// The connection and the child each get a copy of their end.
	defer ours.Close()
	defer theirs.Close()

	var complaint bytes.Buffer
	cmd := exec.Command(program, argument)
	cmd.Env = append(os.Environ(), childVariable+"=1")
	cmd.Dir = childFolder
	cmd.ExtraFiles = []*os.File{theirs}
	cmd.Stdin = bytes.NewReader(encoded)
	cmd.Stderr = &complaint
	// With the child in its own process group, Ctrl-C at the terminal reaches only the parent.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}

	p := &process{child: cmd.Process, ended: make(chan struct{})}
	go func() {
		defer close(p.ended)
		_ = cmd.Wait() // ProcessState says how it ended
		firstLine, _, _ := strings.Cut(complaint.String(), "\n")
		p.cause = fmt.Errorf("the engine stopped, %v %s", cmd.ProcessState, cmp.Or(safe.Clip(firstLine, maxComplaintBytes), silentEnd))
	}()
	if err := p.connect(ours); err != nil {
		_ = p.child.Kill() // it may have ended already
		return nil, err
	}
	return p, nil
}

// connect speaks HTTP/2 over the socket, since that carries many requests at once on one connection.
func (p *process) connect(ours *os.File) error {
	socket, err := net.FileConn(ours)
	if err != nil {
		return err
	}
	transport := &http.Transport{
		Protocols:   new(http.Protocols),
		DialContext: func(context.Context, string, string) (net.Conn, error) { return socket, nil },
	}
	transport.Protocols.SetUnencryptedHTTP2(true)
	p.socket = socket
	p.conn, err = transport.NewClientConn(context.Background(), "http", "localhost:80")
	return err
}

// socketPair returns two connected sockets that no other child inherits. A child that inherited our end would keep the
// engine alive after this process exits.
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

func (p *process) isRunning() bool { return p.conn.Err() == nil }

func (p *process) roundTrip(request *http.Request) (*http.Response, error) {
	// Only an http.Transport calls GotConn, so call it here. Otherwise the client would mistake a request that timed out
	// for one that never reached a server.
	if trace := httptrace.ContextClientTrace(request.Context()); trace != nil && trace.GotConn != nil {
		trace.GotConn(httptrace.GotConnInfo{Conn: p.socket})
	}
	return p.conn.RoundTrip(request)
}

// stop waits up to grace for the child to exit, kills it otherwise, and returns how it ended.
func (p *process) stop(grace time.Duration) error {
	select {
	case <-p.ended:
	case <-time.After(grace):
		_ = p.child.Kill() // it may have ended just now
		<-p.ended
	}
	_ = p.conn.Close() // its other end has gone
	return p.cause
}
