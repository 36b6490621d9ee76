package review

// This file detects echoes, so that people read about each fault once. An echo is a finding that reports the same fault
// as another finding, which is called its original. fault.go lists the rules and tools that report the same faults.

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/orangu/orangu/review/change"
)

const (
	// minSimilarity is the share of words that two messages on one line must have in common to be echoes.
	minSimilarity = 0.4
	// minCrossFileSimilarity is lower, because a file's review and the cross-file check see different code, and so
	// describe the same fault in less similar words.
	minCrossFileSimilarity = 0.25
	// Words shorter than minKeywordLength are mostly articles and the like, which any two messages share.
	minKeywordLength = 4
	// maxOriginals limits the originals compared on one line.
	// It keeps the work linear when many findings share a line, as all file-level findings do.
	maxOriginals = 64
)

// MarkEchoes marks each finding that repeats a higher-ranked finding, even one in another file.
// It also extends a waiver to other checkers' findings of the same fault. Call it only while building the report.
func (r *Report) MarkEchoes() {
	files := slices.Collect(r.FilesWithFindings())
	shareWaivers(files...)
	for _, file := range files {
		file.staySkipped()
	}
	markEchoes(files...)
}

// markEchoes sets [Finding.Echoes], which changes no state.
// A dismissed or withdrawn finding is never an original, so it cannot hide an active finding.
func markEchoes(files ...*File) {
	var active []*remark
	for next := range remarksIn(files) {
		next.Echoes = ""
		if next.Stands() {
			active = append(active, next)
		}
	}
	for echo, original := range echoesAmong(active) {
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

// SharesWaiverWith reports whether a waiver of f also covers the given echo of f.
// Two model findings that only have similar wording each need their own waiver.
func (f Finding) SharesWaiverWith(echo Finding) bool {
	return f.Checker != echo.Checker && f.Rule+echo.Rule != "" && f.Severity.Compare(echo.Severity) <= 0 && f.Waivable() && echo.Waivable()
}

// Repeats reports whether a report would show f as an echo of an earlier finding in the same file.
// Both findings must have their Category set.
func (f Finding) Repeats(earlier Finding) bool {
	return (&remark{Finding: &f, category: f.Category}).repeats(&remark{Finding: &earlier, category: earlier.Category})
}

// remark is a finding together with the data used to compare it with other findings.
type remark struct {
	*Finding
	// oldPath is the file's path before the change.
	path, oldPath string
	category      change.Category
	// fault is nil if the finding has no rule, or if its rule is not listed in [faults].
	fault *faultKind
	// echoes are the findings found so far to repeat this one.
	echoes []*remark
	// words (see [keywords]) and subject (see [subjectOf]) are parsed from the message on first use, since most
	// findings are never compared.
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

// echoesAmong yields each remark that repeats a higher-ranked remark, together with that original.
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

// byPrecedence ranks candidates for the original: first findings that policy blocks on, then reproduced findings, then
// the most severe, then the most confident.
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

// rank is the position of the finding's rule in its [faultKind]. A finding of no known kind comes last.
func (r *remark) rank() int {
	if r.fault == nil {
		return len(faultOf)
	}
	return slices.Index(r.fault.rules, r.Rule)
}

// spot is a line of a file. Line 0 means the file in general.
type spot struct {
	path string
	line int
}

// spots returns the places where this finding may coincide with another.
// For a very long finding, only the first lines count.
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

// index maps each spot to the originals found there, in order of precedence.
type index map[spot][]*remark

func (x index) add(original *remark) {
	for _, at := range original.spots() {
		if len(x[at]) < maxOriginals {
			x[at] = append(x[at], original)
		}
	}
}

// repeatedBy returns the original that later repeats, or nil. The lines just above and below later are tried last.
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
	// The repair checker only guesses at what is wrong, so it adds nothing on a line where a rule has a finding.
	// Its range may start above the faulty line, so any line of the range counts.
	if r.Checker == Repair && earlier.Rule != "" && r.Line > 0 && r.spans(earlier.Line) {
		return true
	}
	if r.Checker != earlier.Checker && r.Rule+earlier.Rule != "" {
		return !earlier.hasEchoLike(r) && isSameFault(r, earlier)
	}
	least := minSimilarity
	if checkers := []string{r.Checker, earlier.Checker}; slices.Contains(checkers, Ask) && slices.Contains(checkers, WholeChecker) {
		least = minCrossFileSimilarity
	} else if earlier.category == r.category {
		return false
	}
	return r.Line == earlier.Line && similarity(r, earlier) >= least
}

// hasEchoLike reports whether r already has an echo with the same checker, category and file as other.
// If one checker reports two findings there, they are two different faults, and both must be shown.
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
		return a.Line == b.Line && a.category != b.category && similarity(a, b) >= minSimilarity
	}
}

// describes reports whether r, a finding with no rule (such as a model's), is about the fault that a
// rule reported in ruled.
func (r *remark) describes(ruled *remark) bool {
	if r.By != "" || ruled.subject != "" && !slices.Contains(identifiers(r.Message), ruled.subject) {
		return false
	}
	// A model is often off by a line. That is tolerated only if its message names the same identifier as the rule's.
	isNear := r.overlaps(ruled) || ruled.subject != "" && r.Line > 0
	hasItsWords := r.FromModel() && ruled.fault != nil && ruled.fault.words != nil && ruled.fault.words.MatchString(r.Message)
	return isNear && hasItsWords || r.overlaps(ruled) && similarity(r, ruled) >= minSimilarity
}

func (r *remark) overlaps(other *remark) bool { return r.spans(other.Line) || other.spans(r.Line) }

func (r *remark) spans(line int) bool { return r.Line <= line && line <= max(r.EndLine, r.Line) }

// uses returns the places that still use a removed definition, if r is a broken-caller finding.
func (r *remark) uses() []Location {
	if r.Rule != brokenCaller {
		return nil
	}
	return r.Related
}

// isBrokenAt reports whether r is about a removed definition, and the tool's finding is about one of
// its remaining uses.
func (r *remark) isBrokenAt(tools *remark) bool {
	if tools.fault != undefinedName {
		return false
	}
	// The import of a removed module may be far above its uses.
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

// imports reports whether the finding's lines name the module that the given file defines or belongs to.
func (r *remark) imports(file string) bool {
	spaced := func(names []string) string { return " " + strings.Join(names, " ") + " " }
	return strings.Contains(spaced(identifiersAt(*r.Finding)), spaced(identifiers(moduleName(file))))
}

func (r *remark) read() {
	if !r.isRead {
		r.words, r.subject, r.isRead = keywords(r.Message), subjectOf(*r.Finding), true
	}
}

// similarity is the share of keywords that two messages have in common, from 0 to 1.
func similarity(a, b *remark) float64 {
	shared := 0
	for _, word := range a.words {
		if _, found := slices.BinarySearch(b.words, word); found {
			shared++
		}
	}
	return 2 * float64(shared) / float64(max(len(a.words)+len(b.words), 1))
}

// keywords returns a message's longer words, sorted and without duplicates.
func keywords(message string) []string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	words := strings.FieldsFunc(strings.ToLower(message), isSeparator)
	words = slices.DeleteFunc(words, func(word string) bool { return len(word) < minKeywordLength })
	slices.Sort(words)
	return slices.Compact(words)
}
