// Package infrastructure finds mistakes in Dockerfiles, Compose files, Kubernetes manifests, Terraform, database
// migrations and workflows.
//
// Each kind of file is a [format.Format], in a package of its own, which lists the faults in one text. This package
// runs the Format on the file before and after the change, and reports only the new faults (new.go).
package infrastructure

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/compose"
	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/dockerfile"
	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/kubernetes"
	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/migration"
	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/terraform"
	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/workflow"
)

// Checker reads one file at a time, so it does not report anything that could be correct given another file.
var Checker = check.Checker{Name: "infrastructure", Version: 3, File: checkFile, Judges: judges, Rules: allRules()}

// formats are tried in this order, and the first that matches a file reads it.
var formats = []*format.Format{
	workflow.Format, compose.Format, kubernetes.Format, terraform.Format, migration.Format, dockerfile.Format,
}

func allRules() []check.Rule {
	var rules []check.Rule
	for _, f := range formats {
		for _, rule := range f.Rules {
			rules = append(rules, *rule)
		}
	}
	return rules
}

// formatOf returns the file's format, or nil if no rules apply to the file.
func formatOf(side change.Side, lines []string) *format.Format {
	isFile := side.Kind == change.Regular || side.Kind == change.Executable
	if !isFile || testpath.IsFixture(side.Path) {
		return nil
	}
	file := strings.ToLower(side.Path)
	at := slices.IndexFunc(formats, func(f *format.Format) bool { return f.Matches(file, lines) })
	if at < 0 {
		return nil
	}
	return formats[at]
}

// onlyAdvises reports whether the file is a test or an example. Those cut corners on purpose, so their findings are
// minor.
func onlyAdvises(file string) bool { return testpath.IsTest(file) || testpath.IsExample(file) }

func judges(entry change.Entry, lines []string) []check.Ability {
	f := formatOf(entry.New, lines)
	if f == nil {
		return nil
	}
	var abilities []check.Ability
	for _, rule := range f.Rules {
		ability := rule.Ability(f.Name)
		if onlyAdvises(entry.Path()) {
			ability.Severity = review.Minor
		}
		abilities = append(abilities, ability)
	}
	return abilities
}

func checkFile(_ context.Context, file *check.File) (check.Result, error) {
	diff := file.Diff
	f := formatOf(diff.Entry.New, diff.Lines)
	if f == nil || diff.FormOnly {
		return check.NotApplicable(), nil
	}
	faults, err := newFaults(f, diff)
	switch {
	case errors.Is(err, format.ErrUnreadable):
		return check.NotApplicable(), nil
	case errors.Is(err, format.ErrTooComplex):
		detail := fmt.Sprintf("The rules for %s did not read this file: %v. Split it, or %s.", f.Name, err, check.IgnoreAdvice)
		gap := review.Gap{Reason: review.TooLarge, Detail: detail}
		return check.Result{Coverage: []check.Coverage{{Gap: gap}}}, nil
	case err != nil:
		return check.Result{}, err
	}

	isAdvice := onlyAdvises(diff.Entry.Path())
	var claims []check.Claim
	for _, fault := range faults {
		claim := fault.Rule.At(fault.Line, 0)
		claim.Key = fault.Subject
		claim.Message = fault.Subject + ": " + claim.Message
		if isAdvice || fault.MayBeMeant {
			claim.Severity = review.Minor
		}
		claims = append(claims, claim)
	}
	return check.Finished(claims...), nil
}
