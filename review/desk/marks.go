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
	// Digest is that of the change that they decided on.
	Digest   string    `json:"digest,omitempty"`
	Comments []Comment `json:"comments,omitempty"`
}

// Comment is on a line, or with line 0 on a file that no longer has it.
type Comment struct {
	Place
	Category change.Category `json:"category"`
	Text     string          `json:"text"`
}

// Place is a line, with enough of its text to find it again.
type Place struct {
	Line int `json:"line"`
	// Around holds the line above, the line itself and the line below.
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

// text is that of the line itself.
func (p Place) text() string { return p.Around[1] }

// The line itself is enough to know a place by, and so are both its neighbours, but one neighbour is not.
const (
	ownLineWeight   = 5
	neighbourWeight = 3
)

// Find gives the line that is most like the place, and nearest to it, or 0.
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

// likeness counts no blank line, since those are everywhere.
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

// Of gives a file's marks, which start empty.
func (m *Marks) Of(path string) *FileMarks {
	if m.Files == nil {
		m.Files = map[string]*FileMarks{}
	}
	if m.Files[path] == nil {
		m.Files[path] = &FileMarks{}
	}
	return m.Files[path]
}

// Follow brings the marks up to date with the file: if it has changed, its
// approval lapses, and each comment moves with its line.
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
			// It keeps its text, and so finds its line again if that comes back.
			comment.Line = 0
		}
	}
}

// CommentAt gives the first comment on a line, or an empty one.
func (f *FileMarks) CommentAt(line int) Comment {
	if at := slices.IndexFunc(f.Comments, func(c Comment) bool { return c.Line == line }); at >= 0 {
		return f.Comments[at]
	}
	return Comment{Category: change.Overall}
}

// SetComment replaces the first comment on the line. One with no text only removes it.
func (f *FileMarks) SetComment(comment Comment) {
	if at := slices.IndexFunc(f.Comments, func(c Comment) bool { return c.Line == comment.Line }); at >= 0 {
		f.Comments = slices.Delete(f.Comments, at, at+1)
	}
	if strings.TrimSpace(comment.Text) != "" {
		f.Comments = append(f.Comments, comment)
	}
}

// File gives the review of an item. Its diff is nil if there is none to show. Secrets are masked in it, and so are keys.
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
