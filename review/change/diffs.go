package change

import "sync"

const (
	// mostKeptBytes bounds the diffs that stay in memory. That is about 1,000 files of ordinary length.
	mostKeptBytes = 40 << 20
	// rowBytes is what a row takes in memory besides its text.
	rowBytes = 56
)

// Diffs loads and compares each file of a change once, for all who ask. Past a bound on memory,
// a further file is read again each time. It is safe for concurrent use.
type Diffs struct {
	source Source

	mu        sync.Mutex
	compared  map[Entry]func() comparison
	keptBytes int
}

// comparison is what [Compare] gave.
type comparison struct {
	diff *Diff
	skip Skip
	err  error
}

// NewDiffs reads from a source whose content must not change meanwhile.
func NewDiffs(source Source) *Diffs {
	return &Diffs{source: source, compared: map[Entry]func() comparison{}}
}

// Of is [Compare] for one of the source's files. Nobody may alter the diff.
func (d *Diffs) Of(entry Entry) (*Diff, Skip, error) {
	d.mu.Lock()
	compare, known := d.compared[entry]
	if !known {
		compare = sync.OnceValue(func() comparison { return d.compare(entry) })
		d.compared[entry] = compare
	}
	d.mu.Unlock()
	result := compare()
	return result.diff, result.skip, result.err
}

func (d *Diffs) compare(entry Entry) (result comparison) {
	before, after, err := d.source.Load(entry)
	if err != nil {
		return comparison{err: err}
	}
	result.diff, result.skip, result.err = Compare(entry, before, after)
	if result.diff == nil {
		return result
	}
	size := len(before.Data) + len(after.Data) + rowBytes*len(result.diff.Rows)
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.keptBytes+size > mostKeptBytes {
		delete(d.compared, entry)
	} else {
		d.keptBytes += size
	}
	return result
}

// Texts gives both sides of a file, with a line feed after each line. It reports whether they could be read.
func (d *Diffs) Texts(entry Entry) (before, after string, isRead bool) {
	diff, _, err := d.Of(entry)
	switch {
	case err != nil:
		return "", "", false
	case diff != nil:
		return joinLines(diff.Before()), joinLines(diff.Lines), true
	}
	// A file that is only renamed has no diff, and has text all the same.
	old, updated, err := d.source.Load(entry)
	if err != nil || old.Oversize || updated.Oversize {
		return "", "", false
	}
	return Decode(old.Data), Decode(updated.Data), true
}
