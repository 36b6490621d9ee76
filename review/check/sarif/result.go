package sarif

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// Result is what a linter says about one place.
type Result struct {
	// Claim has no path, and is on line 0 if it is about an entire file.
	Claim check.Claim
	// Logged is the file's path as written in the log, or "" if there is none.
	Logged string
	// IsNew is set if the linter has itself compared two runs, and the earlier one lacks this result.
	IsNew bool

	// bare is Logged without the linter's working directory, if that was put before it.
	bare string
}

var severities = map[string]review.Severity{
	"error": review.Major, "warning": review.Minor, "note": review.Info, "none": review.Info,
}

// isStillOpen reports whether a result is a problem that is still there, and that nobody has accepted.
func isStillOpen(reported *sarif.Result) bool {
	if reported.Kind == "pass" || reported.Kind == "notApplicable" || value(reported.BaselineState) == "absent" {
		return false
	}
	isUndecided := func(suppression *sarif.Suppression) bool {
		return suppression == nil || cmp.Or(value(suppression.Status), "accepted") != "accepted"
	}
	return len(reported.Suppressions) == 0 || slices.ContainsFunc(reported.Suppressions, isUndecided)
}

// tool is what a run says about its linter's rules.
type tool struct {
	run     *sarif.Run
	dialect dialect
	// sharedFolder is the working directory of all the run's invocations, or "" if they have none or several.
	sharedFolder string
	rules        map[string]sarif.ReportingDescriptor
	// levels maps a rule's ID to the level that this run's configuration set for it.
	levels map[string]string
}

func newTool(run *sarif.Run) tool {
	t := tool{run: run, rules: map[string]sarif.ReportingDescriptor{}, levels: map[string]string{}}
	t.dialect = dialectOf(value(run.Tool.Driver.Name))
	t.sharedFolder = sharedFolderOf(run)
	for _, component := range append(slices.Clone(run.Tool.Extensions), run.Tool.Driver) {
		for _, rule := range value(component).Rules {
			t.rules[value(value(rule).ID)] = value(rule)
		}
	}
	for _, invocation := range run.Invocations {
		for _, override := range value(invocation).RuleConfigurationOverrides {
			id, _ := t.rule(value(value(override).Descriptor))
			t.levels[id] = value(value(override).Configuration).Level
		}
	}
	return t
}

// rule resolves a reference to a rule. It prefers the ID to the index, since go-sarif cannot tell a missing index from 0.
func (t tool) rule(reference sarif.ReportingDescriptorReference) (id string, rule sarif.ReportingDescriptor) {
	id = value(reference.ID)
	if id == "" {
		component := *t.run.Tool.Driver
		if reference.ToolComponent != nil {
			component = element(t.run.Tool.Extensions, reference.ToolComponent.Index)
		}
		rule = element(component.Rules, reference.Index)
		return value(rule.ID), rule
	}
	rule, known := t.rules[id]
	// SARIF lets a result extend its rule's ID by one component, as in RULE/variant.
	if slash := strings.LastIndexByte(id, '/'); !known && slash > 0 {
		rule = t.rules[id[:slash]]
	}
	return id, rule
}

// claim converts a result into a claim, without its path and lines.
func (t tool) claim(reported *sarif.Result) (check.Claim, error) {
	reference := value(reported.Rule)
	reference.ID = cmp.Or(reported.RuleID, reference.ID)
	reference.Index = cmp.Or(reported.RuleIndex, reference.Index)
	id, rule := t.rule(reference)

	level := cmp.Or(reported.Level, t.levels[id], value(rule.DefaultConfiguration).Level, "warning")
	if reported.Kind != "" && reported.Kind != "fail" {
		level = cmp.Or(reported.Level, "none")
	}
	severity, known := severities[strings.ToLower(level)]
	if !known {
		return check.Claim{}, fmt.Errorf("a result has the level %q, which SARIF does not know", plain(level))
	}
	category := change.Code
	if slices.Contains(value(rule.Properties).Tags, "security") {
		category = change.Security
	}
	toolName := strings.ToLower(strings.ReplaceAll(value(t.run.Tool.Driver.Name), "/", "-"))
	return check.Claim{
		Rule:     Name + "/" + idPart(toolName) + "/" + idPart(id),
		Category: category,
		Severity: severity,
		Message:  cmp.Or(plain(t.message(value(reported.Message), rule)), "The linter gave no message."),
	}, nil
}

var (
	notInID     = regexp.MustCompile(`[^A-Za-z0-9_./@+:-]+`)
	placeholder = regexp.MustCompile(`\{\{|\}\}|\{\d+\}`)
)

// idPart keeps a name to what can be typed in disable_rules, and shown anywhere.
func idPart(name string) string {
	const longest = 200
	name = strings.Trim(notInID.ReplaceAllString(name, "-"), "-/")
	return cmp.Or(name[:min(len(name), longest)], "unnamed")
}

func (t tool) message(message sarif.Message, rule sarif.ReportingDescriptor) string {
	id := value(message.ID)
	text := cmp.Or(value(message.Text), value(rule.MessageStrings[id].Text),
		value(t.run.Tool.Driver.GlobalMessageStrings[id].Text), value(message.Markdown),
		value(value(rule.ShortDescription).Text))
	// Most linters quote code without doubling its braces, so only a text with arguments is taken for a template.
	if len(message.Arguments) == 0 {
		return text
	}
	return placeholder.ReplaceAllStringFunc(plain(text), func(found string) string {
		index, err := strconv.Atoi(strings.Trim(found, "{}"))
		switch {
		case found == "{{" || found == "}}":
			return found[:1]
		case err != nil || index >= len(message.Arguments):
			return found
		default:
			return plain(message.Arguments[index])
		}
	})
}

// atEachLocation returns one result per location, or a single result if there is none. Its path is empty if the log has
// none.
func (t tool) atEachLocation(reported *sarif.Result, claim check.Claim) []Result {
	folder := t.folderOf(reported)
	found := Result{Claim: claim, IsNew: value(reported.BaselineState) == "new"}
	var results []Result
	for _, location := range reported.Locations {
		place := value(location).PhysicalLocation
		if place == nil {
			continue
		}
		found.Claim.Line, found.Claim.EndLine = t.dialect.linesOf(value(place.Region))
		found.Logged, found.bare = t.pathsOf(place.ArtifactLocation, folder)
		results = append(results, found)
	}
	if len(results) == 0 {
		found.Logged, found.bare = t.pathsOf(reported.AnalysisTarget, folder)
		return []Result{found}
	}
	return results
}
