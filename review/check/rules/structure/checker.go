package structure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/flow"
	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// New returns the checker that runs the built-in rules and a team's. If a team rule is broken, the error names its file
// and line.
func New(ctx context.Context, team Team) (check.Checker, error) {
	standard, err := builtIn()
	if err != nil {
		return check.Checker{}, err
	}
	own, err := team.read(ctx)
	if err != nil {
		return check.Checker{}, err
	}
	all := sets{standard, own}
	checker := check.Checker{Name: "structure", Version: 4, File: all.checkFile, Judges: all.judges}
	for _, r := range slices.Concat(standard.rules, own.rules) {
		checker.Rules = append(checker.Rules, r.Rule)
	}
	checker.Rules = append(checker.Rules, allFlowRules()...)
	return checker, nil
}

// sets are the rule sets of a checker: the built-in rules and the team's.
type sets []*set

// judges returns the rules that can apply to a file, by its language, its path and whether it is a test.
func (all sets) judges(entry change.Entry, lines []string) []check.Ability {
	if !entry.New.Exists() {
		return nil
	}
	text := joinLines(lines)
	language, isTest := languageOf(entry.Path(), text), testpath.IsTest(entry.Path())
	// Rust keeps tests in the file that they test.
	hasTests := isTest || language == parse.LanguageOf(".rs") && rustTest.MatchString(text)
	var abilities []check.Ability
	for _, r := range flowRules(flowLanguage(entry.Path(), language)) {
		abilities = append(abilities, r.Ability("known mistakes"))
	}
	for _, rules := range all {
		for _, r := range rules.rules {
			applies := (r.tests != onlyInTests || hasTests) && (r.tests != notInTests || !isTest)
			if applies && slices.Contains(r.languages, language) && r.isFor(entry.Path()) {
				abilities = append(abilities, r.Ability("known mistakes"))
			}
		}
	}
	return abilities
}

// programsFor returns each set's compiled query for a language, compiling it on first use. language may be nil.
func (all sets) programsFor(language *parse.Language) ([]*program, error) {
	var programs []*program
	for _, rules := range all {
		get, serves := rules.programs[language]
		if !serves {
			continue
		}
		compiled, err := get()
		if err != nil {
			return nil, err
		}
		programs = append(programs, compiled)
	}
	return programs, nil
}

func (all sets) checkFile(ctx context.Context, file *check.File) (check.Result, error) {
	diff := file.Diff
	text := joinLines(diff.Lines)
	language := languageOf(diff.Entry.Path(), text)
	if flow.TemplateOf(diff.Entry.Path()) == nil && language == nil || len(diff.Lines) == 0 || diff.FormOnly {
		return check.NotApplicable(), nil
	}
	programs, err := all.programsFor(language)
	if err != nil {
		return check.Result{}, err
	}
	job := fileJob{diff: diff, language: language, programs: programs, isTest: testpath.IsTest(diff.Entry.Path())}
	claims, err := job.claims(ctx, text)
	switch {
	case errors.Is(err, errTooSlow):
		return cutShort(claims, review.Timeout, err), nil
	case errors.Is(err, errTooLarge), errors.Is(err, errTooMuchWork), errors.Is(err, parse.ErrTooManyMatches), errors.Is(err, flow.ErrTooMuchWork):
		return cutShort(claims, review.TooLarge, err), nil
	case err != nil:
		return check.Result{Claims: claims}, err
	default:
		return check.Finished(claims...), nil
	}
}

func cutShort(claims []check.Claim, reason review.Reason, cause error) check.Result {
	detail := fmt.Sprintf("The structural rules did not get through this file: %v. "+
		"Split it, or %s.", cause, check.IgnoreAdvice)
	gap := review.Gap{Reason: reason, Detail: detail}
	return check.Result{Claims: claims, Coverage: []check.Coverage{{Gap: gap}}}
}

func joinLines(lines []string) string { return strings.Join(lines, "\n") + "\n" }

// fileJob is the search of one changed file.
type fileJob struct {
	diff     *change.Diff
	language *parse.Language
	programs []*program
	isTest   bool
	// toCode is set for a template file, and extracts the code from the markup.
	toCode func(text string) string
}

