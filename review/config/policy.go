package config

import (
	"slices"
	"strings"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/policy"
)

// policySetters are the keys of [policy].
func policySetters(p *policy.Policy) setters {
	return setters{
		"categories":           required(&p.Categories, categories),
		"block_severity":       required(&p.Severity, review.ParseSeverity),
		"confidence":           optional(&p.Confidence, percent),
		"min_recall":           optional(&p.Minimum.Recall, share),
		"max_false_alarm_rate": optional(&p.Minimum.FalseAlarmRate, share),
		"duplicates":           checkerMode(p, "duplicates"),
		"instructions":         addParagraph(&p.Instructions),
		"ignore":               ignorePaths(p),
		"disable_rules":        addItems(&p.DisabledRules),
	}
}

func checkerMode(p *policy.Policy, checker string) func(string) error {
	return func(value string) error {
		var mode policy.Mode
		if err := oneOf(&mode, policy.Off, policy.Report, policy.Block)(value); err != nil {
			return err
		}
		if p.Checkers == nil {
			p.Checkers = map[string]policy.Mode{}
		}
		p.Checkers[checker] = mode
		return nil
	}
}

func ignorePaths(p *policy.Policy) func(string) error {
	return func(value string) error {
		for _, pattern := range list(value) {
			glob, err := change.ParseGlob(pattern)
			if err != nil {
				return err
			}
			// First, so that a [path] section overrides it wherever that stands.
			p.Paths = slices.Insert(p.Paths, 0, change.PathRule{Glob: glob, Ignore: new(true)})
		}
		return nil
	}
}

// pathSetters are the keys of one [path "GLOB"].
func pathSetters(p *policy.Policy, glob change.Glob) setters {
	p.Paths = append(p.Paths, change.PathRule{Glob: glob})
	rule := &p.Paths[len(p.Paths)-1]
	return setters{
		"ignore":        optional(&rule.Ignore, boolean),
		"categories":    required(&rule.Categories, categories),
		"instructions":  addParagraph(&rule.Instructions),
		"disable_rules": addItems(&rule.DisabledRules),
		"encoding":      required(&rule.Encoding, change.ParseEncoding),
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

func addItems(into *[]string) func(string) error {
	return func(value string) error {
		items := list(value)
		if len(items) == 0 {
			return errEmpty
		}
		*into = append(*into, items...)
		return nil
	}
}

func addParagraph(into *string) func(string) error {
	return func(value string) error {
		*into = strings.TrimSpace(*into + "\n" + strings.TrimSpace(value))
		return nil
	}
}
