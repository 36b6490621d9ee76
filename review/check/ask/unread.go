package ask

// An unusable reply is retried. This file recovers what that reply tried to report, so that a retry which omits a
// finding is not taken for a pass. It never produces a claim, only a gap.

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check"
)

// unread is what could be recovered of a finding that failed to parse. Fields that the reply did not state are zero.
type unread struct {
	line        int
	severity    review.Severity
	confidence  int
	preexisting bool
}

// isRestatedBy reports whether a claim in a later reply can be taken for this finding, at no lower severity. fails is
// whether that later reply says that the code is wrong.
func (u unread) isRestatedBy(claim check.Claim, fails bool) bool {
	usual := review.DefaultThreshold()
	// Confidence varies between replies, so the claim need only reach the default threshold, not the earlier value.
	isAsSure := *claim.Confidence >= min(u.confidence, usual.Confidence)
	switch {
	case !isAsSure || claim.Preexisting && !u.preexisting:
		return false
	case u.severity != "":
		return claim.Severity.Compare(u.severity) <= 0
	case usual.Reached(claim.Stated()):
		return true
	// The finding's severity is unknown and may have been high. So a claim below the threshold counts only if it is
	// clearly the same finding.
	case u.line > 0:
		return claim.Line == u.line
	default:
		return fails
	}
}

// isLostIn reports whether any unread finding of this reply is not restated by a separate one of claims.
func (r reading) isLostIn(claims []check.Claim, fails bool) bool {
	// Claims that were parsed from this same reply cannot also account for its unread findings.
	var spare []check.Claim
	for _, claim := range claims {
		sharesLine := slices.ContainsFunc(r.unread, func(u unread) bool { return u.line == claim.Line })
		if !repeats(claim, r.claims) && !repeats(claim, spare) && (sharesLine || !rewords(claim, r.claims)) {
			spare = append(spare, claim)
		}
	}
	// Match each unread finding to the weakest claim that suffices, leaving the more severe claims for findings that
	// need them.
	slices.SortStableFunc(spare, func(a, b check.Claim) int {
		return cmp.Or(b.Severity.Compare(a.Severity), cmp.Compare(*a.Confidence, *b.Confidence))
	})
	for _, u := range r.unread {
		at := slices.IndexFunc(spare, func(claim check.Claim) bool { return u.isRestatedBy(claim, fails) })
		if at < 0 {
			return true
		}
		spare = slices.Delete(spare, at, at+1)
	}
	return false
}

// quoted matches a JSON string, even one that is cut off.
const quoted = `"(?:[^"\\]|\\.)*(?:"|\\?$)`

var (
	// commentary matches the fields that say nothing of the verdict.
	commentary = regexp.MustCompile(`(?s)"(?:short_analysis|walkthrough)"\s*:\s*(?:` + quoted + `|\[(?:\s*` + quoted + `\s*,?)*)`)
	// findingField matches a finding's field in JSON, YAML or Markdown. It includes message and replacement so that
	// text inside them is not mistaken for a field.
	findingField = regexp.MustCompile(
		`(?is)\b(line|severity|confidence|preexisting|message|replacement)["'*]*\s*[:=][\s*\[]*(` + quoted + `|[^\s,}\]]*)`)
	// objection matches a non-empty list of findings, or a negative verdict.
	objection = regexp.MustCompile(`(?i)\b(?:findings|issues)["']?\s*:\s*(?:\[\s*[^\]\s]|\{\s*["'])|\bhas_mistake\W*true` +
		`|\b(?:verdict|result|status)\W*(?:fail|false|reject|block|not\b|no\b|needs|request|changes)`)
	// mildWord matches a severity or confidence that the schema does not allow, but that is clearly too low to block.
	mildWord = regexp.MustCompile(`^(?:low|medium|moderate|warn(?:ing)?|nit(?:pick)?|trivial|style|note|suggestion|informational)$`)
)

// unreadIn returns the findings that a reply shows signs of, however broken it is.
func unreadIn(reply string) []unread {
	text := commentary.ReplaceAllString(afterThinking(reply), "")
	if found := unreadInFields(text); len(found) > 0 {
		return found
	}
	if found, ok := unreadInProse(text); ok {
		return []unread{found}
	}
	if objection.MatchString(text) {
		return []unread{{}}
	}
	return nil
}

// afterThinking drops a model's thinking, which often raises concerns that the model then rules out.
func afterThinking(reply string) string {
	text := strings.TrimSpace(reply)
	end := thinkingEnd.FindStringIndex(text)
	switch {
	case startsAsAnswer(text):
		return text
	case end != nil:
		return text[end[1]:]
	case thinkingStart.MatchString(text):
		return ""
	default:
		return text
	}
}

// unreadInFields recovers findings from "name: value" pairs. A repeated field name starts the next finding, since the
// braces of a malformed reply cannot be relied on.
func unreadInFields(text string) []unread {
	var found []unread
	fields := map[string]string{}
	finish := func() {
		next := unreadFrom(fields)
		// A model that loops until it is cut off lists one finding many times.
		isRepeat := len(found) > 0 && found[len(found)-1] == next
		if (next.line > 0 || next.severity != "") && !isRepeat {
			found = append(found, next)
		}
		clear(fields)
	}
	for _, match := range findingField.FindAllStringSubmatch(text, -1) {
		name := strings.ToLower(match[1])
		if _, isSet := fields[name]; isSet {
			finish()
		}
		fields[name] = strings.ToLower(strings.Trim(match[2], `"'*.% `))
	}
	finish()
	return found
}

func unreadFrom(fields map[string]string) unread {
	line, _ := strconv.Atoi(fields["line"]) // 0, which means no line, if it is not a number
	return unread{
		line: line, severity: leastSeverity(fields["severity"]), confidence: leastConfidence(fields["confidence"]),
		preexisting: fields["preexisting"] == "true",
	}
}

// leastSeverity returns the lowest severity that the model can have meant. An unknown word, such as "high", is taken to
// block.
func leastSeverity(word string) review.Severity {
	severity, err := review.ParseSeverity(word)
	switch {
	case err == nil:
		return severity
	case word == "" || word == "null" || word == "none":
		return ""
	case mildWord.MatchString(word):
		return review.Info
	default:
		return review.DefaultThreshold().Severity
	}
}

func leastConfidence(word string) int {
	value, err := strconv.ParseFloat(word, 64)
	switch {
	case word == "" || word == "null" || mildWord.MatchString(word):
		return 0
	case err == nil && value >= 0 && value <= 1:
		return int(value * 100)
	case err == nil && value > 1 && value <= 100:
		return int(value)
	default:
		return review.DefaultThreshold().Confidence
	}
}
