package bundled

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"sync"

	"github.com/orangu/orangu/inference/server"
)

// Serve is the child's side. It returns when the parent has gone.
func Serve(settingsFrom io.Reader) error {
	const firstExtraFile = 3
	conn, err := net.FileConn(os.NewFile(firstExtraFile, "parent"))
	if err != nil {
		return errors.New("this command is orangu's own; to run a server, use `orangu serve`")
	}
	var settings server.Settings
	if err := json.NewDecoder(settingsFrom).Decode(&settings); err != nil {
		return err
	}
	models, err := server.Load(settings)
	if err != nil {
		return err
	}
	web := server.New("")
	web.Offer(models)
	parent := &soleConn{Conn: conn, closed: make(chan struct{})}
	if err := web.Serve(context.Background(), parent); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

// soleConn is a connection, and a listener that accepts nothing else.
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
