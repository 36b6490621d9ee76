package change

// Span is a half-open range [From, To) of indexes, which start at 0: of a diff's edits, of its rows or of a file's lines.
type Span struct{ From, To int }

// Len counts the indexes in the span.
func (s Span) Len() int { return s.To - s.From }

// Overlaps reports whether the two spans share an index. An empty span overlaps nothing.
func (s Span) Overlaps(other Span) bool { return max(s.From, other.From) < min(s.To, other.To) }

// Lines converts a span of a file's lines to 1-based line numbers. The span must not be empty.
func (s Span) Lines() LineRange { return LineRange{Start: s.From + 1, End: s.To} }

// LineRange is an inclusive range of 1-based lines.
type LineRange struct {
	Start int `json:"start"`
	End   int `json:"end"`
}
