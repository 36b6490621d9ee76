package toolbox

// This file downloads a package, checks it, and moves it into place.

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/orangu/orangu/internal/download"
	"github.com/orangu/orangu/review/check/analysers/toolbox/internal/archive"
	"github.com/orangu/orangu/review/check/analysers/toolbox/internal/registry"
)

// patience says how long a fetch may take.
type patience struct {
	client download.Client
	// total bounds the fetch, including any wait for another process. If it runs out, the next fetch resumes the download.
	total time.Duration
	// A fetch that fails after at least slowFailure is recorded, and is not retried until rest has passed.
	slowFailure, rest time.Duration
}

var (
	duringReview = patience{
		// Silence allows for a mirror that downloads an uncached file in full before it answers.
		client: download.Client{Connect: 5 * time.Second, Silence: 20 * time.Second, Pause: 300 * time.Millisecond, Impatient: true},
		total:  3 * time.Minute, slowFailure: 2 * time.Second, rest: 15 * time.Minute,
	}
	onRequest = patience{
		client: download.Client{Connect: 10 * time.Second, Silence: 2 * time.Minute, Impatient: true},
		total:  time.Hour, slowFailure: 2 * time.Second,
	}
)

// The suffixes of the files that lie beside a package's folder in the partial area.
const (
	lockSuffix    = ".lock"
	failureSuffix = ".failed"
)

var errTooSlow = errors.New("the download is too slow to wait for, and resumes the next time")

func (b Box) fetch(ctx context.Context, p Package, limits patience) error {
	pinned := p.Archives[b.platform()]
	mirror, err := registry.Settings{WorkTree: b.WorkTree}.MirrorOf(pinned.Project, pinned.File)
	if err != nil {
		return err
	}
	limited, cancel := context.WithTimeoutCause(ctx, limits.total, errTooSlow)
	defer cancel()
	work := b.folder(partialArea, p)
	waiting := func() { b.report(Progress{Step: "Waiting for another pull of " + p.String()}) }
	lock, err := download.Lock(limited, work+lockSuffix, waiting)
	if err != nil {
		return whyEnded(limited, err)
	}
	defer lock.Close()
	if b.Has(p) {
		return nil
	}

	last := failureNote{path: work + failureSuffix, host: mirror.Host()}
	if err := last.within(limits.rest); err != nil {
		return err
	}
	began := time.Now()
	err = whyEnded(limited, b.install(limited, p, mirror, limits.client))
	// Keep the partial download after an interrupt or a timeout, since it can be resumed. After any other failure it
	// may be corrupt.
	if limited.Err() == nil {
		_ = os.RemoveAll(work) // Prune clears what is left
	}
	if err != nil && ctx.Err() == nil && time.Since(began) >= limits.slowFailure {
		last.write(err)
	} else {
		last.clear()
	}
	return err
}

// whyEnded replaces an error with the context's cause if the context has ended.
func whyEnded(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// install downloads and unpacks a package, and moves it into place atomically. It needs no fsync, since each use
// verifies the files.
func (b Box) install(ctx context.Context, p Package, mirror registry.Mirror, client download.Client) error {
	pinned := p.Archives[b.platform()]
	work, ready := b.folder(partialArea, p), b.folder(readyArea, p)
	file, unpacked := filepath.Join(work, pinned.File), filepath.Join(work, "unpacked")
	if err := b.download(ctx, p, mirror, client, file); err != nil {
		return withAdvice(err, p.Registry, mirror)
	}
	if err := os.RemoveAll(unpacked); err != nil {
		return err
	}
	if err := archive.Unpack(file, unpacked, p.Program); err != nil {
		return err
	}
	if err := verifyContent(unpacked, pinned); err != nil {
		return err
	}
	// Any existing copy failed verification, so nothing is using it.
	if err := errors.Join(os.RemoveAll(ready), os.MkdirAll(filepath.Dir(ready), 0o755)); err != nil {
		return err
	}
	return os.Rename(unpacked, ready)
}

// download leaves the package's archive at target, and checks it.
func (b Box) download(ctx context.Context, p Package, mirror registry.Mirror, client download.Client, target string) error {
	pinned := p.Archives[b.platform()]
	progress := &meter{box: b, Progress: Progress{Step: "Downloading " + p.String(), Total: pinned.Bytes}}
	b.report(progress.Progress) // the first byte may be some seconds away
	address, err := mirror.Locate(ctx, client, pinned.Project, pinned.File)
	if err != nil {
		return err
	}
	sum := sha256.New()
	if err := mirror.Authorize(client).File(ctx, address, target, pinned.Bytes, io.MultiWriter(sum, progress)); err != nil {
		return err
	}
	if got := hex.EncodeToString(sum.Sum(nil)); got != pinned.SHA256 {
		return fmt.Errorf("%s from %s does not match its pinned checksum, and was removed (it has SHA-256 %s, not %s)",
			pinned.File, mirror.Host(), got, pinned.SHA256)
	}
	return nil
}

// withAdvice adds what the user can do about a failed download.
func withAdvice(err error, from Registry, mirror registry.Mirror) error {
	_, isOfTheDisk := errors.AsType[*fs.PathError](err)
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	status, hasStatus := errors.AsType[*download.StatusError](err)
	isDenied := hasStatus && (status.Code == http.StatusUnauthorized || status.Code == http.StatusForbidden)
	switch {
	case isOfTheDisk:
		return fmt.Errorf("%w; free some space or move ORANGU_HOME", err)
	case isUntrusted:
		return fmt.Errorf("%w; add the server's certificate authority to the system's, or on Linux name it in SSL_CERT_FILE", err)
	case mirror.Setting == "":
		variable := map[Registry]string{PyPI: "PIP_INDEX_URL", NPM: "npm_config_registry"}[from]
		return fmt.Errorf("%w; check the network and HTTPS_PROXY, or name a mirror in %s", err, variable)
	case isDenied:
		return fmt.Errorf("%w; check the credentials for the mirror in %s", err, mirror.Setting)
	}
	return fmt.Errorf("%w; check the mirror in %s", err, mirror.Setting)
}

// meter reports the bytes written to it.
type meter struct {
	Progress
	box Box
}

func (m *meter) Write(data []byte) (int, error) {
	m.Done += int64(len(data))
	m.box.report(m.Progress)
	return len(data), nil
}
