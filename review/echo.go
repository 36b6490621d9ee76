package review

// This file finds the findings that repeat one another, so that people read each fault once.
// fault.go says which rules and tools report the same faults.

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/orangu/orangu/review/change"
)

const (
	// sameRemark is the share of words that two messages on one line must have in common.
	sameRemark = 0.4
	// A file's review and the whole-change check see other code, and so say the same in fewer of the same words.
	sameRemarkAnew = 0.25
	// Shorter words are mostly articles and the like, which any two messages share.
	shortestTellingWord = 4
	// mostOriginals keeps the work linear where many findings share a line, as all those on a whole file do.
	mostOriginals = 64
)

// MarkEchoes marks each finding that repeats a weightier one, even in another file, and lets a waiver cover
// the same fault as other checkers report it. It is for whoever is making the report.
func (r *Report) MarkEchoes() {
	files := slices.Collect(r.FilesWithFindings())
	shareWaivers(files...)
	for _, file := range files {
		file.staySkipped()
	}
	markEchoes(files...)
}

// markEchoes changes no state. A finding that is set aside stands for no other.
func markEchoes(files ...*File) {
	var standing []*remark
	for next := range remarksIn(files) {
		next.Echoes = ""
		if next.Stands() {
			standing = append(standing, next)
		}
	}
	for echo, original := range echoesAmong(standing) {
		echo.Echoes = original.Fingerprint
	}
}

// shareWaivers dismisses the echoes that were hidden behind a finding when a person dismissed it.
func shareWaivers(files ...*File) {
	all := slices.DeleteFunc(slices.Collect(remarksIn(files)), func(next *remark) bool { return next.Withdrawn != "" })
	if !slices.ContainsFunc(all, func(next *remark) bool { return next.Dismissed != nil }) {
		return
	}
	for echo, original := range echoesAmong(all) {
		if echo.Dismissed == nil && original.SharesWaiverWith(*echo.Finding) {
			echo.Dismissed = original.Dismissed
		}
	}
}

// SharesWaiverWith reports whether a waiver of the finding covers one of its echoes too.
// Two findings of a model's that are alike only in their words each need their own.
func (f Finding) SharesWaiverWith(echo Finding) bool {
	return f.Checker != echo.Checker && f.Rule+echo.Rule != "" && f.Severity.Compare(echo.Severity) <= 0 && f.Waivable() && echo.Waivable()
}

// Repeats reports whether a report would show the finding as an echo of an earlier one in its file. Each has its Category.
func (f Finding) Repeats(earlier Finding) bool {
	return (&remark{Finding: &f, category: f.Category}).repeats(&remark{Finding: &earlier, category: earlier.Category})
}

// remark is a finding, with what it is compared by.
type remark struct {
	*Finding
	// oldPath is the file's before the change.
	path, oldPath string
	category      change.Category
	// fault is nil for a finding whose rule is in no row of [faults], and for one with no rule.
	fault *faultKind
	// echoes are those that it stands for so far.
	echoes []*remark
	// words and subject are read from the message when the finding is first compared, since most never are.
	words   []string
	subject string
	isRead  bool
}

func remarksIn(files []*File) iter.Seq[*remark] {
	return func(yield func(*remark) bool) {
		for _, file := range files {
			for category, finding := range file.AllFindings() {
				next := &remark{
					Finding: finding, path: file.Path, oldPath: cmp.Or(file.OldPath, file.Path), category: category, fault: faultOf[finding.Rule],
				}
				if !yield(next) {
					return
				}
			}
		}
	}
}

// echoesAmong yields each remark that repeats a weightier one, with that one.
func echoesAmong(remarks []*remark) iter.Seq2[*remark, *remark] {
	slices.SortStableFunc(remarks, byPrecedence)
	return func(yield func(echo, original *remark) bool) {
		originals := index{}
		for _, next := range remarks {
			original := originals.repeatedBy(next)
			if original == nil {
				originals.add(next)
				continue
			}
			original.echoes = append(original.echoes, next)
			if !yield(next, original) {
				return
			}
		}
	}
}

