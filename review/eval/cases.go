// Package eval measures a reviewer on cases whose defects are known.
//
// A [Case] is read from a file, or made by package mutate. [Measure] has each reviewed as a change would be,
// with no label in sight. [Judge] then scores the reports: score.go counts, and gives each figure its interval.
package eval

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/orangu/orangu/internal/textfile"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/policy"
	"github.com/orangu/orangu/review/run"
)

// MaxBytes bounds a file of cases.
const MaxBytes = 256 << 20

// Case is one change to one file. It is clean if it has no defects.
type Case struct {
	ID string `json:"id"`
	// Source is shared by twins: the defective and the clean form of one change.
	Source   string `json:"source"`
	Language string `json:"language"`
	Path     string `json:"path"`
	// Title says what the change is meant to do, as a commit's subject does.
	Title string `json:"title,omitempty"`
	// Before is nil for a new file.
	Before *string `json:"before"`
	After  string  `json:"after"`
	// Defects are the places of its one fault.
	Defects []Defect `json:"defects"`
}

// Defect is a range of lines in After.
type Defect struct {
	StartLine int    `json:"start_line"`
	EndLine   int    `json:"end_line"`
	Note      string `json:"note,omitempty"`
}

// ReadCases reads a file of labelled cases, for a review under these rules.
func ReadCases(path string, rules change.Rules) ([]Case, error) {
	text, err := textfile.Read(path, MaxBytes)
	if err != nil {
		return nil, err
	}
	cases, err := ParseCases(text, rules)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return cases, nil
}

var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// ParseCases reads one case from each line, and refuses the whole file for one bad line.
func ParseCases(text string, rules change.Rules) ([]Case, error) {
	var cases []Case
	seen := map[string]bool{}
	for i, line := range strings.Split(lineEndings.Replace(text), "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		where := fmt.Sprint("line ", i+1)
		next, err := parseCase(line, where, rules)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", where, err)
		}
		if seen[next.ID] {
			return nil, fmt.Errorf("%s: the id %q is repeated", where, next.ID)
		}
		seen[next.ID] = true
		cases = append(cases, next)
	}
	if len(cases) == 0 {
		return nil, errors.New("it holds no case")
	}
	return cases, nil
}

func parseCase(line, defaultID string, rules change.Rules) (Case, error) {
	var c Case
	err := json.Unmarshal([]byte(line), &c)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return Case{}, fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "a case"), wrong.Value)
	}
	if err != nil {
		return Case{}, err
	}
	c.ID = cmp.Or(c.ID, defaultID)
	c.Source = cmp.Or(c.Source, c.ID)
	c.Language = strings.ToLower(cmp.Or(c.Language, "unknown"))
	return c, c.validate(rules)
}

func (c Case) validate(rules change.Rules) error {
	// A missing list must not pass for a clean case.
	if c.Path == "" || c.After == "" || c.Defects == nil {
		return errors.New(`a case needs "path", "after" and "defects", which is [] if it is clean`)
	}
	entry := c.entry(0)
	before, after := c.sides()
	diff, skip, err := change.Compare(entry, before, after)
	if err != nil {
		return err
	}
	if skip := cmp.Or(rules.SkipOf(entry.New), skip); skip != "" {
		return fmt.Errorf("a review would skip it (%s): check its path, its change and --category", skip)
	}
	for _, defect := range c.Defects {
		if defect.StartLine < 1 || defect.EndLine < defect.StartLine || defect.EndLine > len(diff.Lines) {
			return fmt.Errorf(`a defect on lines %d to %d is not within the %d lines of "after"`,
				defect.StartLine, defect.EndLine, len(diff.Lines))
		}
	}
	return nil
}

func (c Case) entry(index int) change.Entry {
	entry := change.Entry{New: change.Side{Path: c.Path, Kind: change.Regular, ID: strconv.Itoa(index)}}
	if c.Before != nil {
		entry.Old = entry.New
	}
	return entry
}

func (c Case) sides() (before, after change.Content) {
	if c.Before != nil {
		before.Data = []byte(*c.Before)
	}
	return before, change.Content{Data: []byte(c.After)}
}

// texts is all that a review gets of the cases, so that no label can reach the model.
type texts [][2]change.Content

func (t texts) Load(entry change.Entry) (before, after change.Content, err error) {
	index, err := strconv.Atoi(entry.New.ID)
	return t[index][0], t[index][1], err
}

// Job makes each case a file of one review, in order. Each is asked about alone.
func Job(cases []Case, under policy.Policy) run.Job {
	source := make(texts, len(cases))
	var items []change.Item
	for i, c := range cases {
		source[i][0], source[i][1] = c.sides()
		items = append(items, under.Rules().Plan([]change.Entry{c.entry(i)})...)
	}
	return run.Job{Change: check.Change{Items: items, Source: source}, Policy: under}
}

// Sample takes at most limit cases, twins together and the languages in turn.
// A larger limit takes the same ones and more.
func Sample(cases []Case, limit int, seed uint64) []Case {
	bySource, byLanguage := map[string][]Case{}, map[string][]string{}
	for _, c := range cases {
		if bySource[c.Source] == nil {
			byLanguage[c.Language] = append(byLanguage[c.Language], c.Source)
		}
		bySource[c.Source] = append(bySource[c.Source], c)
	}
	shuffled := func(source string) string { return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, seed, source))) }
	for _, sources := range byLanguage {
		slices.SortFunc(sources, func(a, b string) int { return cmp.Compare(shuffled(a), shuffled(b)) })
	}
	var sample []Case
	languages := slices.Sorted(maps.Keys(byLanguage))
	for round := 0; len(sample) < len(cases); round++ {
		for _, language := range languages {
			if sources := byLanguage[language]; round < len(sources) {
				twins := bySource[sources[round]]
				if limit > 0 && len(sample)+len(twins) > limit {
					if len(sample) == 0 {
						return twins[:1] // the limit is too small for even one source
					}
					return sample
				}
				sample = append(sample, twins...)
			}
		}
	}
	return sample
}
