package git

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/orangu/orangu/review/change"
)

// This file reads git's output. A record that cannot be read is an error and is never skipped, since a file that
// dropped out of a list would pass without a review.

func unreadable(command, record string) error {
	return fmt.Errorf("git %s gave a record that orangu cannot read: %q", command, record)
}

// splitFields splits the output of a command that was given -z.
func splitFields(out []byte) []string {
	if len(out) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
}

// parseRaw reads `git diff --raw -z`: records of ":mode mode id id status", a path and, for a rename, another.
func parseRaw(fields []string) ([]change.Entry, error) {
	var entries []change.Entry
	for len(fields) > 0 {
		head := strings.Fields(strings.TrimPrefix(fields[0], ":"))
		if len(head) != 5 {
			return nil, unreadable("diff", fields[0])
		}
		oldMode, newMode, oldID, newID, status := head[0], head[1], head[2], head[3], head[4]
		paths := 1
		if strings.HasPrefix(status, "R") {
			paths = 2
		}
		if len(fields) <= paths {
			return nil, unreadable("diff", fields[0])
		}
		entries = append(entries, change.Entry{
			Old: side(fields[1], oldMode, oldID),
			New: side(fields[paths], newMode, newID),
		})
		fields = fields[paths+1:]
	}
	return entries, nil
}

// side describes one version of a file. An unknown mode is treated as a regular file, so that the file is still
// reviewed.
func side(path, octalMode, id string) change.Side {
	// Git prints an all-zero ID for content that exists only in the working tree.
	if strings.Trim(id, "0") == "" {
		id = ""
	}
	kind := change.Regular
	mode, err := filemode.New(octalMode)
	switch {
	case err == nil && mode == filemode.Empty:
		return change.Side{}
	case mode == filemode.Executable:
		kind = change.Executable
	case mode == filemode.Symlink:
		kind = change.Symlink
	case mode == filemode.Submodule:
		kind = change.Submodule
	}
	return change.Side{Path: path, Kind: kind, ID: id}
}

// parseTree reads `git ls-tree -r -z`: records of "mode type id", a tab and a path.
func parseTree(records []string) (map[string]change.Side, error) {
	files := make(map[string]change.Side, len(records))
	for _, record := range records {
		head, path, _ := strings.Cut(record, "\t")
		words := strings.Fields(head)
		if len(words) != 3 || path == "" {
			return nil, unreadable("ls-tree", record)
		}
		files[path] = side(path, words[0], words[2])
	}
	return files, nil
}

// parseStatus returns the paths in `git status --porcelain -z --no-renames`, whose records are a letter for the index,
// a letter for the working tree, a space and a path.
func parseStatus(records []string) ([]string, error) {
	var paths []string
	for _, record := range records {
		if len(record) < 4 || record[2] != ' ' {
			return nil, unreadable("status", record)
		}
		paths = append(paths, record[3:])
	}
	return paths, nil
}

// attribute is the value of one attribute for one path.
type attribute struct{ path, value string }

// parseAttributes reads `git check-attr -z`: a path, an attribute's name and its value, over and over.
func parseAttributes(fields []string) ([]attribute, error) {
	var attributes []attribute
	for record := range slices.Chunk(fields, 3) {
		if len(record) != 3 {
			return nil, unreadable("check-attr", strings.Join(record, " "))
		}
		attributes = append(attributes, attribute{path: record[0], value: record[2]})
	}
	return attributes, nil
}

// parseBlobSize reads the line "id blob size" that `git cat-file --batch` puts before a file's content.
func parseBlobSize(header string) (size int64, ok bool) {
	words := strings.Fields(header)
	if len(words) != 3 || words[1] != "blob" {
		return 0, false
	}
	size, err := strconv.ParseInt(words[2], 10, 64)
	return size, err == nil && size >= 0
}

// logFormat starts each commit with a NUL, which no author's name can contain. Its second line has the co-authors.
const logFormat = "%x00%H %at %an <%ae>%n%(trailers:key=Co-authored-by,valueonly,unfold,separator=%x1f)"

// contact matches "name <address>". A trailer may contain any text, and git check-mailmap fails on a line in any other
// format.
var contact = regexp.MustCompile(`^[^<>]*<[^<>]+>$`)

var lineCount = regexp.MustCompile(`(\d+) (ins|del)`)

// parseLog reads `git log --shortstat` in logFormat.
func parseLog(out string) ([]Authored, error) {
	var commits []Authored
	for _, record := range strings.Split(out, "\x00")[1:] {
		head, rest, _ := strings.Cut(record, "\n")
		trailers, counts, _ := strings.Cut(rest, "\n")
		fields := strings.SplitN(head, " ", 3)
		if len(fields) < 3 {
			return nil, unreadable("log", head)
		}
		commit := Authored{ID: fields[0], Author: fields[2]}
		for trailer := range strings.SplitSeq(trailers, "\x1f") {
			if trailer = strings.TrimSpace(trailer); contact.MatchString(trailer) {
				commit.CoAuthors = append(commit.CoAuthors, trailer)
			}
		}
		commit.Time, _ = strconv.ParseInt(fields[1], 10, 64) // git leaves out a date that it cannot read
		for _, count := range lineCount.FindAllStringSubmatch(counts, -1) {
			lines, _ := strconv.Atoi(count[1]) // the pattern admits only digits
			if count[2] == "ins" {
				commit.Added = lines
			} else {
				commit.Removed = lines
			}
		}
		commits = append(commits, commit)
	}
	return commits, nil
}

// parseBlame reads `git blame --line-porcelain`, in which each line's author comes right after its commit.
// The file's own lines start with a tab, so none is taken for an author.
func parseBlame(out string) []Blamed {
	const shortID = 8
	var lines []Blamed
	previous := ""
	for line := range strings.SplitSeq(out, "\n") {
		if author, ok := strings.CutPrefix(line, "author "); ok {
			lines = append(lines, Blamed{Commit: previous[:min(len(previous), shortID)], Author: author})
		}
		previous = line
	}
	return lines
}
