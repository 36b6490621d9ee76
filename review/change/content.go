package change

// This file decides what a file's content excuses. There is one rule: a file is skipped as binary only if it is not
// executable, and either its content is of a known binary format or it has a binary type's name and is not text.
// Whatever else cannot be read is an error, which leaves the file's checks incomplete.

import (
	"bytes"
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"

	"github.com/orangu/orangu/internal/secrets"
)

// These say why a file can be neither reviewed nor skipped, and what to do about it.
var (
	ErrNotText = errors.New("its changed lines are not UTF-8 text. If it is text, save it as UTF-8, " +
		`or name its encoding in orangu.conf on the base branch, as in [path "*.aspx"] encoding = utf-16le`)
	ErrExecutable = errors.New("it is executable, and its changed lines are not UTF-8 text. " +
		"If it is no program, run `git update-index --chmod=-x` on it")
	ErrInLFS = errors.New("its content is in Git LFS, and its name is not that of a binary type. " +
		"If it is text, store it in git itself")
	ErrWasText = errors.New("it was text, and is not any more")
)

var lfsPointer = regexp.MustCompile(`\Aversion https://git-lfs\.github\.com/spec/v1\r?\n` +
	`oid sha256:[0-9a-f]{64}\r?\nsize [0-9]+\r?\n?\z`)

// Content is what one side of an entry holds.
type Content struct {
	// Data is the whole content or, if Oversize is set, its start.
	Data     []byte
	Oversize bool
}

// version is one side of a change as it was read.
type version struct {
	decoded
	// lines have their endings. There are none if skip says why.
	lines []string
	skip  Skip
}

// readAfter reads what the change brings, which has to be reviewed or excused.
func readAfter(side Side, content Content) (version, error) {
	text := decode(side, content.Data)
	mayBeExcused := side.Kind == Regular && !hasSourceName(side.Path) && !strings.HasPrefix(text.text, "#!")
	if lfsPointer.Match(content.Data) {
		if !mayBeExcused || binaryByName(side.Path) == "" {
			return version{}, ErrInLFS
		}
		return version{skip: SkipLFS}, nil
	}
	if skip := binaryReason(side, content, text); skip != "" && mayBeExcused {
		return version{skip: skip}, nil
	}
	return readLines(side, content, text)
}

// readBefore reads what the change removes. Nothing can slip in that way,
// so what nobody could read is left out, whatever its kind.
func readBefore(side Side, content Content) (version, error) {
	text := decode(side, content.Data)
	if lfsPointer.Match(content.Data) {
		return version{skip: SkipLFS}, nil
	}
	if !hasSourceName(side.Path) {
		if skip := binaryReason(side, content, text); skip != "" {
			return version{skip: skip}, nil
		}
		if strings.Contains(text.text, "\x00") {
			return version{skip: SkipBinary}, nil
		}
	}
	return readLines(side, content, text)
}

func readLines(side Side, content Content, text decoded) (version, error) {
	if content.Oversize || strings.Count(text.text, "\n") > MaxFileLines {
		return version{}, ErrTooLarge
	}
	if isNotebook(side.Path) {
		text.text = withoutInertOutputs(text.text)
	}
	return version{decoded: text, lines: slices.Collect(strings.Lines(text.text))}, nil
}

// binaryReason gives the reason to skip content that is no code, or "".
func binaryReason(side Side, content Content, text decoded) Skip {
	sample := text.text
	if content.Oversize {
		// The sample may end within a character.
		sample = sample[:strings.LastIndexAny(sample, "\n ")+1]
	}
	named, isText := binaryByName(side.Path), text.isText(sample)
	switch {
	case len(content.Data) == 0 || side.Wanted && isText:
		return ""
	// A drawing that holds a token is reviewed, so that the rule on secrets sees it.
	case isSVG(side.Path) && !content.Oversize && isPlainDrawing(text.text) && !secrets.HoldsCertain(text.text):
		return SkipAsset
	case named != "" && !isText:
		return named
	// Text that merely starts like a binary format, as a line with "MZ" or "GIF89a" does, needs the name too.
	case (named != "" || !isText) && isBinaryFormat(content.Data):
		return cmp.Or(named, SkipBinary)
	}
	return ""
}

func isBinaryFormat(data []byte) bool {
	format := mimetype.Detect(data)
	// The root of all formats stands for one that is not known.
	if format.Parent() == nil {
		return false
	}
	for ; format != nil; format = format.Parent() {
		if format.Is("text/plain") {
			return false
		}
	}
	return true
}

// sameContent reports whether both sides hold the same bytes, and mean the same by them.
func sameContent(entry Entry, before, after Content) bool {
	old, updated := entry.Old, entry.New
	if !old.Exists() || !updated.Exists() || (old.Kind == Symlink) != (updated.Kind == Symlink) {
		return false
	}
	if before.Oversize || after.Oversize {
		return old.ID != "" && old.ID == updated.ID
	}
	return bytes.Equal(before.Data, after.Data)
}
