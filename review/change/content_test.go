package change_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/orangu/orangu/review/change"
)

const (
	png = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"
	elf = "\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00"
	// noise is no text, and of no known format.
	noise   = "\x01\xfe\x00\x93\x02\n"
	drawing = `<svg><path d="M0 0"/></svg>`
	pointer = "version https://git-lfs.github.com/spec/v1\n" +
		"oid sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef\nsize 12\n"
)

// An outcome is what Compare makes of a file: a diff, a reason to skip it, or an error.
type outcome struct {
	isReviewed bool
	skip       change.Skip
	err        error
}

var reviewed = outcome{isReviewed: true}

func skipped(reason change.Skip) outcome { return outcome{skip: reason} }

func refused(err error) outcome { return outcome{err: err} }

func wantOutcome(tb testing.TB, name string, entry change.Entry, before, after change.Content, want outcome) {
	tb.Helper()
	diff, skip, err := change.Compare(entry, before, after)
	if (diff != nil) != want.isReviewed || skip != want.skip || !errors.Is(err, want.err) {
		tb.Errorf("%s: reviewed %t, skipped as %q, error %v; want %+v", name, diff != nil, skip, err, want)
	}
}

func TestWhatExcusesANewFile(t *testing.T) {
	wanted := func(path string) change.Side { return change.Side{Path: path, Kind: change.Regular, Wanted: true} }
	for name, test := range map[string]struct {
		side change.Side
		data string
		want outcome
	}{
		"source":                            {regular("a.go"), "a\n", reviewed},
		"nothing":                           {regular("a.png"), "", skipped(change.SkipEmpty)},
		"an image":                          {regular("a.PNG"), png, skipped(change.SkipAsset)},
		"a known format under any name":     {regular("core"), elf, skipped(change.SkipBinary)},
		"noise under a binary type's name":  {regular("a.dat"), noise, skipped(change.SkipBinary)},
		"noise under another name":          {regular("a.xyz"), noise, refused(change.ErrNotText)},
		"text under an image's name":        {regular("a.png"), "<?php run();\n", reviewed},
		"text that starts like an image":    {regular("notes"), "GIF89a is a format\n", reviewed},
		"a known format that is all text":   {regular("a.pdf"), "%PDF-1.4\n", skipped(change.SkipAsset)},
		"an image under a name of source":   {regular("a.php"), png, refused(change.ErrNotText)},
		"an image under a build file's":     {regular("Makefile"), png, refused(change.ErrNotText)},
		"a script with noise after it":      {regular("a.bin"), "#!/bin/sh\n" + noise, refused(change.ErrNotText)},
		"an executable image":               {executable("a.png"), png, refused(change.ErrExecutable)},
		"a compiled program":                {executable("tool"), elf, refused(change.ErrExecutable)},
		"a link with an image's name":       {symlink("a.png"), "../secret", reviewed},
		"Latin-1":                           {regular("a.go"), "caf\xe9\n", refused(change.ErrNotText)},
		"a NUL":                             {regular("a.go"), "a\x00b\n", refused(change.ErrNotText)},
		"a drawing":                         {regular("a.svg"), drawing, skipped(change.SkipAsset)},
		"a drawing with a byte order mark":  {regular("a.SVG"), "\uFEFF" + drawing, skipped(change.SkipAsset)},
		"a drawing that runs code":          {regular("a.svg"), `<svg onload="run()"/>`, reviewed},
		"an executable drawing":             {executable("a.svg"), drawing, reviewed},
		"a drawing that policy brings back": {wanted("a.svg"), drawing, reviewed},
		"an image that policy brings back":  {wanted("a.png"), png, skipped(change.SkipAsset)},
		"a pointer to an image":             {regular("a.png"), pointer, skipped(change.SkipLFS)},
		"a pointer with CRLF":               {regular("a.png"), strings.ReplaceAll(pointer, "\n", "\r\n"), skipped(change.SkipLFS)},
		"a pointer to source":               {regular("a.py"), pointer, refused(change.ErrInLFS)},
		"a pointer to who knows what":       {regular("model"), pointer, refused(change.ErrInLFS)},
		"a pointer to a program":            {executable("a.bin"), pointer, refused(change.ErrInLFS)},
		"a pointer with code after it":      {regular("a.png"), pointer + "run()\n", reviewed},
	} {
		wantOutcome(t, name, added(test.side), change.Content{}, holding(test.data), test.want)
	}
}

