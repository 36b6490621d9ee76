package repair

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"text/template"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review/change"
)

// method goes into the digest of the prompts. Raise it with any change to the
// code that alters the text from which a feature is scored, or what a feature means, so that
// calibrations that were fitted before the change are refused.
const method = 1

//go:embed prompts/*.txt
var promptFiles embed.FS

var prompts = template.Must(template.ParseFS(promptFiles, "prompts/*.txt"))

// PromptDigest identifies all that a calibration depends on, other than the model.
func PromptDigest() string {
	sum := sha256.New()
	fmt.Fprintln(sum, method)
	names, _ := fs.Glob(promptFiles, "prompts/*.txt") // the pattern is valid
	for _, name := range names {
		// The wording of an explanation has no part in any score.
		if name == "prompts/explain.txt" {
			continue
		}
		text, _ := promptFiles.ReadFile(name) // it was just listed
		fmt.Fprintf(sum, "%s %q\n", name, text)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:8])
}

// promptFields are the values that a prompt may name.
type promptFields struct {
	Path, Instructions, Old, New string
}

func prompt(name string, fields promptFields) string {
	var text strings.Builder
	// The templates are our own, and name only these fields.
	_ = prompts.ExecuteTemplate(&text, name+".txt", fields)
	return strings.TrimSpace(text.String())
}

// A listing is lines of a file as the model sees them, in a fenced block.
//
// The code is shown as the assistant's own earlier reply. That way the endpoint that scores a repair can also score the
// unchanged code, and each later question finds the code in the server's cache.
type listing struct {
	// text is the block without its closing fence, which is how a reply starts.
	text  string
	fence string
	// first is the index in the file of the listing's first line. starts has the offset in text of each line and of the end.
	first  int
	starts []int
}

// newListing fences the lines of a range. The heading, if any, goes above them.
func newListing(language, heading string, lines []string, shown change.Span) listing {
	l := listing{fence: "```", first: shown.From}
	code := heading + strings.Join(lines[shown.From:shown.To], "\n")
	// Text under review must not be able to close the block.
	for strings.Contains(code, l.fence) {
		l.fence += l.fence
	}
	opening := l.fence + language + "\n"
	offset := len(opening) + len(heading)
	for _, line := range lines[shown.From:shown.To] {
		l.starts = append(l.starts, offset)
		offset += len(line) + 1
	}
	l.starts = append(l.starts, offset)
	l.text = opening + code + "\n"
	return l
}

// closed returns the block with its closing fence.
func (l listing) closed() string { return l.text + l.fence }

// offset is where a line of the file starts in the text.
func (l listing) offset(line int) int { return l.starts[line-l.first] }

// lineAt returns the line of the file that contains a byte of the text. A line's ending belongs to it.
func (l listing) lineAt(offset int) int {
	line := l.first - 1
	for _, start := range l.starts {
		if start <= offset {
			line++
		}
	}
	return line
}

// span covers some lines, from the line ending before them to the one after.
// A token often joins a line's ending to the indentation of the next.
func (l listing) span(lines change.Span) inference.Span {
	return inference.Span{Start: l.offset(lines.From) - 1, End: l.offset(lines.To)}
}

// moved translates a span into the offsets of another listing of the same file.
func (l listing) moved(span inference.Span, to listing) inference.Span {
	line := max(l.first, to.first)
	shift := to.offset(line) - l.offset(line)
	// A whitespace token may reach beyond the lines that the other listing has.
	return inference.Span{Start: max(span.Start+shift, to.starts[0]-1), End: min(span.End+shift, len(to.text))}
}

// opening returns the messages that ask to see the file. A listing is the assistant's reply to them.
func opening(path string) []inference.Message {
	return []inference.Message{
		{Role: inference.System, Content: prompt("system", promptFields{})},
		{Role: inference.User, Content: prompt("show", promptFields{Path: strings.Join(strings.Fields(path), " ")})},
	}
}

// asking is the conversation that shows some code, and then asks a question about it.
func asking(path string, code listing, question string) []inference.Message {
	return append(opening(path),
		inference.Message{Role: inference.Assistant, Content: code.closed()},
		inference.Message{Role: inference.User, Content: question},
	)
}
