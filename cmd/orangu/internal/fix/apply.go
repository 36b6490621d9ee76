package fix

import (
	"errors"
	"slices"
	"strings"

	"github.com/orangu/orangu/cmd/orangu/internal/files"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

const byteOrderMark = "\uFEFF"

// Apply puts a finding's replacement into its file, if that is still as it was reviewed.
// The file keeps its line endings and its byte order mark.
func Apply(tree files.Tree, file review.File, finding review.Finding) error {
	was, err := tree.Read(file.Path)
	if err != nil {
		return err
	}
	text, hadMark := strings.CutPrefix(was, byteOrderMark)
	lines := slices.Collect(strings.Lines(text))
	inFile := finding.Line >= 1 && finding.Line <= finding.EndLine && finding.EndLine <= len(lines)
	if change.DigestOf(lines) != file.Digest || !inFile {
		return errors.New("the file has changed since it was reviewed, or is not UTF-8; review it again")
	}
	last := lines[finding.EndLine-1]
	ending := last[len(strings.TrimRight(last, "\r\n")):]
	replacement := files.WithEndingsOf(was, strings.TrimRight(finding.Replacement, "\r\n")) + ending
	text = strings.Join(slices.Replace(lines, finding.Line-1, finding.EndLine, replacement), "")
	if hadMark {
		text = byteOrderMark + text
	}
	return tree.Replace(file.Path, &was, text)
}
