package git

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/review/change"
)

const (
	someID = "1234567890123456789012345678901234567890"
	zeroID = "0000000000000000000000000000000000000000"
)

// oddNames look like parts of git's records.
var oddNames = []string{"a.go", "a b\tc\nd", ":100644 100644 1 2 R100", " ", "\"é\xff\"", "author x"}

// isPath reports whether git could give this as a path.
func isPath(path string) bool { return path != "" && !strings.Contains(path, "\x00") }

func terminated(fields ...string) []string {
	return splitFields([]byte(strings.Join(fields, "\x00") + "\x00"))
}

// No path can be taken for a record, or cost the next file its place.
func FuzzPathsSurviveEveryListing(f *testing.F) {
	for i, name := range oddNames {
		f.Add(name, oddNames[(i+1)%len(oddNames)])
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		if !isPath(first) || !isPath(second) || first == second {
			return
		}
		file := change.Side{Path: first, Kind: change.Regular, ID: someID}
		link := change.Side{Path: second, Kind: change.Symlink, ID: someID}

		entries, err := parseRaw(terminated(
			":100644 100755 "+someID+" "+zeroID+" R090", first, second,
			":000000 120000 "+zeroID+" "+someID+" A", second,
			":100644 000000 "+someID+" "+zeroID+" D", first))
		renamed := change.Side{Path: second, Kind: change.Executable}
		want := []change.Entry{{Old: file, New: renamed}, {New: link}, {Old: file}}
		if err != nil || !slices.Equal(entries, want) {
			t.Errorf("diff: %+v, %v", entries, err)
		}

		files, err := parseTree(terminated("100644 blob "+someID+"\t"+first, "120000 blob "+someID+"\t"+second))
		if err != nil || !maps.Equal(files, map[string]change.Side{first: file, second: link}) {
			t.Errorf("ls-tree: %+v, %v", files, err)
		}

		paths, err := parseStatus(terminated("MM "+first, " M "+second))
		if err != nil || !slices.Equal(paths, []string{first, second}) {
			t.Errorf("status: %q, %v", paths, err)
		}

		attributes, err := parseAttributes(terminated(first, "filter", "", second, "filter", "crypt"))
		if err != nil || !slices.Equal(attributes, []attribute{{first, ""}, {second, "crypt"}}) {
			t.Errorf("check-attr: %v, %v", attributes, err)
		}
	})
}

// Whatever the output, a parser either refuses it or accounts for all of it.
func FuzzNoRecordIsPassedOver(f *testing.F) {
	for _, out := range []string{
		"", "\x00", "M\x00", "MM a.go\x00", "a.go\x00filter\x00", "100644 blob " + someID + "\ta.go\x00rubbish\x00",
		":100644 100644 1 2 M\x00a.go\x00", ":100644 100644 1 2 R100\x00a.go\x00", ":100644 100644 1 2 M\x00a.go\x00:1",
	} {
		f.Add([]byte(out))
	}
	f.Fuzz(func(t *testing.T, out []byte) {
		fields := splitFields(out)
		if entries, err := parseRaw(fields); err == nil {
			if len(fields) < 2*len(entries) || len(fields) > 3*len(entries) {
				t.Errorf("diff: %d fields gave %d entries", len(fields), len(entries))
			}
		}
		if files, err := parseTree(fields); err == nil {
			for _, record := range fields {
				_, path, _ := strings.Cut(record, "\t")
				if _, ok := files[path]; !ok {
					t.Errorf("ls-tree: %q was dropped", record)
				}
			}
		}
		if paths, err := parseStatus(fields); err == nil && len(paths) != len(fields) {
			t.Errorf("status: %d records gave %d paths", len(fields), len(paths))
		}
		if attributes, err := parseAttributes(fields); err == nil && 3*len(attributes) != len(fields) {
			t.Errorf("check-attr: %d fields gave %d attributes", len(fields), len(attributes))
		}
	})
}

func FuzzOnlyABlobHasASize(f *testing.F) {
	for _, rest := range []string{"blob 12", "blob 0", "blob -1", "blob 99999999999999999999", "tree 12", "missing"} {
		f.Add(someID + " " + rest + "\n")
	}
	f.Fuzz(func(t *testing.T, header string) {
		size, ok := parseBlobSize(header)
		if !ok {
			return
		}
		if size < 0 || !strings.Contains(header, "blob") || !strings.Contains(header, fmt.Sprint(size)) {
			t.Errorf("%q gives the size %d", header, size)
		}
	})
}

// An author chooses their own name, and no name can change the counts of lines.
func FuzzAnAuthorsNameIsOnlyAName(f *testing.F) {
	f.Add("Test <test@example.com>", int64(1700000000), uint16(3), uint16(4))
	f.Add("9 insertions(+), 8 deletions(-) <>", int64(0), uint16(1), uint16(0))
	f.Add(" <nameless@example.com>", int64(-1), uint16(0), uint16(1))
	f.Fuzz(func(t *testing.T, author string, time int64, added, removed uint16) {
		if strings.ContainsAny(author, "\x00\n") {
			return
		}
		head := fmt.Sprintf("\x00%s %d %s\n", someID, time, author)
		commits, err := parseLog(head + head + fmt.Sprintf("\n 2 files changed, %d insertions(+), %d deletions(-)\n",
			added, removed))
		want := []Authored{
			{ID: someID, Author: author, Time: time},
			{ID: someID, Author: author, Time: time, Added: int(added), Removed: int(removed)},
		}
		if err != nil || !reflect.DeepEqual(commits, want) {
			t.Errorf("got %+v, %v", commits, err)
		}
	})
}

// Neither a file's text nor a commit's subject can add a line to its blame.
func FuzzBlameHasOneOriginForEachLine(f *testing.F) {
	f.Add("Test", "author Another", "one\nauthor Another\n\tthree")
	f.Add("", "", "")
	f.Fuzz(func(t *testing.T, author, subject, text string) {
		if strings.Contains(author+subject, "\n") {
			return
		}
		var out strings.Builder
		var want []Blamed
		for line := range strings.SplitSeq(text, "\n") {
			fmt.Fprintf(&out, "%s 1 1\nauthor %s\nauthor-mail <>\nsummary %s\n\t%s\n", someID, author, subject, line)
			want = append(want, Blamed{Commit: someID[:8], Author: author})
		}
		if got := parseBlame(out.String()); !slices.Equal(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}
