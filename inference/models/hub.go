package models

import (
	"context"
	"crypto/sha1" // the checksum that the hub gives for small files
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/orangu/orangu/internal/download"
)

const (
	maxListingBytes = 16 << 20
	maxPages        = 100
	listingTimeout  = 5 * time.Minute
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

func (h Hub) client() download.Client {
	client := download.Client{Origin: h.Endpoint, Pause: h.Backoff}
	if h.Token != "" {
		client.Authorization = "Bearer " + h.Token
	}
	return client
}

func (h Hub) address(route string) string {
	return strings.TrimRight(h.Endpoint, "/") + route
}

// withAdvice adds what the user can do about a failed request.
func withAdvice(err error) error {
	_, isUnreachable := errors.AsType[*download.UnreachableError](err)
	switch {
	case errors.Is(err, download.ErrAddress):
		return errors.New("HF_ENDPOINT is not a URL")
	case isUnreachable:
		return fmt.Errorf("%w; check the network and HF_ENDPOINT, or name a local .gguf file", err)
	case download.IsRefusal(err):
		return fmt.Errorf("%w; check the name and any revision, and set HF_TOKEN if the model is gated or private", err)
	}
	return err
}

// repository is a repository on the hub, at a branch, a tag or a commit.
type repository struct{ name, revision string }

// nextPage matches the cursor in a Link header. Only the cursor is used, not the link's address, so that the token is
// never sent to another host or route.
var nextPage = regexp.MustCompile(`[?&](cursor=[^&>]*)[^>]*>;\s*rel="next"`)

func (h Hub) list(ctx context.Context, from repository) ([]hubFile, error) {
	ctx, cancel := context.WithTimeout(ctx, listingTimeout)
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
	page, err := h.client().Page(ctx, h.address(route), "application/json", maxListingBytes)
	if err != nil {
		return nil, "", withAdvice(err)
	}
	if err := json.Unmarshal(page.Body, &files); err != nil {
		return nil, "", fmt.Errorf("the hub's list of files cannot be read (%w); check HF_ENDPOINT", err)
	}
	return files, page.Header.Get("Link"), nil
}

func (f hubFile) checksum() (sum hash.Hash, want string) {
	if f.LFS != nil {
		return sha256.New(), f.LFS.OID
	}
	sum = sha1.New()
	fmt.Fprintf(sum, "blob %d\x00", f.Size)
	return sum, f.OID
}

// download fetches a file to target, resuming a partial download. It removes target if the checksum is wrong.
func (h Hub) download(ctx context.Context, from repository, file hubFile, target string, progress *meter) error {
	sum, want := file.checksum()
	route := "/" + from.name + "/resolve/" + url.PathEscape(from.revision) + (&url.URL{Path: "/" + file.Path}).EscapedPath()
	if err := h.client().File(ctx, h.address(route), target, file.Size, io.MultiWriter(sum, progress)); err != nil {
		return fmt.Errorf("%s: %w", file.Path, withAdvice(err))
	}
	if hex.EncodeToString(sum.Sum(nil)) != want {
		return errors.Join(fmt.Errorf("%s does not match its checksum and was removed; pull it again", file.Path), os.Remove(target))
	}
	return nil
}