func TestWhatExcusesAChangeToAFile(t *testing.T) {
	madeExecutable := func(path string) change.Entry { return change.Entry{Old: regular(path), New: executable(path)} }
	for name, test := range map[string]struct {
		entry         change.Entry
		before, after string
		want          outcome
	}{
		"a pure rename":                    {renamed("a.go", "b.go"), "a\n", "a\n", skipped(change.SkipRename)},
		"a rename with an edit":            {renamed("a.go", "b.go"), "a\n", "b\n", reviewed},
		"nothing changed":                  {modified(regular("a.go")), "a\n", "a\n", skipped(change.SkipEmpty)},
		"a script becomes executable":      {madeExecutable("a.sh"), "a\n", "a\n", skipped(change.SkipMode)},
		"a binary becomes executable":      {madeExecutable("tool"), elf, elf, refused(change.ErrExecutable)},
		"a drawing becomes executable":     {madeExecutable("a.svg"), drawing, drawing, reviewed},
		"a file becomes a link":            {change.Entry{Old: regular("a"), New: symlink("a")}, "b", "b", reviewed},
		"a link becomes a file":            {change.Entry{Old: symlink("a"), New: regular("a")}, "b", "b", reviewed},
		"source is emptied":                {modified(regular("a.go")), "a\n", "", reviewed},
		"source is deleted":                {deleted(regular("a.go")), "a\n", "", reviewed},
		"source with a NUL is deleted":     {deleted(regular("a.go")), "a\x00\n", "", reviewed},
		"an image is deleted":              {deleted(regular("a.png")), png, "", skipped(change.SkipAsset)},
		"a program is deleted":             {deleted(executable("tool")), noise, "", skipped(change.SkipBinary)},
		"a pointer is deleted":             {deleted(regular("a.py")), pointer, "", skipped(change.SkipLFS)},
		"text becomes binary":              {modified(regular("hook")), "run\n", elf, refused(change.ErrWasText)},
		"a placeholder becomes an image":   {modified(regular("a.png")), "to do\n", png, skipped(change.SkipAsset)},
		"an edit beside an old stray byte": {modified(regular("a.go")), "caf\xe9\na\n", "caf\xe9\nb\n", reviewed},
		"a stray byte is converted":        {modified(regular("a.go")), "caf\xe9\n", "café\n", reviewed},
		"one stray byte becomes another":   {modified(regular("a.go")), "caf\xe9\n", "caf\xe8\n", refused(change.ErrNotText)},
	} {
		wantOutcome(t, name, test.entry, holding(test.before), holding(test.after), test.want)
	}
}

// Its earlier text was skipped as an image, so nobody has reviewed any of it.
func TestADrawingThatGainsAScriptIsReviewedInFull(t *testing.T) {
	diff := compared(t, modified(regular("a.svg")), "<svg>\n<g/>\n</svg>\n", "<svg>\n<g/>\n<script/>\n</svg>\n")
	wantList(t, "the added lines", diff.Added(), []int{1, 2, 3, 4})
}

func TestAFilePastTheLimitsIsRefusedUnlessItsStartExcusesIt(t *testing.T) {
	startOf := func(text string) change.Content { return change.Content{Data: []byte(text), Oversize: true} }
	lines := func(count int) change.Content { return holding(strings.Repeat("\n", count)) }
	stored := func(from, to string) change.Entry {
		entry := renamed("a.sql", "b.sql")
		entry.Old.ID, entry.New.ID = from, to
		return entry
	}
	none, tooLarge := change.Content{}, refused(change.ErrTooLarge)
	for name, test := range map[string]struct {
		entry         change.Entry
		before, after change.Content
		want          outcome
	}{
		"the most lines":                {added(regular("a.go")), none, lines(change.MaxFileLines), reviewed},
		"one line more":                 {added(regular("a.go")), none, lines(change.MaxFileLines + 1), tooLarge},
		"large source":                  {added(regular("a.go")), none, startOf("a\n"), tooLarge},
		"large source that shrinks":     {modified(regular("a.go")), startOf("a\n"), holding("a\n"), tooLarge},
		"a large image":                 {added(regular("a.png")), none, startOf(png), skipped(change.SkipAsset)},
		"text that is cut in a letter":  {added(regular("a.dat")), none, startOf("a caf\xc3"), tooLarge},
		"what starts as a drawing":      {added(regular("a.svg")), none, startOf(drawing), tooLarge},
		"a large file that is renamed":  {stored("1", "1"), startOf("a\n"), startOf("a\n"), skipped(change.SkipRename)},
		"the same start, but other ids": {stored("1", "2"), startOf("a\n"), startOf("a\n"), tooLarge},
		"the same start, and no ids":    {stored("", ""), startOf("a\n"), startOf("a\n"), tooLarge},
	} {
		wantOutcome(t, name, test.entry, test.before, test.after, test.want)
	}
}

func TestANotebookIsReviewedWithoutItsOutputs(t *testing.T) {
	notebook := func(output, source string) string {
		return fmt.Sprintf("{\"cells\": [{\n\"outputs\": [{\"text\": [\n%q\n]}],\n\"source\": [%q]\n}]}\n", output, source)
	}
	entry := modified(regular("a.IPYNB"))
	wantOutcome(t, "a new run", entry, holding(notebook("1", "f()")), holding(notebook("2", "f()")), skipped(change.SkipOutputs))

	diff := compared(t, entry, notebook("first", "f()"), notebook("second", "g()"))
	wantList(t, "the added lines, as the real file numbers them", diff.Added(), []int{5})
	if text := diff.Text(); strings.Contains(text, "first") || strings.Contains(text, "second") {
		t.Errorf("an output is shown:\n%s", text)
	}
}
