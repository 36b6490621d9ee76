package change

import (
	"strings"
	"sync"
)

// maxKeptBytes limits the size of the diffs kept in memory. It allows over 1,000 files of ordinary length.
const maxKeptBytes = 16 << 20

// Diffs loads and compares each file of a change once, and shares the result among all callers.
// Once the memory limit is reached, further files are read again on each call. It is safe for concurrent use.
type Diffs struct {
	source Source

	mu        sync.Mutex
	compared  map[Entry]func() comparison
	keptBytes int
}

// comparison is the result of [Compare].
type comparison struct {
	diff *packedDiff
	skip Skip
	err  error
}

// NewDiffs reads from a source whose content must not change meanwhile.
func NewDiffs(source Source) *Diffs {
	return &Diffs{source: source, compared: map[Entry]func() comparison{}}
}

// Of is [Compare] for one of the source's files.
func (d *Diffs) Of(entry Entry) (*Diff, Skip, error) {
	d.mu.Lock()
	compare, known := d.compared[entry]
	if !known {
		compare = sync.OnceValue(func() comparison { return d.compare(entry) })
		d.compared[entry] = compare
	}
	d.mu.Unlock()
	result := compare()
	if result.diff == nil {
		return nil, result.skip, result.err
	}
	return result.diff.unpack(), "", nil
}

func (d *Diffs) compare(entry Entry) comparison {
	before, after, err := d.source.Load(entry)
	if err != nil {
		return comparison{err: err}
	}
	diff, skip, err := Compare(entry, before, after)
	if diff == nil {
		return comparison{skip: skip, err: err}
	}
	packed := pack(diff)
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.keptBytes+packed.size() > maxKeptBytes {
		delete(d.compared, entry)
	} else {
		d.keptBytes += packed.size()
	}
	return comparison{diff: packed}
}

// Texts returns both sides of a file, with a line feed after each line. It reports whether they could be read.
func (d *Diffs) Texts(entry Entry) (before, after string, isRead bool) {
	diff, _, err := d.Of(entry)
	switch {
	case err != nil:
		return "", "", false
	case diff != nil:
		return JoinLines(diff.Before()), JoinLines(diff.Lines), true
	}
	// A file that is only renamed has no diff, so load its text directly.
	old, updated, err := d.source.Load(entry)
	if err != nil || old.Oversize || updated.Oversize {
		return "", "", false
	}
	return Decode(old.Data), Decode(updated.Data), true
}

// packedDiff stores a diff in about a third of the memory: the text once, and two bytes for each row.
type packedDiff struct {
	// bare has no rows, lines or edits.
	bare Diff
	text string
	// ops say on which sides each row exists, and marks are the rows' Op fields. They differ for a line whose only
	// change is its ending or encoding: it exists on both sides, but is marked as added.
	ops, marks []Op
}

func pack(diff *Diff) *packedDiff {
	p := &packedDiff{bare: *diff, text: diff.Text(), ops: make([]Op, len(diff.Rows)), marks: make([]Op, len(diff.Rows))}
	p.bare.Rows, p.bare.Lines, p.bare.edits = nil, nil, nil
	for i, row := range diff.Rows {
		p.ops[i], p.marks[i] = row.Op, row.Op
		if row.Old > 0 && row.New > 0 {
			p.ops[i] = Keep
		}
	}
	return p
}

func (p *packedDiff) size() int { return len(p.text) + len(p.ops) + len(p.marks) }

func (p *packedDiff) unpack() *Diff {
	diff := p.bare
	diff.Lines = make([]string, 0, len(p.ops))
	before := make([]string, 0, len(p.ops))
	for i, text := range strings.Split(p.text, "\n") {
		if p.ops[i] != Add {
			before = append(before, text)
		}
		if p.ops[i] != Remove {
			diff.Lines = append(diff.Lines, text)
		}
	}
	diff.Rows = rowsOf(p.ops, before, diff.Lines)
	for i, mark := range p.marks {
		diff.Rows[i].Op = mark
		if mark != Keep {
			diff.edits = append(diff.edits, i)
		}
	}
	return &diff
}
