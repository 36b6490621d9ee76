// Package download fetches models and tools over HTTP.
//
// A [Client] reads a small page, or downloads a large file, resuming from any part that is already on disk. It gives up
// on a silent server, and retries failures that may be temporary. HTTPS_PROXY and the related variables are honoured.
//
// A URL may contain credentials in any of its parts, so errors name only its host.
package download

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/orangu/orangu/internal/retry"
)

// MaxFruitless is how many attempts in a row may download nothing before the client gives up.
const MaxFruitless = 3

// Client downloads from a server, following redirects. The zero value has long timeouts, which suit a download that
// takes hours.
type Client struct {
	// Authorization is sent as that header, but only to the scheme, host and port of the address Origin.
	Authorization, Origin string
	// Connect limits the time to make a connection. Silence limits each wait for data after that.
	Connect, Silence time.Duration
	// Pause is the wait before another attempt.
	Pause time.Duration
	// Impatient turns off retries when the server is unreachable or has gone silent.
	Impatient bool
}

// Page is a small document, read in full.
type Page struct {
	// Address is where it was found, after any redirects.
	Address *url.URL
	Header  http.Header
	Body    []byte
}

// Page reads a document of at most limit bytes, in one of the media types that accept lists.
func (c Client) Page(ctx context.Context, address, accept string, limit int64) (Page, error) {
	c.Impatient = true // there is no progress to save
	var page Page
	err := c.repeat(ctx, func() (bool, error) {
		response, err := c.get(ctx, address, http.Header{"Accept": {accept}})
		if err != nil {
			return false, err
		}
		defer response.Body.Close()
		page = Page{Address: response.Request.URL, Header: response.Header}
		page.Body, err = io.ReadAll(io.LimitReader(response.Body, limit+1))
		return false, err
	})
	if err == nil && int64(len(page.Body)) > limit {
		return Page{}, fmt.Errorf("%s sent a page of over %d MiB", page.Address.Host, limit>>20)
	}
	return page, err
}

// File downloads size bytes to target, resuming after any bytes that target already has. All of the file's bytes, old
// and new, are also written to observer in order, for a checksum and for progress.
func (c Client) File(ctx context.Context, address, target string, size int64, observer io.Writer) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(target, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	have, err := io.Copy(observer, file)
	if err != nil || have >= size {
		return err
	}
	err = c.repeat(ctx, func() (bool, error) {
		added, err := c.extend(ctx, address, have, size, io.MultiWriter(file, observer))
		have += added
		return added > 0, err
	})
	if errors.Is(err, errEndedEarly) {
		return fmt.Errorf("%w, after %d of %d bytes", errEndedEarly, have, size)
	}
	return err
}

// extend downloads the bytes from offset have up to size, and writes them to to.
func (c Client) extend(ctx context.Context, address string, have, size int64, to io.Writer) (added int64, err error) {
	// net/http would otherwise unpack a tarball that a server labels as compressed.
	header := http.Header{"Accept-Encoding": {"identity"}}
	if have > 0 {
		header.Set("Range", fmt.Sprintf("bytes=%d-", have))
	}
	response, err := c.get(ctx, address, header)
	if status, ok := errors.AsType[*StatusError](err); ok && status.Code == http.StatusRequestedRangeNotSatisfiable {
		return 0, errEndedEarly
	}
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusPartialContent {
		// The server ignored the range.
		_, err = io.CopyN(io.Discard, response.Body, have)
	}
	if err == nil {
		added, err = io.CopyN(to, response.Body, size-have)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errEndedEarly
	}
	return added, err
}

// repeat retries attempt until it succeeds, fails permanently, or makes no progress MaxFruitless times in a row.
func (c Client) repeat(ctx context.Context, attempt func() (progressed bool, err error)) error {
	pause := cmp.Or(c.Pause, time.Second)
	fruitless := 0
	_, err := retry.Do(ctx, retry.Pauses{First: pause, Longest: pause}, func() (struct{}, error) {
		progressed, err := attempt()
		if progressed {
			fruitless = 0
		} else {
			fruitless++
		}
		if err == nil || c.isFinal(err) || fruitless == MaxFruitless {
			return struct{}{}, err
		}
		return struct{}{}, retry.Again{}
	})
	return err
}

// isFinal reports whether another attempt is pointless.
func (c Client) isFinal(err error) bool {
	_, isUnreachable := errors.AsType[*UnreachableError](err)
	_, isOfTheDisk := errors.AsType[*fs.PathError](err)
	return IsRefusal(err) || isOfTheDisk || errors.Is(err, ErrAddress) || c.Impatient && isUnreachable
}
