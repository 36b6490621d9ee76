package change

// This file decides whether a file can be skipped because of its content. A file is skipped as binary only if it is not
// executable, and either its content is in a known binary format, or it has a binary type's name and is not text. Any
// other unreadable content is an error, which leaves the file's checks incomplete.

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
		"If it is not a program, run `git update-index --chmod=-x` on it")
	ErrInLFS = errors.New("its content is in Git LFS, and its name is not that of a binary type. " +
		"If it is text, store it in git itself")
	ErrWasText = errors.New("it changed from text to binary")
)

var lfsPointer = regexp.MustCompile(`\Aversion https://git-lfs\.github\.com/spec/v1\r?\n` +
	`oid sha256:[0-9a-f]{64}\r?\nsize [0-9]+\r?\n?\z`)

// Content is the bytes of one side of an entry.
type Content struct {
	// Data is the full content or, if Oversize is set, only its start.
	Data     []byte
	Oversize bool
}

// version is one side of a change as it was read.
type version struct {
	decoded
	// lines include their line endings. They are empty if skip is set.
	lines []string
	skip  Skip
}

// readAfter reads the new side of a file, which must either be reviewed or have a valid reason to be skipped.
func readAfter(side Side, content Content) (version, error) {
	text := decode(side, content.Data)
	mayBeSkipped := side.Kind == Regular && !hasSourceName(side.Path) && !strings.HasPrefix(text.text, "#!")
	if lfsPointer.Match(content.Data) {
		if !mayBeSkipped || binaryByName(side.Path) == "" {
			return version{}, ErrInLFS
		}
		return version{skip: SkipLFS}, nil
	}
	if skip := binaryReason(side, content, text); skip != "" && mayBeSkipped {
		return version{skip: skip}, nil
	}
	return readLines(side, content, text)
}

// readBefore reads the old side of a file. It is more lenient than readAfter: removed content cannot smuggle in code,
// so unreadable content is skipped even if the file was executable.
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

// binaryReason returns the reason to skip content that is not code, or "".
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
	// An SVG that contains a secret is not skipped, so that the secrets rule sees it.
	case isSVG(side.Path) && !content.Oversize && isPlainDrawing(text.text) && !secrets.HoldsCertain(text.text):
		return SkipAsset
	case named != "" && !isText:
		return named
	// Text can start with a binary format's signature by chance, such as "MZ" or "GIF89a", so text is skipped only if
	// it has a binary type's name too.
	case (named != "" || !isText) && isBinaryFormat(content.Data):
		return cmp.Or(named, SkipBinary)
	}
	return ""
}

func isBinaryFormat(data []byte) bool {
	format := mimetype.Detect(data)
	// The detector returns its root type, which has no parent, for an unknown format.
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

// sameContent reports whether both sides have the same bytes. A symlink and a regular file never count as the same.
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
