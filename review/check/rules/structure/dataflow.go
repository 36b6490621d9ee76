package structure

// This file converts the results of package flow into rules and claims.

import (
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

// weakness is the wording for one class of vulnerability: its usual name, what its sinks are, and the harm that
// untrusted data can do there.
type weakness struct {
	title string
	cwe   int
	sink  string
	harm  string
}

var weaknesses = map[flow.Weakness]weakness{
	flow.SQLInjection:      {"SQL injection", 89, "a statement", "can rewrite the statement"},
	flow.CommandInjection:  {"Command injection", 78, "a shell", "can add commands of its own"},
	flow.MarkupInjection:   {"Cross-site scripting", 79, "a page", "becomes HTML unescaped, and can run as script"},
	flow.CodeInjection:     {"Code injection", 94, "an interpreter", "chooses the code that runs"},
	flow.TemplateInjection: {"Template injection", 1336, "a template", "runs as part of the template"},
	flow.PathTraversal:     {"Path traversal", 22, "a file's path", "can name any file"},
	flow.OpenRedirect:      {"Open redirect", 601, "a redirect", "can send the user to any site"},
	flow.RequestForgery:    {"Server-side request forgery", 918, "an outgoing request", "can make the server fetch an internal address"},
	flow.Deserialisation:   {"Unsafe deserialisation", 502, "a decoder", "can build any object, and so run code"},
	flow.MassAssignment:    {"Mass assignment", 915, "a record", "can set any field, such as a role or an owner"},
}

// flowLanguage returns the language in which to run flow analysis on a file, or nil to skip it. Tests are skipped,
// since no client sends data to them.
func flowLanguage(path string, language *parse.Language) *parse.Language {
	if template := flow.TemplateOf(path); template != nil {
		language = template.Language
	}
	if flow.FactsOf(language) == nil || testpath.IsTest(path) {
		return nil
	}
	return language
}

// flowRules returns the data-flow rules of a language. language may be nil.
func flowRules(language *parse.Language) []check.Rule {
	facts := flow.FactsOf(language)
	if facts == nil {
		return nil
	}
	var rules []check.Rule
	for _, r := range facts.Rules() {
		rules = append(rules, flowRule(facts, r, "outside data reaches "+weaknesses[r.Weakness].sink))
	}
	return rules
}

func allFlowRules() []check.Rule {
	var rules []check.Rule
	for _, language := range parse.Languages() {
		rules = append(rules, flowRules(language)...)
	}
	// Several grammars share one language's rules.
	slices.SortFunc(rules, func(a, b check.Rule) int { return strings.Compare(a.ID, b.ID) })
	return slices.Compact(rules)
}

func flowRule(facts *flow.Facts, r flow.Rule, path string) check.Rule {
	known := weaknesses[r.Weakness]
	rule := check.Rule{
		ID: r.ID, Category: change.Security, Severity: review.Minor, CWE: known.cwe,
		Message: fmt.Sprintf("%s: %s, where it %s. %s", known.title, path, known.harm, facts.Advice[r.Weakness]),
	}
	if r.CanBeCertain {
		rule.Severity = review.Major
	}
	return rule
}

// newFlows returns the data-flow findings that the change introduced: those whose fault is on an added line, and those
// that the file did not have before, as when a check was removed.
func (j fileJob) newFlows(after *source) ([]check.Claim, error) {
	found, err := after.flows(j.language)
	oldLine := j.oldLines()
	isOnKeptLines := func(f flow.Finding) bool { return addedLineIn(f.Fault, oldLine) == 0 }
	if err == nil && slices.ContainsFunc(found, isOnKeptLines) {
		var known map[oldFlow]bool
		known, err = j.oldFlows()
		found = slices.DeleteFunc(found, func(f flow.Finding) bool {
			line := oldLine[f.Fault.Line]
			return isOnKeptLines(f) && (known[oldFlow{f.Weakness, line, true}] || known[oldFlow{f.Weakness, line, f.IsCertain}])
		})
	}
	if err != nil {
		found = slices.DeleteFunc(found, isOnKeptLines) // after an error, we cannot tell whether these are new
	}
	var claims []check.Claim
	for _, f := range found {
		claims = append(claims, flowClaim(flow.FactsOf(j.language), f, oldLine))
	}
	return claims, err
}

// oldFlow is a finding of the file before the change.
type oldFlow struct {
	weakness  flow.Weakness
	line      int
	isCertain bool
}

func (j fileJob) oldFlows() (map[oldFlow]bool, error) {
	before, err := j.open(joinLines(j.diff.Before()))
	if err != nil {
		return nil, err
	}
	defer before.Close()
	found, err := before.flows(j.language)
	known := map[oldFlow]bool{}
	for _, f := range found {
		known[oldFlow{f.Weakness, f.Fault.Line, f.IsCertain}] = true
	}
	return known, err
}

// flows returns the data-flow findings, except those in Rust's inline tests.
func (s *source) flows(language *parse.Language) ([]flow.Finding, error) {
	found, err := flow.Analyse(language, s.Tree)
	return slices.DeleteFunc(found, func(f flow.Finding) bool { return s.inTest(s.nodeOn(f.Fault.Line)) }), err
}

// nodeOn returns the smallest node that contains the first code of a line.
func (s *source) nodeOn(number int) parse.Node {
	line := s.line(number)
	start := line.end - len(strings.TrimLeft(s.code[line.start:line.end], " \t"))
	return s.Covering(start, min(start+1, line.end))
}

// addedLineIn returns the first line of a step that the change has added, or 0.
func addedLineIn(step flow.Step, oldLine map[int]int) int {
	for line := step.Line; line <= step.EndLine; line++ {
		if oldLine[line] == 0 {
			return line
		}
	}
	return 0
}

// flowClaim builds the claim for a data-flow finding. It is placed at the fault or, if the change did not touch the
// fault, at a step of the path that is new, so that a forge can show it in the diff.
func flowClaim(facts *flow.Facts, f flow.Finding, oldLine map[int]int) check.Claim {
	place := f.Fault
	for _, step := range slices.Concat([]flow.Step{f.Fault, f.Sink, f.Source}, f.Through) {
		if addedLineIn(step, oldLine) != 0 {
			place = step
			break
		}
	}
	rule := flow.Rule{ID: f.Rule, Weakness: f.Weakness, CanBeCertain: f.IsCertain}
	claim := flowRule(facts, rule, sourceName(f)+" reaches "+sinkName(f)).At(place.Line, place.EndLine)

	at := func(step flow.Step, message string) review.Location {
		return review.Location{Line: step.Line, EndLine: step.EndLine, Message: message}
	}
	path := []review.Location{at(f.Source, "The data comes from here.")}
	for _, step := range f.Through {
		if step.Line != path[len(path)-1].Line && step.Line != f.Sink.Line {
			path = append(path, at(step, passing(step)))
		}
	}
	if f.Source.Line != f.Sink.Line || len(path) > 1 {
		path = append(path, at(f.Sink, "It reaches "+sinkName(f)+" here."))
		claim.Related = path
	}
	return claim
}

func passing(step flow.Step) string {
	if step.Name == "" {
		return "It is passed on here."
	}
	return "It goes through `" + step.Name + "`."
}

// maxQuoted is the longest expression that a message quotes. A longer one is omitted and never truncated, because a
// truncated secret could not be recognised and masked.
const maxQuoted = 60

func sourceName(f flow.Finding) string {
	code := f.Source.Code
	isQuotable := code != "" && len(code) <= maxQuoted && !strings.ContainsAny(code, "`\n")
	switch {
	case f.Origin == flow.Request && isQuotable:
		return "`" + code + "`, which a client sends,"
	case f.Origin == flow.Request:
		return "data that a client sends"
	case f.Origin == flow.Parameter && isQuotable:
		return "the parameter `" + code + "`"
	case isQuotable:
		return "`" + code + "`"
	default:
		return "a variable"
	}
}

func sinkName(f flow.Finding) string {
	if f.Sink.Name == "" {
		return weaknesses[f.Weakness].sink
	}
	return "`" + f.Sink.Name + "`"
}
