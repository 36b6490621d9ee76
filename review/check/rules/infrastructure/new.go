package infrastructure

import (
	"slices"
	"strings"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
)

// newFaults returns the faults that the change introduces. A new fault may be on an unchanged line: renaming a label,
// for example, breaks the selector that matched it.
func newFaults(f *format.Format, diff *change.Diff) ([]format.Fault, error) {
	faults, err := find(f, diff.Entry.New, diff.Lines)
	if len(faults) == 0 || diff.Entry.Whole || !diff.Entry.Old.Exists() {
		return faults, err
	}
	return introducedFaults(f, diff, faults), nil
}

// introducedFaults removes the faults that the file already had before the change.
func introducedFaults(f *format.Format, diff *change.Diff, faults []format.Fault) []format.Fault {
	newLine, isKept := map[int]int{}, map[int]bool{}
	for _, row := range diff.Rows {
		if row.Op == change.Keep {
			newLine[row.Old] = row.New
			isKept[row.New] = true
		}
	}
	old, err := find(f, diff.Entry.Old, diff.Before())
	if err != nil {
		// The old version could not be read, so its faults are unknown. Report only the faults on changed lines.
		return slices.DeleteFunc(faults, func(fault format.Fault) bool { return isKept[fault.Line] })
	}
	for i := range old {
		old[i].Line = newLine[old[i].Line]
	}
	for _, identify := range identities {
		faults, old = without(faults, old, identify), without(old, faults, identify)
	}
	return faults
}

func find(f *format.Format, side change.Side, lines []string) ([]format.Fault, error) {
	text := strings.TrimPrefix(strings.Join(lines, "\n"), "\uFEFF")
	return f.Find(strings.ToLower(side.Path), text+"\n")
}

// identity is what an old fault and a new one must share to count as the same.
type identity struct {
	rule, subject string
	line          int
	mayBeMeant    bool
}

func identityOf(f format.Fault) identity {
	return identity{rule: f.Rule.ID, subject: f.Subject, line: f.Line, mayBeMeant: f.MayBeMeant}
}

func ignoringLine(f format.Fault) identity {
	f.Line = 0
	return identityOf(f)
}

func ignoringSubject(f format.Fault) identity {
	f.Subject = ""
	return identityOf(f)
}

// identities are the ways to match a new fault with an old one, most reliable first: it is unchanged, it has moved, or
// its subject was renamed.
var identities = []func(format.Fault) identity{identityOf, ignoringLine, ignoringSubject}

// without returns faults minus others, as multisets: each fault in others cancels one fault with the same identity.
func without(faults, others []format.Fault, identify func(format.Fault) identity) []format.Fault {
	count := map[identity]int{}
	for _, other := range others {
		count[identify(other)]++
	}
	var left []format.Fault
	for _, fault := range faults {
		id := identify(fault)
		count[id]--
		if count[id] < 0 {
			left = append(left, fault)
		}
	}
	return left
}
