package bundled

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"

	"github.com/orangu/orangu/inference/server"
)

const (
	// childVariable is set in the child's environment, and nowhere else.
	childVariable = "ORANGU_ENGINE_CHILD"
	// engineArgument is the child's only argument. It distinguishes the child from its parent in a process list.
	engineArgument = "engine"
	// hardwareArgument starts a child that only looks for GPUs.
	hardwareArgument = "hardware"
	// parentDescriptor is the inherited socket, the first file after standard error.
	parentDescriptor = 3
)

// In the child, init never returns, so the program's main does not run there.
func init() {
	if startedAs(engineArgument) {
		os.Exit(runChild(serveEngine))
	}
	if startedAs(hardwareArgument) {
		_ = json.NewEncoder(os.Stdout).Encode(server.FindHardware()) // the parent reports missing output
		os.Exit(0)
	}
}

// startedAs reports whether this package started the process, with the given argument. The argument alone is not
// enough, since the program may have a command of that name.
func startedAs(argument string) bool {
	return os.Getenv(childVariable) != "" && len(os.Args) == 2 && os.Args[1] == argument
}

// runChild serves the parent until the parent disconnects, and returns the exit status. The parent reports the first
// line of standard error as the reason why the engine stopped.
func runChild(serve func(server.Settings, net.Listener) error) int {
	err := serveParent(serve)
	if err != nil && !errors.Is(err, net.ErrClosed) {
		fmt.Fprintln(os.Stderr, err)
		return 2
	}
	return 0
}

func serveParent(serve func(server.Settings, net.Listener) error) error {
	conn, err := net.FileConn(os.NewFile(parentDescriptor, "parent"))
	if err != nil {
		return fmt.Errorf("%s is set, but no parent is connected; unset it (%w)", childVariable, err)
	}
	var settings server.Settings
	if err := json.NewDecoder(os.Stdin).Decode(&settings); err != nil {
		return fmt.Errorf("the engine's settings cannot be read: %w", err)
	}
	return serve(settings, &soleConn{Conn: conn, closed: make(chan struct{})})
}

func serveEngine(settings server.Settings, parent net.Listener) error {
	models, err := server.Load(settings)
	if err != nil {
		return err
	}
	web := server.New("")
	web.Offer(models)
	return web.Serve(context.Background(), parent)
}

// soleConn is a connection, and a listener that accepts nothing else. Once the connection closes, so does
// the listener, which ends the server.
type soleConn struct {
	net.Conn
	accepted bool
	closing  sync.Once
	closed   chan struct{}
}

func (c *soleConn) Accept() (net.Conn, error) {
	if !c.accepted {
		c.accepted = true
		return c, nil
	}
	<-c.closed
	return nil, net.ErrClosed
}

func (c *soleConn) Addr() net.Addr { return c.LocalAddr() }

func (c *soleConn) Close() error {
	c.closing.Do(func() { close(c.closed) })
	return c.Conn.Close()
}
