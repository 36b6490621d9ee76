package change

// rowOverhead allows for the number and marker that a prompt puts before a line.
const rowOverhead = 9

// Window is the part of a diff that one request to a model shows.
type Window struct {
	// Edits are the changed lines that this window covers.
	Edits Span
	// Runs are the rows shown, grouped into runs of adjacent rows.
	Runs [][]Row
	// Size is the cost of the rows in bytes.
	Size int
}

// All is the span of every edit.
func (d *Diff) All() Span { return Span{0, len(d.edits)} }

// Window returns the largest window that starts at span's first edit, stays within span and costs at most budget bytes.
// That is the full file if it fits. A window always contains at least one edit, even if that exceeds the budget.
func (d *Diff) Window(span Span, budget int) Window {
	if span == d.All() {
		if size := cost(d.Rows); size <= budget {
			return Window{Edits: span, Runs: [][]Row{d.Rows}, Size: size}
		}
	}
	// Edits matter more than their context, so the number of context rows scales with the budget.
	// It shrinks further if long lines of context would not fit.
	return d.packWithin(span, budget, min(max(budget/400, ContextRows), 40))
}

// ContextRows is how many unchanged rows a plain diff has on each side of an edit.
const ContextRows = 3

// Hunks is Window for a plain diff: it has only a few rows around each edit, whatever the budget.
func (d *Diff) Hunks(span Span, budget int) Window { return d.packWithin(span, budget, ContextRows) }

// packWithin halves reach, the number of context rows around each edit, until the window fits the budget.
func (d *Diff) packWithin(span Span, budget, reach int) Window {
	for {
		window := d.pack(span, budget, reach)
		if window.Size <= budget || reach == 0 {
			return window
		}
		reach /= 2
	}
}

// pack takes edits in order, each with reach rows around it, until the budget is spent.
func (d *Diff) pack(span Span, budget, reach int) Window {
	window := Window{Edits: Span{span.From, span.From}}
	runStart, runEnd := 0, -1
	for _, row := range d.edits[span.From:span.To] {
		from, to := max(row-reach, runEnd, 0), min(row+reach+1, len(d.Rows))
		size := cost(d.Rows[from:to])
		if window.Edits.Len() > 0 && window.Size+size > budget {
			break
		}
		if from != runEnd {
			runStart = from
			window.Runs = append(window.Runs, nil)
		}
		runEnd = to
		window.Runs[len(window.Runs)-1] = d.Rows[runStart:runEnd]
		window.Size += size
		window.Edits.To++
	}
	return window
}

func cost(rows []Row) int {
	size := 0
	for _, row := range rows {
		size += len(row.Text) + rowOverhead
	}
	return size
}

// Shown returns the ranges of lines in the window, as numbered after the change,
// or before it if the change left no line.
func (d *Diff) Shown(window Window) []LineRange {
	var ranges []LineRange
	for _, run := range window.Runs {
		var shown LineRange
		for _, row := range run {
			line := row.New
			if len(d.Lines) == 0 {
				line = row.Old
			}
			if line == 0 {
				continue
			}
			if shown.Start == 0 {
				shown.Start = line
			}
			shown.End = line
		}
		if shown.Start > 0 {
			ranges = append(ranges, shown)
		}
	}
	return ranges
}
