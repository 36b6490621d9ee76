package config

import (
	"cmp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// Policy is what a file says about reviews.
type Policy struct {
	Categories   []change.Category
	Instructions string
	Paths        []change.PathRule
	Severity     review.Severity
	Confidence   *int
	Duplicates   CopyGate
	Minimum      review.Minimum
}

// CopyGate is what a review does about a function that the change copies.
type CopyGate string

// The choices for copies.
const (
	IgnoreCopies CopyGate = "off"
	ReportCopies CopyGate = "report"
	BlockCopies  CopyGate = "block"
)

// Under gives the policy that results when stronger overrides this one.
func (p Policy) Under(stronger Policy) Policy {
	if stronger.Categories != nil {
		p.Categories = stronger.Categories
	}
	p.Instructions = paragraphs(p.Instructions, stronger.Instructions)
	p.Paths = slices.Concat(p.Paths, stronger.Paths)
	p.Severity = cmp.Or(stronger.Severity, p.Severity)
	p.Duplicates = cmp.Or(stronger.Duplicates, p.Duplicates)
	p.Minimum.Recall = cmp.Or(stronger.Minimum.Recall, p.Minimum.Recall)
	p.Minimum.FalseAlarmRate = cmp.Or(stronger.Minimum.FalseAlarmRate, p.Minimum.FalseAlarmRate)
	p.Confidence = cmp.Or(stronger.Confidence, p.Confidence)
	return p
}

// Threshold says which findings block.
func (p Policy) Threshold() review.Threshold {
	threshold := review.DefaultThreshold()
	threshold.Severity = cmp.Or(p.Severity, threshold.Severity)
	if p.Confidence != nil {
		threshold.Confidence = *p.Confidence
	}
	return threshold
}

// Rules says what is asked about each file.
func (p Policy) Rules() change.Rules {
	return change.Rules{Categories: p.Categories, Instructions: p.Instructions, Paths: p.Paths}
}

func (p *Policy) setters() setters {
	return setters{
		"categories":           required(&p.Categories, categories),
		"block_severity":       required(&p.Severity, review.ParseSeverity),
		"confidence":           optional(&p.Confidence, percent),
		"min_recall":           optional(&p.Minimum.Recall, share),
		"max_false_alarm_rate": optional(&p.Minimum.FalseAlarmRate, share),
		"duplicates":           oneOf(&p.Duplicates, IgnoreCopies, ReportCopies, BlockCopies),
		"instructions":         addParagraph(&p.Instructions),
		"ignore": func(value string) error {
			for _, pattern := range list(value) {
				glob, err := change.ParseGlob(pattern)
				if err != nil {
					return err
				}
				// First, so that a [path] section overrides it wherever that stands.
				p.Paths = slices.Insert(p.Paths, 0, change.PathRule{Glob: glob, Ignore: new(true)})
			}
			return nil
		},
	}
}

func (p *Policy) pathSetters(glob change.Glob) setters {
	p.Paths = append(p.Paths, change.PathRule{Glob: glob})
	rule := &p.Paths[len(p.Paths)-1]
	return setters{
		"ignore":       optional(&rule.Ignore, boolean),
		"categories":   required(&rule.Categories, categories),
		"instructions": addParagraph(&rule.Instructions),
	}
}

func categories(value string) ([]change.Category, error) {
	if strings.EqualFold(value, "all") {
		return change.Categories(), nil
	}
	var chosen []change.Category
	for _, name := range list(value) {
		category, err := change.ParseCategory(name)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, category)
	}
	if len(chosen) == 0 {
		return nil, errEmpty
	}
	return chosen, nil
}

func addParagraph(into *string) func(string) error {
	return func(value string) error {
		*into = paragraphs(*into, value)
		return nil
	}
}

func paragraphs(first, second string) string {
	return strings.TrimSpace(first + "\n" + strings.TrimSpace(second))
}
