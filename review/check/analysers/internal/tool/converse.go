package tool

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

// Converse starts the tool's program as [Workspace.Run] does, and calls talk with a stream connected to its standard
// input and output. The program is stopped when talk returns. If the program ends first, the stream is closed.
func (w *Workspace) Converse(ctx context.Context, command Command, talk func(stream io.ReadWriteCloser) error) error {
	input, requests, err := os.Pipe()
	if err != nil {
		return err
	}
	answers, output := io.Pipe()
	ours := duplex{answers, requests}
	running, stop := context.WithCancel(ctx)
	defer stop()
	var stderr boundedBuffer
	ended := make(chan error, 1)
	go func() {
		defer output.Close()
		defer input.Close()
		process := w.program.process(w.Dir, command, &stderr)
		process.Input = input
		ended <- process.Run(running, output)
	}()
	err = talk(ours)
	stop()
	_ = ours.Close() // talk may have closed it already
	if end := <-ended; err != nil && end != nil && !errors.Is(end, context.Canceled) {
		return fmt.Errorf("%w: %w: %s", err, end, excerpt(stderr.data.String()))
	}
	return err
}

// duplex reads a program's output, and writes its input.
type duplex struct {
	io.ReadCloser
	io.WriteCloser
}

func (d duplex) Close() error { return errors.Join(d.ReadCloser.Close(), d.WriteCloser.Close()) }
