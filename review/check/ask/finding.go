package ask

import (
	"math"
	"regexp"
	"strings"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review/check"
)

// finding is one entry of a reply's list.
type finding struct {
	claim check.Claim
	// quote is the faulty line as the model copied it, under the technique Quote.
	quote string
}

// A model may copy a line together with our number and mark.
var listingMark = regexp.MustCompile(`^\s*([0-9]+\s*)?[+|]\s`)

// A shorter quote, such as a brace, is on too many lines to say which one is meant.
const shortestTellingQuote = 4

// mended gives the claim on the nearest line that holds its quote. A quote that is nowhere changes nothing.
func (f finding) mended(lines []string) check.Claim {
	claim := f.claim
	firstLine, _, _ := strings.Cut(strings.TrimSpace(f.quote), "\n")
	quote := withoutBlanks(listingMark.ReplaceAllString(firstLine, ""))
	if len(quote) < shortestTellingQuote {
		return claim
	}
	nearest, least := 0, math.MaxInt
	for i, text := range lines {
		line := i + 1
		distance := max(claim.Line-line, line-max(claim.Line, claim.EndLine), 0)
		if distance < least && strings.Contains(withoutBlanks(text), quote) {
			nearest, least = line, distance
		}
	}
	if nearest > 0 && least > 0 {
		// The replacement was written for other lines.
		claim.Line, claim.EndLine, claim.Replacement = nearest, 0, ""
	}
	return claim
}

func withoutBlanks(text string) string { return strings.Join(strings.Fields(text), "") }

// lineValue cannot match within a message, where the quotes around a key would be escaped.
var lineValue = regexp.MustCompile(`[{,]\s*"line"\s*:\s*(-?[0-9]+)`)

// applyOdds sets each finding's confidence to how likely the model was to name
// that line. It leaves the stated ones if the tokens do not spell the reply.
func applyOdds(findings []finding, tokens []inference.TokenOdds) {
	var text strings.Builder
	for _, token := range tokens {
		text.WriteString(token.Text)
	}
	matches := lineValue.FindAllStringSubmatchIndex(text.String(), -1)
	if len(matches) != len(findings) {
		return
	}
	for i, match := range matches {
		likelihood := math.Exp(min(logProbOf(tokens, match[2], match[3]), 0))
		findings[i].claim.Confidence = new(int(math.Round(100 * likelihood)))
	}
}

// logProbOf sums the tokens that overlap some bytes of the reply.
func logProbOf(tokens []inference.TokenOdds, from, to int) float64 {
	sum, start := 0.0, 0
	for _, token := range tokens {
		end := start + len(token.Text)
		if end > from && start < to {
			sum += token.LogProb
		}
		start = end
	}
	return sum
}