// byPrecedence puts first what policy blocks on, then what is reproduced, then the gravest, then the most certain.
func byPrecedence(a, b *remark) int {
	advises := func(r *remark) int {
		if r.ruling == Advise {
			return 1
		}
		return 0
	}
	lacksTest := func(r *remark) int {
		if r.Evidence.IsReproduced() {
			return 0
		}
		return 1
	}
	order := cmp.Or(cmp.Compare(advises(a), advises(b)), cmp.Compare(lacksTest(a), lacksTest(b)))
	order = cmp.Or(order, a.Severity.Compare(b.Severity), cmp.Compare(b.Confidence, a.Confidence))
	return cmp.Or(order, cmp.Compare(a.rank(), b.rank()), cmp.Compare(b.Rule, a.Rule))
}

// rank is the place of the finding's rule among those for its kind of fault. A finding of no known kind comes last.
func (r *remark) rank() int {
	if r.fault == nil {
		return len(faultOf)
	}
	return slices.Index(r.fault.rules, r.Rule)
}

// spot is a line of a file, or with line 0 the file as a whole.
type spot struct {
	path string
	line int
}

// spots gives the places at which a finding can meet another. One that is very long counts by its start.
func (r *remark) spots() (spots []spot) {
	for line := r.Line; line <= min(max(r.EndLine, r.Line), r.Line+longestOverlap); line++ {
		spots = append(spots, spot{r.path, line})
	}
	if (r.fault == unparsable || slices.Contains(missingModule, r.Rule)) && r.Line > 0 {
		spots = append(spots, spot{r.path, 0})
	}
	for _, use := range r.uses() {
		spots = append(spots, spot{use.Path, use.Line}, spot{use.Path, 0})
	}
	return spots
}

// index holds the findings that repeat no other, by their spots and in the order of their precedence.
type index map[spot][]*remark

func (x index) add(original *remark) {
	for _, at := range original.spots() {
		if len(x[at]) < mostOriginals {
			x[at] = append(x[at], original)
		}
	}
}

// repeatedBy gives the original that a finding repeats, or nil. The lines beside its own are tried last.
func (x index) repeatedBy(later *remark) *remark {
	beside := []spot{{later.path, later.Line - 1}, {later.path, max(later.EndLine, later.Line) + 1}}
	for _, at := range append(later.spots(), beside...) {
		if found := slices.IndexFunc(x[at], later.repeats); found >= 0 {
			return x[at][found]
		}
	}
	return nil
}

func (r *remark) repeats(earlier *remark) bool {
	r.read()
	earlier.read()
	if r.path != earlier.path {
		return earlier.isBrokenAt(r) || len(r.uses()) == 1 && r.isBrokenAt(earlier)
	}
	// The repair pass only guesses at what is wrong, so it has nothing to add on a line where a rule knows.
	// A repair may start above the faulty line.
	if r.Checker == Repair && earlier.Rule != "" && r.Line > 0 && r.spans(earlier.Line) {
		return true
	}
	if r.Checker != earlier.Checker && r.Rule+earlier.Rule != "" {
		return !earlier.hasEchoLike(r) && isSameFault(r, earlier)
	}
	least := sameRemark
	if checkers := []string{r.Checker, earlier.Checker}; slices.Contains(checkers, Ask) && slices.Contains(checkers, WholeChecker) {
		least = sameRemarkAnew
	} else if earlier.category == r.category {
		return false
	}
	return r.Line == earlier.Line && likeness(r, earlier) >= least
}

// hasEchoLike reports whether the finding already stands for one by the same checker under the same category.
// What a checker says twice is two faults.
func (r *remark) hasEchoLike(other *remark) bool {
	return slices.ContainsFunc(r.echoes, func(echo *remark) bool {
		return echo.Checker == other.Checker && echo.category == other.category && echo.path == other.path
	})
}

