package infrastructure

import (
	"slices"
	"strings"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
)

// newFaults gives the faults that the change brings about. One may lie on an untouched line, as a selector does
// when the label that it matched is renamed.
func newFaults(f *format.Format, diff *change.Diff) ([]format.Fault, error) {
	faults, err := find(f, diff.Entry.New, diff.Lines)
	if len(faults) == 0 || diff.Entry.Whole || !diff.Entry.Old.Exists() {
		return faults, err
	}
	return broughtAbout(f, diff, faults), nil
}

// broughtAbout leaves out the faults that the file had before.
func broughtAbout(f *format.Format, diff *change.Diff, faults []format.Fault) []format.Fault {
	newLine, isKept := map[int]int{}, map[int]bool{}
	for _, row := range diff.Rows {
		if row.Op == change.Keep {
			newLine[row.Old] = row.New
			isKept[row.New] = true
		}
	}
	old, err := find(f, diff.Entry.Old, diff.Before())
	if err != nil {
		// What was wrong before is unknown, so the change answers only for its own lines.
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

func wherever(f format.Fault) identity {
	f.Line = 0
	return identityOf(f)
}

func howeverNamed(f format.Fault) identity {
	f.Subject = ""
	return identityOf(f)
}

// identities are the ways to know a fault again, the surest first: nothing about it has changed,
// it has moved, or its subject was renamed.
var identities = []func(format.Fault) identity{identityOf, wherever, howeverNamed}

// without leaves out one of the faults for each of the others that has its identity.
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
