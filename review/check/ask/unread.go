package ask

// A reply that cannot be used is asked for again. This file makes out what such a reply tried to report, so that a
// second reply which says less is not taken for a pass. It never makes a claim: all that it can cause is a gap.

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check"
)

// unread is what could be made out of a finding that could not be read. What it did not state is zero.
type unread struct {
	line        int
	severity    review.Severity
	confidence  int
	preexisting bool
}

// isRestatedBy reports whether a claim of a later reply says as much. fails is whether that reply fails the code.
func (u unread) isRestatedBy(claim check.Claim, fails bool) bool {
	usual := review.DefaultThreshold()
	// A model seldom gives the same high confidence twice.
	isAsSure := *claim.Confidence >= min(u.confidence, usual.Confidence)
	switch {
	case !isAsSure || claim.Preexisting && !u.preexisting:
		return false
	case u.severity != "":
		return claim.Severity.Compare(u.severity) <= 0
	case usual.Reached(claim.Stated()):
		return true
	// It may have been grave. So a lesser claim counts only if it is plainly what the first reply meant.
	case u.line > 0:
		return claim.Line == u.line
	default:
		return fails
	}
}

// isLostIn reports whether an unread finding of this reply has no claim of its own among those that stand.
func (r reading) isLostIn(claims []check.Claim, fails bool) bool {
	// A finding that this reply did get across makes up for no other.
	var spare []check.Claim
	for _, claim := range claims {
		sharesLine := slices.ContainsFunc(r.unread, func(u unread) bool { return u.line == claim.Line })
		if !repeats(claim, r.claims) && !repeats(claim, spare) && (sharesLine || !rewords(claim, r.claims)) {
			spare = append(spare, claim)
		}
	}
	// Each takes the least claim that will do, which leaves the graver ones for those that need them.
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
	// findingField matches a field in JSON, YAML or Markdown. Free text is among them so that it is stepped over.
	findingField = regexp.MustCompile(
		`(?is)\b(line|severity|confidence|preexisting|message|replacement)["'*]*\s*[:=][\s*\[]*(` + quoted + `|[^\s,}\]]*)`)
	// objection matches a list with something in it, or a word against the code.
	objection = regexp.MustCompile(`(?i)\b(?:findings|issues)["']?\s*:\s*(?:\[\s*[^\]\s]|\{\s*["'])|\bhas_mistake\W*true` +
		`|\b(?:verdict|result|status)\W*(?:fail|false|reject|block|not\b|no\b|needs|request|changes)`)
	// mildWord is a severity or a confidence that is not ours, and is clearly below what blocks.
	mildWord = regexp.MustCompile(`^(?:low|medium|moderate|warn(?:ing)?|nit(?:pick)?|trivial|style|note|suggestion|informational)$`)
)

// unreadIn gives the findings that a reply shows signs of, however broken it is.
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

// afterThinking drops a model's thinking, which is full of doubts that it goes on to settle.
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

// unreadInFields takes a field that comes again for the start of the next finding, since braces cannot be relied on.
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
	line, _ := strconv.Atoi(fields["line"]) // what is no number names no line
	return unread{
		line: line, severity: leastSeverity(fields["severity"]), confidence: leastConfidence(fields["confidence"]),
		preexisting: fields["preexisting"] == "true",
	}
}

// leastSeverity gives the least that a model can have meant. A word that is not known, such as "high", may block.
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
