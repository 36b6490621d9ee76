// Package eval measures a reviewer on cases whose defects are known.
//
// A [Case] is read from a file, or made by package mutate. [Measure] reviews each case like a real
// change, without showing the reviewer its labels. [Judge] then scores the reports, with a confidence
// interval for each figure (score.go).
package eval

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/textfile"
	"github.com/orangu/orangu/review/change"
)

// MaxBytes is the size limit for a file of cases.
const MaxBytes = 256 << 20

// Case is one change. It is clean if it has no defects.
type Case struct {
	ID string `json:"id"`
	// Source is the same for twins: the defective and the clean version of one change.
	Source   string `json:"source"`
	Language string `json:"language"`
	// Title and Description say what the change is meant to do, like those of a pull request.
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`

	// Path, Before and After describe the case's first file, as in a [File].
	Path   string  `json:"path"`
	Before *string `json:"before"`
	After  string  `json:"after"`
	// Files are the case's other files. An unchanged file can be found as related code, and may contain a defect.
	Files []File `json:"files,omitempty"`

	// Defects are the places where the case's single fault shows.
	Defects []Defect `json:"defects"`
}

// File is one file of a case.
type File struct {
	Path string `json:"path"`
	// Before is nil for a new file.
	Before *string `json:"before"`
	After  string  `json:"after"`
}

// Defect is a range of lines after the change.
type Defect struct {
	// Path names any file of the case, changed or not. The default is the first file.
	Path      string `json:"path,omitempty"`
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

// ParseCases reads one case from each line, and rejects the entire file if any line is invalid.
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
		return nil, errors.New("it contains no cases")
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
	lines := map[string]int{}
	seen := map[string]bool{}
	for i, file := range c.files() {
		if file.Path == "" || seen[file.Path] {
			return errors.New(`each of "files" needs a "path" of its own`)
		}
		seen[file.Path] = true
		if i > 0 && !file.isChanged() {
			_, after := file.sides()
			lines[file.Path] = len(change.AsIs(file.entry(i).New, after).Lines)
			continue
		}
		entry := file.entry(0)
		before, after := file.sides()
		diff, skip, err := change.Compare(entry, before, after)
		if err != nil {
			return err
		}
		skip = cmp.Or(rules.SkipOf(entry.New), skip)
		if skip != "" && i == 0 {
			return fmt.Errorf("a review would skip it (%s): check its path, its change and --category", skip)
		}
		if skip == "" {
			lines[file.Path] = len(diff.Lines)
		}
	}
	for _, defect := range c.Defects {
		count, isReviewed := lines[cmp.Or(defect.Path, c.Path)]
		if !isReviewed {
			return fmt.Errorf("a defect is in %q, which the case lacks or a review would skip", defect.Path)
		}
		if defect.StartLine < 1 || defect.EndLine < defect.StartLine || defect.EndLine > count {
			return fmt.Errorf(`a defect on lines %d to %d is not within the %d lines of "after"`,
				defect.StartLine, defect.EndLine, count)
		}
	}
	return nil
}

// Sample returns at most limit cases. It keeps twins together, and takes from each language in turn.
// With the same seed, a larger limit returns the same cases and more.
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
