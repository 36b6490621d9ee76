package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/policy"
)

// checkerPrefix starts the key that sets a checker's mode.
const checkerPrefix = "checker."

// policySetters are the keys of [policy].
func (r *reader) policySetters() setters {
	p := &r.file.Policy
	return setters{
		"categories":           addCategories(&p.Categories),
		"block_severity":       required(&p.Severity, review.ParseSeverity),
		"confidence":           optional(&p.Confidence, percent),
		"min_recall":           optional(&p.Minimum.Recall, share),
		"max_false_alarm_rate": optional(&p.Minimum.FalseAlarmRate, share),
		"duplicates":           r.checkerMode("duplicates"),
		"instructions":         addParagraph(&p.Instructions),
		"ignore":               ignorePaths(p),
		"disable_rules":        r.disableRules(&p.DisabledRules),
		"model_blocks":         oneOf(&p.ModelBlocks, policy.AllFindings, policy.OnlyReproduced),
		"junit_command":        text(&p.JUnitCommand),
		"junit_dependencies":   required(&p.JUnitDependencies, projectFolders),
		"skip_drafts":          optional(&p.SkipDrafts, boolean),
		"skip_authors":         required(&p.SkipAuthors, accountNames),
	}
}

func isPolicySection(name string) bool {
	return strings.EqualFold(name, "policy") || pathSection.MatchString(name)
}

func isPolicyKey(key string) bool {
	var unused reader
	inPolicy, inPath := unused.policySetters(), unused.pathSetters(change.Glob{})
	return inPolicy[key] != nil || inPath[key] != nil || strings.HasPrefix(key, checkerPrefix)
}

var synonyms = map[string]string{"duplicates": checkerPrefix + "duplicates", "review_confidence_threshold": "confidence"}

// refuseRepeat returns an error if a single-valued policy key is set twice, so that the second value cannot silently
// replace the first.
func (r *reader) refuseRepeat(s section, key string) error {
	isGlobal := strings.EqualFold(s.name, "policy") || key == "review_confidence_threshold"
	addsUp := key == "categories" || key == "instructions" || key == "disable_rules" || key == "ignore" && isGlobal
	if addsUp || !isGlobal && !isPolicySection(s.name) {
		return nil
	}
	// Each [path] section is a separate rule, whereas all [policy] sections count as one.
	setting := cmp.Or(synonyms[key], key)
	if !isGlobal {
		setting = fmt.Sprint(s.line, " ", key)
	}
	if earlier, repeated := r.given[setting]; repeated {
		return fmt.Errorf("[%s]: %s is set on line %d already", s.name, key, earlier)
	}
	r.given[setting] = r.line
	return nil
}

func (r *reader) checkerMode(checker string) func(string) error {
	return func(value string) error {
		var mode policy.Mode
		if err := oneOf(&mode, policy.Off, policy.Report, policy.Block, policy.Require)(value); err != nil {
			return err
		}
		p := &r.file.Policy
		if p.Checkers == nil {
			p.Checkers = map[string]policy.Mode{}
		}
		p.Checkers[checker] = mode
		r.mention(checker)
		return nil
	}
}

// mention records where policy names a checker or a rule. Only a review knows the valid names, so it reports typos later.
func (r *reader) mention(name string) {
	p := &r.file.Policy
	p.Mentions = append(p.Mentions, policy.Mention{Name: name, Place: r.place()})
}

func ignorePaths(p *policy.Policy) func(string) error {
	return func(value string) error {
		for _, pattern := range list(value) {
			glob, err := change.ParseGlob(pattern)
			if err != nil {
				return err
			}
			// Insert at the front, so that a [path] section overrides this rule wherever the section is in the file.
			p.Paths = slices.Insert(p.Paths, 0, change.PathRule{Glob: glob, Ignore: new(true)})
		}
		return nil
	}
}

// pathSetters are the keys of one [path "GLOB"].
func (r *reader) pathSetters(glob change.Glob) setters {
	p := &r.file.Policy
	p.Paths = append(p.Paths, change.PathRule{Glob: glob})
	rule := &p.Paths[len(p.Paths)-1]
	return setters{
		"ignore":        optional(&rule.Ignore, boolean),
		"categories":    addCategories(&rule.Categories),
		"instructions":  addParagraph(&rule.Instructions),
		"disable_rules": r.disableRules(&rule.DisabledRules),
		"encoding":      required(&rule.Encoding, change.ParseEncoding),
	}
}

func addCategories(into *[]change.Category) func(string) error {
	return func(value string) error {
		names := list(value)
		if len(names) == 0 {
			return errEmpty
		}
		extended, err := change.AppendCategories(*into, names...)
		if err != nil {
			return err
		}
		*into = extended
		return nil
	}
}

func (r *reader) disableRules(into *[]string) func(string) error {
	return func(value string) error {
		items := list(value)
		if len(items) == 0 {
			return errEmpty
		}
		*into = append(*into, items...)
		for _, rule := range items {
			r.mention(rule)
		}
		return nil
	}
}

func addParagraph(into *string) func(string) error {
	return func(value string) error {
		*into = strings.TrimSpace(*into + "\n" + strings.TrimSpace(value))
		return nil
	}
}

// accountNames reads a list of account names, each with an optional leading @.
func accountNames(value string) ([]string, error) {
	var names []string
	for _, item := range list(value) {
		name := strings.TrimPrefix(item, "@")
		if name == "" || strings.ContainsAny(name, " \t*") {
			return nil, fmt.Errorf("%q is not the name of an account; separate names with commas", item)
		}
		names = append(names, name)
	}
	return names, nil
}
