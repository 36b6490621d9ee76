package change

// Span is a half-open range [From, To) of indexes, which start at 0: of a diff's edits, of its rows or of a file's lines.
type Span struct{ From, To int }

// Len counts the indexes in the span.
func (s Span) Len() int { return s.To - s.From }

// Overlaps reports whether the two have an index in common, which an empty span never has.
func (s Span) Overlaps(other Span) bool { return max(s.From, other.From) < min(s.To, other.To) }

// Lines numbers a span of a file's lines as people do. The span must not be empty.
func (s Span) Lines() LineRange { return LineRange{Start: s.From + 1, End: s.To} }

// LineRange is an inclusive range of 1-based lines.
type LineRange struct {
	Start int `json:"start"`
	End   int `json:"end"`
}
