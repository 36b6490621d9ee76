package models

import (
	"cmp"
	"context"
	"crypto/sha1" // the checksum that the hub gives for small files
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/orangu/orangu/internal/retry"
)

const (
	maxListingBytes = 16 << 20
	maxPages        = 100
	// maxFruitless is how many attempts in a row may bring no byte.
	maxFruitless = 3
	stallTimeout = 5 * time.Minute
)

// Hub is Hugging Face, or a mirror of it.
type Hub struct {
	Endpoint, Token string
	// Backoff is the pause before another attempt; 0 means a second.
	Backoff time.Duration
}

type hubFile struct {
	Type, Path, OID string
	Size            int64
	LFS             *struct{ OID string }
}

// refusal is an answer that asking again will not change.
type refusal struct{ error }

func (h Hub) get(ctx context.Context, route string, from int64) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimRight(h.Endpoint, "/")+route, nil)
	if err != nil {
		return nil, refusal{errors.New("HF_ENDPOINT is not a URL")}
	}
	if h.Token != "" {
		request.Header.Set("Authorization", "Bearer "+h.Token)
	}
	if from > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", from))
	}
	client := &http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
		// net/http would pass the token on to a subdomain or another port.
		if next.URL.Host != request.URL.Host || next.URL.Scheme != request.URL.Scheme {
			next.Header.Del("Authorization")
		}
		if len(via) > 10 {
			return errors.New("too many redirects")
		}
		return nil
	}}
	response, err := client.Do(request)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("cannot reach %s (%w); check the network and HF_ENDPOINT, or name a local .gguf file", request.URL.Host, wrapped.Err)
	}
	if err != nil || response.StatusCode < 300 {
		return response, err
	}
	defer response.Body.Close()
	err = fmt.Errorf("%s answered with status %d", request.URL.Host, response.StatusCode)
	if response.StatusCode < 500 && response.StatusCode != http.StatusTooManyRequests {
		err = refusal{fmt.Errorf("%w; check the name and any revision, and set HF_TOKEN if the model is gated or private", err)}
	}
	return nil, err
}

// repository is one on the hub, at a branch, a tag or a commit.
type repository struct{ name, revision string }

// nextPage matches the cursor in a Link header. Only that is taken, so that the token goes to no other host or route.
var nextPage = regexp.MustCompile(`[?&](cursor=[^&>]*)[^>]*>;\s*rel="next"`)

func (h Hub) list(ctx context.Context, from repository) ([]hubFile, error) {
	ctx, cancel := context.WithTimeout(ctx, stallTimeout)
	defer cancel()
	route := "/api/models/" + from.name + "/tree/" + url.PathEscape(from.revision) + "?recursive=true"
	var files []hubFile
	page := route
	for range maxPages {
		listed, link, err := h.listPage(ctx, page)
		if err != nil {
			return nil, err
		}
		files = append(files, keep(listed, func(file hubFile) bool { return file.Type == "file" && filepath.IsLocal(file.Path) })...)
		cursor := nextPage.FindStringSubmatch(link)
		if cursor == nil {
			return files, nil
		}
		page = route + "&" + cursor[1]
	}
	return nil, fmt.Errorf("the repository's list of files has over %d pages", maxPages)
}

func (h Hub) listPage(ctx context.Context, route string) (files []hubFile, link string, err error) {
	response, err := h.get(ctx, route, 0)
	if err != nil {
		return nil, "", err
	}
	defer response.Body.Close()
	if err := json.NewDecoder(io.LimitReader(response.Body, maxListingBytes)).Decode(&files); err != nil {
		return nil, "", fmt.Errorf("the hub's list of files cannot be read (%w); check HF_ENDPOINT", err)
	}
	return files, response.Header.Get("Link"), nil
}

func (f hubFile) checksum() (sum hash.Hash, want string) {
	if f.LFS != nil {
		return sha256.New(), f.LFS.OID
	}
	sum = sha1.New()
	fmt.Fprintf(sum, "blob %d\x00", f.Size)
	return sum, f.OID
}

// download goes on from what target holds, and removes it if its checksum is wrong.
func (h Hub) download(ctx context.Context, from repository, file hubFile, target string, progress *meter) error {
	if err := os.MkdirAll(filepath.Dir(target), dirMode); err != nil {
		return err
	}
	out, err := os.OpenFile(target, os.O_RDWR|os.O_CREATE|os.O_APPEND, fileMode)
	if err != nil {
		return err
	}
	defer out.Close()
	sum, want := file.checksum()
	have, err := io.Copy(io.MultiWriter(sum, progress), out)
	if err == nil && have < file.Size {
		route := "/" + from.name + "/resolve/" + url.PathEscape(from.revision) + (&url.URL{Path: "/" + file.Path}).EscapedPath()
		err = h.fetchRest(ctx, route, have, file.Size, io.MultiWriter(out, sum, progress))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", file.Path, err)
	}
	if hex.EncodeToString(sum.Sum(nil)) != want {
		return errors.Join(fmt.Errorf("%s does not match its checksum and was removed; pull it again", file.Path), os.Remove(target))
	}
	return nil
}

// fetchRest copies the bytes from have to size. It resumes a broken transfer for as long as that brings more.
func (h Hub) fetchRest(ctx context.Context, route string, have, size int64, to io.Writer) error {
	pause := cmp.Or(h.Backoff, time.Second)
	fruitless := 0
	_, err := retry.Do(ctx, retry.Pauses{First: pause, Longest: pause}, func() (int64, error) {
		added, err := h.extend(ctx, route, have, size, to)
		have += added
		if added > 0 {
			fruitless = 0
		} else {
			fruitless++
		}
		_, refused := errors.AsType[refusal](err)
		if err == nil || refused || errors.Is(err, syscall.ENOSPC) || fruitless == maxFruitless {
			return have, err
		}
		return have, retry.Again{}
	})
	return err
}

// extend copies the bytes from have to size, and gives up on a stalled transfer.
func (h Hub) extend(ctx context.Context, route string, have, size int64, to io.Writer) (int64, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stalled := time.AfterFunc(stallTimeout, cancel)
	defer stalled.Stop()
	response, err := h.get(ctx, route, have)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	body := io.TeeReader(response.Body, &meter{ctx: ctx, report: func(Progress) { stalled.Reset(stallTimeout) }})
	if response.StatusCode != http.StatusPartialContent {
		// The server ignored the range.
		if _, err := io.CopyN(io.Discard, body, have); err != nil {
			return 0, err
		}
	}
	return io.CopyN(to, body, size-have)
}
