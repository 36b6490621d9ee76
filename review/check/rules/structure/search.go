package structure

import (
	"cmp"
	"context"
	"slices"

	"github.com/orangu/orangu/graph/parse"
)

// maxSpans is the most spans that are searched separately; more are merged into one. Each search revisits all the
// matches of the enclosing nodes, such as every key of a long table, so many small searches would be slower.
const maxSpans = 16

// hit is a match that met all of its conditions.
type hit struct {
	rule          *rule
	line, endLine int
}

// match is a place where a pattern fits, before its conditions are tested.
type match struct {
	parse.Match
	source *source
	// seen records the offset at which #repeated? first saw each text in this search.
	seen map[occurrence]int
}

// capture returns the first capture with the name. An optional capture may be missing.
func (m *match) capture(name string) (parse.Capture, bool) {
	for _, capture := range m.Captures {
		if capture.Name == name {
			return capture, true
		}
	}
	return parse.Capture{}, false
}

func (m *match) text(capture parse.Capture) string { return m.source.code[capture.Start:capture.End] }

// search returns the hits in the spans, which must be sorted. The hits are sorted by line, with at most one for each
// rule on a line. On an error, it also returns the hits found so far.
func (s *source) search(ctx context.Context, programs []*program, spans []span) ([]hit, error) {
	if len(spans) > maxSpans {
		spans = []span{{spans[0].start, spans[len(spans)-1].end}}
	}
	var hits []hit
	var failure error
	for _, compiled := range programs {
		for _, part := range spans {
			found, err := s.searchSpan(ctx, compiled, part)
			hits = append(hits, found...)
			failure = cmp.Or(failure, err)
		}
	}
	slices.SortFunc(hits, func(a, b hit) int {
		return cmp.Or(cmp.Compare(a.line, b.line), cmp.Compare(a.rule.ID, b.rule.ID), cmp.Compare(a.endLine, b.endLine))
	})
	return slices.CompactFunc(hits, func(a, b hit) bool { return a.line == b.line && a.rule == b.rule }), failure
}

func (s *source) searchSpan(ctx context.Context, compiled *program, part span) ([]hit, error) {
	var hits []hit
	current := &match{source: s, seen: map[occurrence]int{}}
	err := s.Search(ctx, compiled.query, part.start, part.end, parse.Visitor{
		Match: func(found parse.Match) {
			current.Match = found
			s.work.steps += len(found.Captures)
			h, holds := compiled.patterns[found.Pattern].judge(current)
			if holds && !s.work.isExhausted() {
				hits = append(hits, h)
			}
		},
		Spend: func(visits int) error {
			s.work.visits += visits
			if s.work.isExhausted() {
				return errTooMuchWork
			}
			return nil
		},
	})
	return hits, err
}

// judge tests the conditions in the order in which they are written.
func (p pattern) judge(m *match) (hit, bool) {
	for i := range p.conditions {
		if !p.conditions[i].holds(m) {
			return hit{}, false
		}
	}
	fault, found := m.capture(faultCapture)
	if !found || m.source.isMisread(fault.Node) {
		return hit{}, false
	}
	if p.rule.tests != alsoInTests && m.source.inTest(fault.Node) != (p.rule.tests == onlyInTests) {
		return hit{}, false
	}
	last := max(fault.Start, fault.End-1)
	return hit{rule: p.rule, line: m.source.lineAt(fault.Start), endLine: m.source.lineAt(last)}, true
}
