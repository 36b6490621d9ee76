package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/orangu/orangu/review/change"
)

// sampleBytes is how much is kept of a file over the limit, to tell text from binary.
const sampleBytes = 64 << 10

// Reader reads the content of files, using one long-lived git process. It is safe for concurrent use.
type Reader struct {
	tree *os.Root

	// mu guards the process, which starts at the first query and answers one at a time.
	mu      sync.Mutex
	start   func() *exec.Cmd
	process *exec.Cmd
	queries io.WriteCloser
	answers *bufio.Reader
}

// NewReader opens the repository for reading until ctx ends or Close is called.
func (r *Repo) NewReader(ctx context.Context) (*Reader, error) {
	tree, err := os.OpenRoot(r.Root)
	if err != nil {
		return nil, err
	}
	start := func() *exec.Cmd {
		return r.command(ctx, invocation{args: []string{"cat-file", "--batch"}})
	}
	return &Reader{tree: tree, start: start}, nil
}

// Close ends the git process.
func (r *Reader) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stop()
	return r.tree.Close()
}

// Load returns both sides of an entry.
func (r *Reader) Load(entry change.Entry) (before, after change.Content, err error) {
	return load(entry, r.Read)
}

func load(entry change.Entry, read func(change.Side) (change.Content, error)) (before, after change.Content, err error) {
	after, err = read(entry.New)
	if err != nil {
		return before, after, err
	}
	before, err = read(entry.Old)
	return before, after, err
}

// Read returns one side's content. For a symbolic link that is the target's path, never the target's content.
func (r *Reader) Read(side change.Side) (change.Content, error) {
	switch {
	case isOnlyOnDisk(side):
		return r.file(side.Path)
	case !side.Exists() || side.Kind == change.Submodule:
		return change.Content{}, nil
	default:
		return r.blob(side.ID)
	}
}

// isOnlyOnDisk reports whether a side has content that git has not stored.
func isOnlyOnDisk(side change.Side) bool {
	return side.Exists() && side.Kind != change.Submodule && side.ID == ""
}

// file reads from the working tree.
func (r *Reader) file(path string) (change.Content, error) {
	content, size, err := r.open(path)
	if err != nil {
		return change.Content{}, err
	}
	defer content.Close()
	return readUpToLimit(content, size)
}

// open opens a file of the working tree, or the text of a link.
func (r *Reader) open(path string) (content io.ReadCloser, size int64, err error) {
	info, err := r.tree.Lstat(path)
	if err != nil {
		return nil, 0, err
	}
	if info.Mode()&os.ModeSymlink != 0 {
		target, err := r.tree.Readlink(path)
		return io.NopCloser(strings.NewReader(target)), int64(len(target)), err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, errors.New("it is not a regular file")
	}
	file, err := r.tree.Open(path)
	if err != nil {
		return nil, 0, err
	}
	return file, info.Size(), nil
}

func readUpToLimit(source io.Reader, size int64) (change.Content, error) {
	content := change.Content{Oversize: size > change.MaxFileBytes}
	if content.Oversize {
		size = sampleBytes
	}
	content.Data = make([]byte, size)
	_, err := io.ReadFull(source, content.Data)
	return content, err
}

func (r *Reader) blob(id string) (change.Content, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	content, err := r.query(id)
	// The rest of git's reply is unread, and restarting the process is cheaper than skipping it.
	if err != nil || content.Oversize {
		r.stop()
	}
	if err != nil {
		return content, unavailable(id, err)
	}
	return content, nil
}

func unavailable(id string, err error) error {
	return fmt.Errorf("git cannot read object %s (%w); `git fetch` or `git fsck` may tell why", id, err)
}

func (r *Reader) query(id string) (change.Content, error) {
	if err := r.ensureProcess(); err != nil {
		return change.Content{}, err
	}
	if _, err := fmt.Fprintln(r.queries, id); err != nil {
		return change.Content{}, err
	}
	size, err := readBlobHeader(r.answers)
	if err != nil {
		return change.Content{}, err
	}
	content, err := readUpToLimit(r.answers, size)
	if err != nil {
		return content, err
	}
	_, err = r.answers.Discard(1) // the line break after the content
	return content, err
}

// readBlobHeader reads what `git cat-file --batch` puts before a file's content.
func readBlobHeader(answers *bufio.Reader) (size int64, err error) {
	header, err := answers.ReadString('\n')
	if err != nil {
		return 0, err
	}
	size, ok := parseBlobSize(header)
	if !ok {
		return 0, errors.New("it is missing")
	}
	return size, nil
}

func (r *Reader) ensureProcess() error {
	if r.process != nil {
		return nil
	}
	process := r.start()
	queries, err := process.StdinPipe()
	if err != nil {
		return err
	}
	answers, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	r.process = process
	r.queries = queries
	r.answers = bufio.NewReader(answers)
	return nil
}

func (r *Reader) stop() {
	if r.process != nil {
		kill(r.process)
		r.process = nil
	}
}

// kill ends a process that only reads, and that may have ended already.
func kill(process *exec.Cmd) {
	_ = process.Process.Kill()
	_ = process.Wait()
}
