package sandbox

import (
	"io"
	"sync"
)

// startLength is how many bytes from the start of the output are kept, to explain why a sandbox did not start.
const startLength = 512

// output passes on what a job prints, until the limit is reached or a writer fails. Either stops the job.
type output struct {
	stop func()

	mutex      sync.Mutex
	room       int64
	overflowed bool
	err        error
	start      []byte
}

// stream is a job's standard output or standard error. Wrapping the writer also stops the job from getting direct
// access to a terminal or a file, since os/exec gives a process a pipe for any writer but an *os.File.
type stream struct {
	*output
	writer io.Writer
}

func (o *output) to(writer io.Writer) *stream {
	if writer == nil {
		writer = io.Discard
	}
	return &stream{output: o, writer: writer}
}

// Write never fails, so that the pipe is drained until the job is gone.
func (s *stream) Write(data []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.start = append(s.start, data[:min(len(data), startLength-len(s.start))]...)
	kept := data[:min(int64(len(data)), s.room)]
	s.room -= int64(len(kept))
	if len(kept) < len(data) {
		s.overflowed = true
	}
	if len(kept) > 0 && s.err == nil {
		_, s.err = s.writer.Write(kept)
	}
	if s.overflowed || s.err != nil {
		s.stop()
	}
	return len(data), nil
}