// isSameFault compares the findings of two checkers in one file, of which at least one has a rule.
func isSameFault(a, b *remark) bool {
	switch {
	case a.Rule == "":
		return a.describes(b)
	case b.Rule == "":
		return b.describes(a)
	case a.subject != "" && b.subject != "" && a.subject != b.subject:
		return false
	case a.Rule == b.Rule || a.fault != nil && a.fault == b.fault:
		// Parsers disagree on where a file goes wrong.
		return a.overlaps(b) || a.fault == unparsable
	default:
		return a.Line == b.Line && a.category != b.category && likeness(a, b) >= sameRemark
	}
}

// describes reports whether a finding with no rule, such as a model's, is about the fault that a rule has found.
func (r *remark) describes(ruled *remark) bool {
	if r.By != "" || ruled.subject != "" && !slices.Contains(identifiers(r.Message), ruled.subject) {
		return false
	}
	// A model is often a line off. That is believed only where it names what the rule names.
	isNear := r.overlaps(ruled) || ruled.subject != "" && r.Line > 0
	hasItsWords := r.FromModel() && ruled.fault != nil && ruled.fault.words != nil && ruled.fault.words.MatchString(r.Message)
	return isNear && hasItsWords || r.overlaps(ruled) && likeness(r, ruled) >= sameRemark
}

func (r *remark) overlaps(other *remark) bool { return r.spans(other.Line) || other.spans(r.Line) }

func (r *remark) spans(line int) bool { return r.Line <= line && line <= max(r.EndLine, r.Line) }

// uses gives the places that still use a definition, if the finding says that one is gone.
func (r *remark) uses() []Location {
	if r.Rule != brokenCaller {
		return nil
	}
	return r.Related
}

// isBrokenAt reports whether the finding is about a lost definition, and a tool's is about one of its uses.
func (r *remark) isBrokenAt(tools *remark) bool {
	if tools.fault != undefinedName {
		return false
	}
	// The import of a module that is gone may lie far above its uses.
	isInFile := func(use Location) bool { return use.Path == tools.path }
	if slices.Contains(missingModule, tools.Rule) && slices.ContainsFunc(r.uses(), isInFile) && tools.imports(r.oldPath) {
		return true
	}
	names := identifiers(r.path + " " + r.Message)
	isUse := func(use Location) bool {
		isNamed := tools.subject == "" || slices.Contains(names, tools.subject) || slices.Contains(identifiers(use.Message), tools.subject)
		return use.Path == tools.path && tools.spans(use.Line) && isNamed
	}
	return slices.ContainsFunc(r.uses(), isUse)
}

// imports reports whether the finding's lines name the module that a file is, or is a part of.
func (r *remark) imports(file string) bool {
	spaced := func(names []string) string { return " " + strings.Join(names, " ") + " " }
	return strings.Contains(spaced(identifiersAt(*r.Finding)), spaced(identifiers(moduleName(file))))
}

func (r *remark) read() {
	if !r.isRead {
		r.words, r.subject, r.isRead = tellingWords(r.Message), subjectOf(*r.Finding), true
	}
}

// likeness is the share of their longer words that two messages have in common.
func likeness(a, b *remark) float64 {
	shared := 0
	for _, word := range a.words {
		if _, found := slices.BinarySearch(b.words, word); found {
			shared++
		}
	}
	return 2 * float64(shared) / float64(max(len(a.words)+len(b.words), 1))
}

// tellingWords gives a message's longer words, sorted and each once.
func tellingWords(message string) []string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	words := strings.FieldsFunc(strings.ToLower(message), isSeparator)
	words = slices.DeleteFunc(words, func(word string) bool { return len(word) < shortestTellingWord })
	slices.Sort(words)
	return slices.Compact(words)
}
