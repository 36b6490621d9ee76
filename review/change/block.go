package change

import "slices"

// Block is a run of consecutive changed rows. Its removed rows come first.
// A hunk is one or more blocks with the context around them; see [Diff.Hunks].
type Block struct {
	// Rows is the block's position in the diff's Rows.
	Rows    Span
	Removed []Row
	// Added is the position of the added lines in the diff's Lines. If there are none, it is empty, and
	// starts at the line that follows the removed ones.
	Added Span
}

// Blocks returns the diff's changes in order.
func (d *Diff) Blocks() []Block {
	var blocks []Block
	// A row's index in Lines is less than that in Rows by the number of removed rows above it.
	removedAbove := 0
	for _, at := range d.edits {
		if len(blocks) == 0 || blocks[len(blocks)-1].Rows.To != at {
			line := at - removedAbove
			blocks = append(blocks, Block{Rows: Span{at, at}, Added: Span{line, line}})
		}
		block := &blocks[len(blocks)-1]
		block.Rows.To++
		if d.Rows[at].Op == Remove {
			block.Removed = d.Rows[block.Rows.From:block.Rows.To]
			removedAbove++
		} else {
			block.Added.To++
		}
	}
	return blocks
}

// Touched returns, in order, the numbers of the lines that were added or that follow a removal.
// If the end of the file was removed, that includes the last remaining line.
func (d *Diff) Touched() (lines []int) {
	for _, block := range d.Blocks() {
		for line := block.Added.From; line < block.Added.To; line++ {
			lines = append(lines, line+1)
		}
		if block.Added.Len() == 0 && len(d.Lines) > 0 {
			lines = append(lines, min(block.Added.From+1, len(d.Lines)))
		}
	}
	// The last line may follow one removal and precede another.
	return slices.Compact(lines)
}
