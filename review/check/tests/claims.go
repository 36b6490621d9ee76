package tests

// This file turns a comparison into claims and messages.

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/internal/shell"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/execute"
)

var (
	failing   = rule("failing", review.Major, "A test fails twice with the change, and did not fail before it.")
	broken    = rule("broken", review.Major, "The change keeps tests from building, loading or running to their end.")
	stopped   = rule("stopped", review.Major, "A test that passed is still in the source, and no longer runs.")
	turnedOff = rule("skipped", review.Minor, "The change marks a test that passed to be skipped.")
	needless  = rule("passes-without-change", review.Minor, "A new test also passes without the change's source, so it does not test the change.")
	unsteady  = rule("inconclusive", review.Info, "A test is flaky, or fails for a reason that is not the change.")

	rules = []check.Rule{failing, broken, stopped, turnedOff, needless, unsteady}
)

func rule(name string, severity review.Severity, message string) check.Rule {
	return check.Rule{ID: Name + "/" + name, Category: change.TestSuite, Severity: severity, Message: message}
}

const (
	// mostOfAKind is how many tests get a finding each. One fault can fail hundreds.
	mostOfAKind = 10
	mostNamed   = 3
	// maxOutputBytes bounds a test's output. Its start and end are kept, since runners print the cause there.
	maxOutputBytes = 4 << 10
	maxNameBytes   = 200
)

func (c comparison) claims() []check.Claim {
	return slices.Concat(
		oneEach(c.regressed, failing, "%s passes on the base, and fails twice with the change."),
		oneEach(c.newFailing, failing, "%s is new, and fails twice."),
		claimsOfBreakages(c.broken),
		onePerFile(c.stopped, stopped, "Passed on the base and still in the source, but no longer run: %s."),
		onePerFile(c.turnedOff, turnedOff, "Passed on the base, and now marked to be skipped: %s."),
		inNoFile(c.unreported, unsteady, "Passed on the base, and now deleted, renamed or not run: %s."),
		inNoFile(c.flaky, unsteady, "Flaky, since a second run had another result: %s."),
		inNoFile(c.alreadyFailing, unsteady, "Failing with the change, but not passing on the base either: %s."),
		inNoFile(c.excusedNew, unsteady, "New and failing, but perhaps because the sandbox lacks a network, a service or a program: %s."),
	)
}

func claimsOfNeedless(tests []test) []check.Claim {
	return onePerFile(tests, needless, "New, but also passing without the change, so it does not test the change: %s.")
}

func (t test) claim(of check.Rule, message string) check.Claim {
	claim := of.At(t.Place.Line, 0)
	claim.Path, claim.Key, claim.Message = t.Place.Path, string(t.unit)+" "+t.Name, message
	if t.State == execute.Failed {
		claim.Evidence = evidence(t.command, t.Output)
	}
	return claim
}

func evidence(command, output string) *review.Evidence {
	return &review.Evidence{Command: command, Output: shell.PlainExcerpt(output, maxOutputBytes)}
}

func quoted(name string) string { return "`" + safe.Clip(safe.Line(name), maxNameBytes) + "`" }

func nameSome(names []string) string {
	var named []string
	for _, name := range names[:min(len(names), mostNamed)] {
		named = append(named, quoted(name))
	}
	if more := len(names) - len(named); more > 0 {
		named = append(named, fmt.Sprint(more, " more"))
	}
	return english.WordSeries(named, "and")
}

func oneEach(tests []test, of check.Rule, format string) (claims []check.Claim) {
	shown := tests[:min(len(tests), mostOfAKind)]
	for _, next := range shown {
		claims = append(claims, next.claim(of, fmt.Sprintf(format, quoted(next.Name))))
	}
	return append(claims, inNoFile(tests[len(shown):], of, "Failing in the same way: %s.")...)
}

// together makes one claim for several tests, located at the first. Its key covers exactly those tests, so that
// dismissing it does not dismiss a different set.
func together(tests []test, of check.Rule, format string) check.Claim {
	var names []string
	sum := sha256.New()
	for _, next := range tests {
		names = append(names, next.Name)
		fmt.Fprintf(sum, "%q %q\n", next.unit, next.Name)
	}
	claim := tests[0].claim(of, fmt.Sprintf(format, nameSome(names)))
	claim.Key = fmt.Sprintf("%x", sum.Sum(nil))
	return claim
}

func inNoFile(tests []test, of check.Rule, format string) []check.Claim {
	if len(tests) == 0 {
		return nil
	}
	claim := together(tests, of, format)
	claim.Path, claim.Line, claim.EndLine = "", 0, 0
	return []check.Claim{claim}
}

func onePerFile(tests []test, of check.Rule, format string) (claims []check.Claim) {
	tests = slices.Clone(tests)
	slices.SortStableFunc(tests, func(a, b test) int {
		return cmp.Or(cmp.Compare(a.Place.Path, b.Place.Path), cmp.Compare(a.Place.Line, b.Place.Line))
	})
	for len(tests) > 0 && len(claims) < mostOfAKind {
		count := slices.IndexFunc(tests, func(next test) bool { return next.Place.Path != tests[0].Place.Path })
		if count < 0 {
			count = len(tests)
		}
		claims = append(claims, together(tests[:count], of, format))
		tests = tests[count:]
	}
	return append(claims, inNoFile(tests, of, format)...)
}

// claimsOfBreakages makes one claim for each error location, since one error breaks every unit that depends on it.
func claimsOfBreakages(all []breakage) (claims []check.Claim) {
	var places []review.Location
	byPlace := map[review.Location][]breakage{}
	for _, next := range all {
		place := next.Place
		if byPlace[place] == nil && len(places) >= mostOfAKind {
			place = review.Location{}
		}
		if byPlace[place] == nil {
			places = append(places, place)
		}
		byPlace[place] = append(byPlace[place], next)
	}
	for _, place := range places {
		first, units := byPlace[place][0], unitsOf(byPlace[place])
		claim := broken.At(place.Line, 0)
		claim.Path, claim.Key, claim.Evidence = place.Path, strings.Join(units, " "), evidence(first.command, first.Output)
		claim.Message = fmt.Sprintf("With the change, the tests in %s do not build, or do not run to their end.", nameSome(units))
		claims = append(claims, claim)
	}
	return claims
}

func unitsOf(all []breakage) (units []string) {
	for _, next := range all {
		units = append(units, string(next.unit))
	}
	return units
}

// unexamined returns a sentence for each reason why some units could not be tested.
func (c comparison) unexamined() (sentences []string) {
	var others []breakage
	for _, next := range c.excusedBreakages {
		if next.Missing == "" {
			others = append(others, next)
		} else if !slices.Contains(sentences, string(next.Missing)) && len(sentences) < mostNamed {
			sentences = append(sentences, string(next.Missing))
		}
	}
	if len(others) > 0 {
		const longestCause = 300
		sentences = append(sentences, fmt.Sprintf("The tests in %s do not run in the sandbox, with or without the change: %s",
			nameSome(unitsOf(others)), safe.Clip(safe.Flat(lastLines(others[0].Output)), longestCause)))
	}
	if len(c.excusedNew) > 0 {
		sentences = append(sentences, "Some new tests fail in the sandbox, and may need what it lacks. Run them yourself.")
	}
	if len(sentences) == 0 && len(c.examined) == 0 && len(c.flaky)+len(c.alreadyFailing) > 0 {
		sentences = append(sentences, "None of the tests that the change can affect passes in the sandbox.")
	}
	return sentences
}

func lastLines(output string) string {
	const count = 3
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return strings.Join(lines[max(len(lines)-count, 0):], " ")
}