// claims runs the patterns and the flow analysis on one syntax tree.
func (j fileJob) claims(ctx context.Context, text string) ([]check.Claim, error) {
	if template := flow.TemplateOf(j.diff.Entry.Path()); template != nil {
		j.language, j.programs, j.toCode = template.Language, nil, template.Code
	}
	followsData := flowLanguage(j.diff.Entry.Path(), j.language) != nil
	if len(j.programs) == 0 && !followsData {
		return nil, nil
	}
	after, err := j.open(text)
	if err != nil {
		return nil, err
	}
	defer after.Close()

	var claims []check.Claim
	hits, err := j.newHits(ctx, after)
	for _, h := range hits {
		if h.rule.isFor(j.diff.Entry.Path()) {
			claims = append(claims, h.rule.At(h.line, h.endLine))
		}
	}
	if !followsData {
		return claims, err
	}
	flows, flowErr := j.newFlows(after)
	return append(claims, flows...), cmp.Or(err, flowErr)
}

// open parses the old or the new text of the file. The caller must close the result.
func (j fileJob) open(text string) (*source, error) {
	if j.toCode != nil {
		text = j.toCode(text)
	}
	return open(j.language, text, j.isTest)
}

// oldLines maps the new number of each unchanged line to its old number.
func (j fileJob) oldLines() map[int]int {
	oldLine := map[int]int{}
	for _, row := range j.diff.Rows {
		if row.Op == change.Keep {
			oldLine[row.New] = row.Old
		}
	}
	return oldLine
}

// newHits returns the hits that the change introduced: those that start on an added line, and those on unchanged lines
// that the file did not have before, as when a Close was removed.
func (j fileJob) newHits(ctx context.Context, after *source) ([]hit, error) {
	touched := j.diff.Touched()
	hits, searchErr := after.search(ctx, j.programs, after.around(touched))

	oldLine := j.oldLines()
	var added, kept []hit
	var keptLines []int
	for _, h := range hits {
		if oldLine[h.line] == 0 {
			added = append(added, h)
		} else {
			kept = append(kept, h)
			keptLines = append(keptLines, oldLine[h.line])
		}
	}
	if len(kept) == 0 || searchErr != nil {
		return added, searchErr
	}

	before, err := j.open(joinLines(j.diff.Before()))
	if err != nil {
		return added, err
	}
	defer before.Close()
	oldHits, err := before.search(ctx, j.programs, before.around(keptLines))
	if err != nil {
		return added, err
	}
	known := map[hit]bool{}
	for _, h := range oldHits {
		known[hit{rule: h.rule, line: h.line}] = true
	}
	kept = slices.DeleteFunc(kept, func(h hit) bool { return known[hit{rule: h.rule, line: oldLine[h.line]}] })
	for i := range kept {
		kept[i].endLine = reachChange(kept[i], touched)
	}
	return append(added, kept...), nil
}

// reachChange returns the last line to report for a hit on unchanged code. If the edit that caused the hit is just
// below it, the range is extended to that edit, so that a forge can show the finding in the diff.
func reachChange(h hit, touched []int) int {
	const nearLines = 8
	next, _ := slices.BinarySearch(touched, h.line)
	if next == len(touched) || touched[next] > h.line+nearLines {
		return h.endLine
	}
	return max(h.endLine, touched[next])
}

// around returns the spans in which a change to the lines can cause a hit: the outermost function around each line, or
// just the line if it is not in a function. lines must be sorted.
func (s *source) around(lines []int) []span {
	var spans []span
	for _, number := range lines {
		// The line above counts too, since a removal from the end of a function touches the line after it.
		above, own := s.line(max(number-1, 1)), s.line(number)
		next := span{above.start, own.end}
		if len(spans) > 0 && next.end <= spans[len(spans)-1].end {
			continue
		}
		next = s.widen(next, above)
		next = s.widen(next, own)
		for len(spans) > 0 && next.start <= spans[len(spans)-1].end {
			next.start = min(next.start, spans[len(spans)-1].start)
			spans = spans[:len(spans)-1]
		}
		spans = append(spans, next)
	}
	return spans
}

// widen extends part to include every function that contains the last code character of the line.
func (s *source) widen(part, line span) span {
	end := line.start + len(strings.TrimRight(s.code[line.start:line.end], " \t\n"))
	for n := s.Covering(max(end-1, line.start), end); n != parse.None; n = s.Parent(n) {
		if s.IsFunction(n) {
			first, last := s.Span(n)
			part = span{min(part.start, first), max(part.end, last)}
		}
	}
	return part
}
