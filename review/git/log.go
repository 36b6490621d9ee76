package git

import (
	"cmp"
	"context"
	"io"
	"os"
	"strings"
)

// Authored is a commit's authorship and line counts, for statistics. A merge counts zero lines.
type Authored struct {
	ID string
	// Author is "name <address>", before .mailmap.
	Author string
	// CoAuthors come from the Co-authored-by trailers, in the same format as Author.
	CoAuthors []string
	// Time is when it was authored, in seconds since 1970.
	Time           int64
	Added, Removed int
}

// History lists the commits that lead to head.
func (r *Repo) History(ctx context.Context, head string) ([]string, error) {
	ids, err := r.line(ctx, "rev-list", head, "--")
	return strings.Fields(ids), err
}

// ShallowCuts returns the list of a shallow clone's boundary commits, which changes when the clone is deepened. It is
// "" for a full clone.
func (r *Repo) ShallowCuts(ctx context.Context) string {
	cuts, _ := os.ReadFile(r.optional(ctx, "rev-parse", "--path-format=absolute", "--git-path", "shallow"))
	return string(cuts)
}

// Authorship reads the named commits.
func (r *Repo) Authorship(ctx context.Context, ids []string) ([]Authored, error) {
	if len(ids) == 0 {
		return nil, nil // with no commit named, git would read HEAD
	}
	args := []string{
		"log", "--no-walk=unsorted", "--stdin", "--root", "--shortstat", "--format=" + logFormat, "--encoding=UTF-8",
		"--no-show-signature", "-M", "--no-ext-diff", "--no-textconv", "--no-color", "--no-relative",
		"--diff-algorithm=myers", "--ignore-submodules=none",
	}
	out, err := r.invoke(ctx, invocation{args: args, stdin: oneToALine(ids)})
	if err != nil {
		return nil, err
	}
	return parseLog(string(out))
}

// MappedNames returns each author's name under .mailmap. An author without a name goes by their address.
func (r *Repo) MappedNames(ctx context.Context, authors []string) (map[string]string, error) {
	out, err := r.invoke(ctx, invocation{args: []string{"check-mailmap", "--stdin"}, stdin: oneToALine(authors)})
	if err != nil {
		return nil, err
	}
	mapped := strings.Split(string(out), "\n")
	names := map[string]string{}
	for i := range min(len(authors), len(mapped)) {
		name, address, _ := strings.Cut(mapped[i], "<")
		names[authors[i]] = cmp.Or(strings.TrimSpace(name), "<"+address)
	}
	return names, nil
}

func oneToALine(items []string) io.Reader {
	return strings.NewReader(strings.Join(items, "\n") + "\n")
}
