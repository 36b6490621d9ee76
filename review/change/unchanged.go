package change

// AsIs returns an unchanged file as a diff with no edits, so that a finding can be placed in it.
// A file that is not text, or exceeds the size limits, has no lines.
func AsIs(side Side, content Content) *Diff {
	entry := Entry{Old: side, New: side}
	read, err := readBefore(side, content)
	if err != nil {
		return &Diff{Entry: entry}
	}
	return newDiff(entry, read.lines, read.lines)
}
