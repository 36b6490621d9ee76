package ask

import (
	"regexp"
	"strconv"

	"github.com/orangu/orangu/review"
)

const (
	severeWords = `critical|major|severe|serious|inject\w*|vulnerab\w*|exploit\w*`
	faultWords  = severeWords + `|bug(?:s|gy)?|defects?|flaw\w*|faults?|mistakes?|issues?|problems?|concerns?|regressions?` +
		`|wrong\w*|incorrect\w*|broken|breaks?|fail(?:s|ed|ure)?|crash\w*|panics?|throws?|leak\w*|races?|deadlocks?` +
		`|overflows?|off.by.one|unsafe|insecure|un(?:checked|handled|escaped|defined|sanitized|sanitised)|missing|never` +
		`|should|must|instead|but|however`
	// fillers may come between a negation and the fault word that it negates, as in "no obvious security issues".
	fillers = `i|do|did|could|can|find|found|see|spot|notice|contains?|introduces?|has|have|any|anything|a|an|or|and|nor|of` +
		`|obvious|obviously|apparent|real|new|other|significant|potential|security|memory|performance|logic|code|sql|errors?`
)

// maxChatterBytes is more than "Here is my review:" needs, and less than most accounts of a fault.
const maxChatterBytes = 60

var (
	// syntax matches what is left of JSON, and Markdown's fences.
	syntax = regexp.MustCompile("\"\\w+\"\\s*:|```\\w*|[{}\\[\\]\"]")
	// denial matches "no bugs or security issues" and "I didn't find anything wrong".
	denial = regexp.MustCompile(`(?i)(?:\b(?:no|not|nothing|without|free of)|n['’]t)` +
		`(?:(?:,?\s+(?:` + fillers + `)\b)*\s+(?:` + faultWords + `)\b(?:,\s+(?:` + severeWords + `|bugs|issues)\b)*)+`)
	faultWord  = regexp.MustCompile(`(?i)\b(?:` + faultWords + `)\b`)
	severeWord = regexp.MustCompile(`(?i)\b(?:` + severeWords + `)\b`)
	namedLine  = regexp.MustCompile(`(?i)\blines? (\d+)`)
	approval   = regexp.MustCompile(`(?i)\b(?:(?:looks?|is|are|seems?) (?:good|fine|correct|sound|ok(?:ay)?)|lgtm|pass(?:es|ed)?|approved?)\b`)
)

// unreadInProse reports whether free text may describe a fault. No word list covers every fault or language, so text
// longer than maxChatterBytes counts too, unless it approves of the code or denies that there is a fault.
func unreadInProse(text string) (unread, bool) {
	text = syntax.ReplaceAllString(text, "")
	undenied := denial.ReplaceAllString(text, "")
	approves := undenied != text || approval.MatchString(text)

	var found unread
	if match := namedLine.FindStringSubmatch(undenied); match != nil {
		found.line, _ = strconv.Atoi(match[1]) // a number that is too large names no line of the file either way
	}
	if severeWord.MatchString(undenied) {
		found.severity = review.DefaultThreshold().Severity
	}
	return found, found.line > 0 || faultWord.MatchString(undenied) || len(text) > maxChatterBytes && !approves
}
