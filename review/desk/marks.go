package desk

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/run"
)

// Version is the format of stored Marks.
const Version = 1

// Decision is a person's mark on a file.
type Decision string

// The decisions. A file starts with none.
const (
	Approve Decision = "approved"
	Reject  Decision = "rejected"
)

// Marks is all that a person has said about one branch.
type Marks struct {
	Version int                   `json:"version"`
	Files   map[string]*FileMarks `json:"files"`
	Notes   []string              `json:"notes,omitempty"`
}

// FileMarks is what they have said about one file.
type FileMarks struct {
	Decision Decision `json:"decision,omitempty"`
	// Digest identifies the version of the change that the marks refer to.
	Digest   string    `json:"digest,omitempty"`
	Comments []Comment `json:"comments,omitempty"`
}

// Comment is a person's comment on a line. Line 0 means the file itself, as when the commented line has been removed.
type Comment struct {
	Place
	Category change.Category `json:"category"`
	Text     string          `json:"text"`
}

// Place is a line, with enough of its text to find it again.
type Place struct {
	Line int `json:"line"`
	// Around contains the line above, the line itself and the line below.
	Around [3]string `json:"around"`
}

// PlaceOf describes a line of a text.
func PlaceOf(lines []string, line int) Place {
	place := Place{Line: line}
	for i := range place.Around {
		if at := line - 2 + i; line > 0 && at >= 0 && at < len(lines) {
			place.Around[i] = strings.TrimSpace(lines[at])
		}
	}
	return place
}

// text returns the text of the line itself.
func (p Place) text() string { return p.Around[1] }

// A match needs a score of ownLineWeight. The line's own text reaches that, and so do both neighbours, but one
// neighbour does not.
const (
	ownLineWeight   = 5
	neighbourWeight = 3
)

// Find returns the line that best matches the place, preferring the nearest among equals, or 0 if none matches.
func (p Place) Find(lines []string) int {
	distance := func(line int) int { return max(line-p.Line, p.Line-line) }
	best, bestScore := 0, 0
	for line := 1; line <= len(lines); line++ {
		score := p.likeness(PlaceOf(lines, line))
		better := score > bestScore || score == bestScore && distance(line) < distance(best)
		if score >= ownLineWeight && better {
			best, bestScore = line, score
		}
	}
	return best
}

// likeness scores how well two places match. Blank lines do not count, since they are everywhere.
func (p Place) likeness(other Place) int {
	score := 0
	for i, weight := range [3]int{neighbourWeight, ownLineWeight, neighbourWeight} {
		if p.Around[i] != "" && p.Around[i] == other.Around[i] {
			score += weight
		}
	}
	return score
}

// rename moves a file's marks to its new path, unless that has marks of its own.
func (m *Marks) rename(from, to string) {
	if m.Files[from] != nil && m.Files[to] == nil {
		m.Files[to] = m.Files[from]
		delete(m.Files, from)
	}
}

// Of returns a file's marks, which start empty.
func (m *Marks) Of(path string) *FileMarks {
	if m.Files == nil {
		m.Files = map[string]*FileMarks{}
	}
	if m.Files[path] == nil {
		m.Files[path] = &FileMarks{}
	}
	return m.Files[path]
}

// Follow brings the marks up to date with the file. If the file has changed, its approval is withdrawn, and each
// comment moves with its line.
func (f *FileMarks) Follow(digest string, lines []string) {
	if f.Digest == digest {
		return
	}
	f.Digest = digest
	if f.Decision == Approve {
		f.Decision = ""
	}
	for i := range f.Comments {
		comment := &f.Comments[i]
		if line := comment.Find(lines); line > 0 {
			comment.Place = PlaceOf(lines, line)
		} else {
			// Around is kept, so the comment finds its line again if the line is restored.
			comment.Line = 0
		}
	}
}

// CommentAt returns the first comment on a line, or an empty one.
func (f *FileMarks) CommentAt(line int) Comment {
	if at := slices.IndexFunc(f.Comments, func(c Comment) bool { return c.Line == line }); at >= 0 {
		return f.Comments[at]
	}
	return Comment{Category: change.Overall}
}

// SetComment replaces the first comment on the line. A comment with no text only removes the old one.
func (f *FileMarks) SetComment(comment Comment) {
	if at := slices.IndexFunc(f.Comments, func(c Comment) bool { return c.Line == comment.Line }); at >= 0 {
		f.Comments = slices.Delete(f.Comments, at, at+1)
	}
	if strings.TrimSpace(comment.Text) != "" {
		f.Comments = append(f.Comments, comment)
	}
}

// File converts the marks to a report's entry for item. diff is nil if there is none to show. Secrets, and the given
// keys, are masked in the result.
func (f *FileMarks) File(item change.Item, diff *change.Diff, by string, keys ...string) review.File {
	file := review.NewFile(item)
	file.Checks = nil
	if item.Skip != "" && f.Decision != Reject && len(f.Comments) == 0 {
		return file
	}
	diff = cmp.Or(diff, &change.Diff{Entry: item.Entry})
	masker := secrets.Masker{}.With(keys...)
	placer := sync.OnceValue(func() *review.Placer { return review.NewPlacer(diff, run.Masked(diff, keys...), nil) })
	var comments []review.Finding
	for _, comment := range f.Comments {
		claim := review.Claim{Line: comment.Line, Severity: review.Info, Confidence: 100, Message: masker.Text(comment.Text)}
		origin := review.Origin{Checker: review.Person, Category: comment.Category}
		finding := placer().Place(claim, origin, review.Advise)
		finding.By, finding.Category = by, comment.Category
		comments = append(comments, finding)
	}
	file.Skip, file.Checks = "", []review.Check{review.Marked(f.Decision != "", comments)}
	if f.Decision == Reject {
		file.Reject(by, change.Overall, "")
	}
	return file
}
