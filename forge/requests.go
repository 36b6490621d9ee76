package forge

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"
)

// Request is an open pull or merge request.
type Request struct {
	Number    int       `json:"number"`
	Title     string    `json:"title"`
	URL       string    `json:"url"`
	Author    string    `json:"author"`
	Created   time.Time `json:"created"`
	Updated   time.Time `json:"updated"`
	Branch    string    `json:"branch"`
	Target    string    `json:"target"`
	Draft     bool      `json:"draft"`
	Conflicts Conflicts `json:"conflicts"`
	Comments  int       `json:"comments"`

	Assignees   []string      `json:"assignees,omitempty"`
	Reviewers   []Reviewer    `json:"reviewers,omitempty"`
	Labels      []string      `json:"labels,omitempty"`
	Files       []ChangedFile `json:"files,omitempty"`
	LastComment *Remark       `json:"last_comment,omitempty"`
}

// Conflicts says whether a pull request conflicts with its target branch. Forges compute this lazily, so it may be unknown.
type Conflicts string

// The answers.
const (
	HasConflicts     Conflicts = "yes"
	NoConflicts      Conflicts = "no"
	UnknownConflicts Conflicts = "unknown"
)

// Stance is a reviewer's decision on a pull request.
type Stance string

// The stances.
const (
	Approved         Stance = "approved"
	ChangesRequested Stance = "changes_requested"
	Undecided        Stance = "undecided"
)

// Reviewer is someone who has reviewed a pull request, or been asked to.
type Reviewer struct {
	Name   string `json:"name"`
	Stance Stance `json:"stance"`
}

// ChangedFile is a file that a pull request changes. Unknown is set if the forge withholds the diff, so lines cannot be
// counted.
type ChangedFile struct {
	Path    string `json:"path"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Unknown bool   `json:"unknown,omitempty"`
}

// Remark is a comment.
type Remark struct {
	Author string `json:"author"`
	Text   string `json:"text"`
}

// renderedFile matches files that a forge renders as a page. Links to their lines work only if the URL asks for the source.
var renderedFile = regexp.MustCompile(`(?i)\.(md|markdown|mdx|rst|adoc|org|csv|tsv|svg|ipynb)$`)

var commitID = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// LinesURL returns the web URL of some lines of a file at a branch or commit, or of the full file if first is 0.
func (a Address) LinesURL(ref, path string, first, last int) string {
	var route, lines string
	asText := "?plain=1"
	switch a.Platform {
	case GitHub:
		route, lines = "/blob/", fmt.Sprintf("#L%d-L%d", first, last)
	case GitLab:
		route, lines = "/-/blob/", fmt.Sprintf("#L%d-%d", first, last)
	case Gitea:
		route, lines = "/src/branch/", fmt.Sprintf("#L%d-L%d", first, last)
		if commitID.MatchString(ref) {
			route = "/src/commit/"
		}
		asText = "?display=source"
	default:
		return ""
	}
	// An @ is allowed in a path, but a forge might take it for a mention.
	page := a.Web + route + strings.ReplaceAll((&url.URL{Path: ref + "/" + path}).EscapedPath(), "@", "%40")
	switch {
	case first == 0:
		return page
	case renderedFile.MatchString(path):
		return page + asText + lines
	}
	return page + lines
}
