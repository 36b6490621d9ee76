package git

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
)

// Authored is a commit as statistics see it. A merge has no lines.
type Authored struct {
	ID string
	// Author is "name <address>", before .mailmap.
	Author         string
	Time           int64
	Added, Removed int
}

// History lists the commits that lead to head.
func (r *Repo) History(ctx context.Context, head string) ([]string, error) {
	ids, err := r.line(ctx, "rev-list", head, "--")
	return strings.Fields(ids), err
}

// ShallowCuts changes whenever the cuts in a shallow clone's history do. It is "" for a full clone.
func (r *Repo) ShallowCuts(ctx context.Context) string {
	cuts, _ := os.ReadFile(r.optional(ctx, "rev-parse", "--path-format=absolute", "--git-path", "shallow"))
	return string(cuts)
}

var lineCount = regexp.MustCompile(`(\d+) (ins|del)`)

// Authorship reads the named commits.
func (r *Repo) Authorship(ctx context.Context, ids []string) ([]Authored, error) {
	out, err := r.invoke(ctx, invocation{stdin: strings.NewReader(strings.Join(ids, "\n") + "\n"), args: []string{
		"log", "--no-walk=unsorted", "--stdin", "--root", "--shortstat", "--format=%x00%H %at %an <%ae>", "--encoding=UTF-8", "--no-show-signature",
		"-M", "--no-ext-diff", "--no-textconv", "--no-color", "--no-relative", "--diff-algorithm=myers", "--ignore-submodules=none",
	}})
	var commits []Authored
	for _, record := range strings.Split(string(out), "\x00")[1:] {
		head, counts, _ := strings.Cut(record, "\n")
		fields := strings.SplitN(head, " ", 3)
		if len(fields) < 3 {
			return nil, fmt.Errorf("git log gave a record that orangu cannot read: %q", head)
		}
		commit := Authored{ID: fields[0], Author: fields[2]}
		commit.Time, _ = strconv.ParseInt(fields[1], 10, 64) // git leaves out a date that it cannot read
		for _, count := range lineCount.FindAllStringSubmatch(counts, -1) {
			if lines, _ := strconv.Atoi(count[1]); count[2] == "ins" {
				commit.Added = lines
			} else {
				commit.Removed = lines
			}
		}
		commits = append(commits, commit)
	}
	return commits, err
}

// MappedNames gives each author's name under .mailmap.
func (r *Repo) MappedNames(ctx context.Context, authors []string) (map[string]string, error) {
	out, err := r.invoke(ctx, invocation{args: []string{"check-mailmap", "--stdin"}, stdin: strings.NewReader(strings.Join(authors, "\n") + "\n")})
	mapped, names := strings.Split(string(out), "\n"), map[string]string{}
	for i, author := range authors[:min(len(authors), len(mapped))] {
		name, address, _ := strings.Cut(mapped[i], "<")
		if names[author] = strings.TrimSpace(name); names[author] == "" {
			names[author] = "<" + address
		}
	}
	return names, err
}
