package structure

import (
	"embed"
	"errors"
	"io/fs"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/orangu/orangu/graph/parse"
)

//go:embed rules
var ruleFiles embed.FS

// builtIn is shared by all checkers, so that each grammar's query is compiled only once in a process.
var builtIn = sync.OnceValues(readBuiltIn)

func readBuiltIn() (*set, error) {
	files, err := fs.Glob(ruleFiles, "rules/*/*"+extension)
	if err != nil {
		return nil, err
	}
	var rules []*rule
	for _, file := range files {
		text, err := ruleFiles.ReadFile(file)
		if err != nil {
			return nil, err
		}
		id := strings.TrimSuffix(strings.TrimPrefix(file, "rules/"), extension)
		read, err := readRule(id, file, string(text))
		if err != nil {
			return nil, err
		}
		rules = append(rules, read)
	}
	return newSet(rules), nil
}

// set is a group of rules, with a program for each grammar that they use.
type set struct {
	rules []*rule
	// programs are compiled on first call.
	programs map[*parse.Language]func() (*program, error)
}

func newSet(rules []*rule) *set {
	byLanguage := map[*parse.Language][]*rule{}
	for _, r := range rules {
		for _, language := range r.languages {
			byLanguage[language] = append(byLanguage[language], r)
		}
	}
	s := &set{rules: rules, programs: map[*parse.Language]func() (*program, error){}}
	for language, own := range byLanguage {
		s.programs[language] = sync.OnceValues(func() (*program, error) { return compile(language, own) })
	}
	return s
}

// program is a set's rules for one grammar, combined into one query so that a file is walked only once.
type program struct {
	query *parse.Query
	// patterns[i] corresponds to the query's pattern i.
	patterns []pattern
}

// pattern is one of the ways in which a rule matches.
type pattern struct {
	rule       *rule
	conditions []condition
}

// faultCapture names the node that a finding points at.
const faultCapture = "fault"

func compile(language *parse.Language, rules []*rule) (*program, error) {
	var text strings.Builder
	var starts []int
	for _, r := range rules {
		starts = append(starts, text.Len())
		text.WriteString(r.query)
	}
	locate := func(offset int) (*rule, int) {
		i := sort.SearchInts(starts, offset+1) - 1
		return rules[i], rules[i].lineOf(offset - starts[i])
	}

	query, err := language.Compile(text.String())
	if placed, ok := errors.AsType[*parse.QueryError](err); ok {
		r, line := locate(placed.Offset)
		return nil, r.errorAt(line, "the query does not fit the grammar of %s: %s", language.Name, placed.Problem)
	}
	if err != nil {
		return nil, blame(language, rules, err)
	}
	compiled := &program{query: query}
	for _, written := range query.Patterns {
		r, line := locate(written.Offset)
		if !slices.Contains(written.Captures, faultCapture) {
			return nil, r.errorAt(line, "each pattern must capture @%s, and hold its predicates within its brackets",
				faultCapture)
		}
		next := pattern{rule: r}
		for _, predicate := range written.Predicates {
			condition, err := newCondition(predicate, written.Captures, r.languages)
			if err != nil {
				return nil, r.errorAt(line, "#%s in this pattern: %v", predicate.Name, err)
			}
			next.conditions = append(next.conditions, condition)
		}
		compiled.patterns = append(compiled.patterns, next)
	}
	return compiled, nil
}

// blame finds the rule that caused an error with no position, by compiling each rule on its own.
func blame(language *parse.Language, rules []*rule, unplaced error) error {
	for _, r := range rules {
		if _, err := language.Compile(r.query); err != nil {
			return r.errorAt(r.queryLine, "%v", err)
		}
	}
	return unplaced
}
