package store

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"time"

	"github.com/orangu/orangu/internal/atomicfile"
)

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9._-]+`)

// Transcript saves each request and reply as a pair of numbered files.
type Transcript struct {
	dir, run string

	mu      sync.Mutex
	count   int
	failure error
}

// NewTranscript makes the folder. Names start with the time, so that a later
// run adds to the folder and replaces nothing.
func NewTranscript(dir string) (*Transcript, error) {
	run := fmt.Sprintf("%s-%d", time.Now().UTC().Format("20060102T150405"), os.Getpid())
	return &Transcript{dir: dir, run: run}, os.MkdirAll(dir, dirMode)
}

// Record saves one exchange. A failure is kept for Close.
func (t *Transcript) Record(label string, request, reply []byte) {
	// File names have a length limit. Keep the end of the label, which says more than the folders at its start.
	const labelBytes = 120
	label = unsafeInName.ReplaceAllString(label, "_")
	if len(label) > labelBytes {
		label = label[len(label)-labelBytes:]
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.count++
	stem := filepath.Join(t.dir, fmt.Sprintf("%s-%05d-%s", t.run, t.count, label))
	requestErr := atomicfile.Write(stem+".request.json", request)
	replyErr := atomicfile.Write(stem+".reply.json", reply)
	t.failure = cmp.Or(t.failure, requestErr, replyErr)
}

// Close reports the first exchange that could not be saved.
func (t *Transcript) Close() error { return t.failure }
