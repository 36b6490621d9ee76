package auto

import (
	"math"
	"regexp"
	"strings"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review"
)

// claim is a finding as the model gave it, with what a second look made of it.
type claim struct {
	review.Claim
	Verified bool `json:"verified,omitempty"`
	// Withdrawn is the reason that a verify reply gave for not confirming it.
	Withdrawn string `json:"withdrawn,omitempty"`

	quote string
}

// A model may copy a line together with our number and mark.
var listingMark = regexp.MustCompile(`^\s*([0-9]+\s*)?[+|]\s`)

// mendLine moves the claim to the nearest line that holds its quote. A quote
// that is nowhere changes nothing.
func (c *claim) mendLine(lines []string) {
	first, _, _ := strings.Cut(strings.TrimSpace(c.quote), "\n")
	quote := withoutBlanks(listingMark.ReplaceAllString(first, ""))
	const tooShortToPlace = 3
	best, distance := 0, math.MaxInt
	for i, line := range lines {
		if away := max(c.Line-(i+1), i+1-max(c.Line, c.EndLine), 0); len(quote) > tooShortToPlace && away < distance && strings.Contains(withoutBlanks(line), quote) {
			best, distance = i+1, away
		}
	}
	if best > 0 && distance > 0 {
		// The replacement was written for other lines.
		c.Line, c.EndLine, c.Replacement = best, 0, ""
	}
}

func withoutBlanks(text string) string { return strings.Join(strings.Fields(text), "") }

// Inside a JSON string, the quotes around a key would be escaped.
var lineValue = regexp.MustCompile(`[{,]\s*"line"\s*:\s*(-?[0-9]+)`)

// applyOdds sets each claim's confidence to how likely the model was to name
// that line. It leaves the stated ones if the tokens do not spell the reply.
func applyOdds(claims []claim, tokens []inference.TokenOdds) {
	var text strings.Builder
	for _, token := range tokens {
		text.WriteString(token.Text)
	}
	values := lineValue.FindAllStringSubmatchIndex(text.String(), -1)
	if len(values) != len(claims) {
		return
	}
	for i, value := range values {
		logProb, at := 0.0, 0
		for _, token := range tokens {
			if at+len(token.Text) > value[2] && at < value[3] {
				logProb += token.LogProb
			}
			at += len(token.Text)
		}
		claims[i].Confidence = int(math.Round(100 * math.Exp(min(logProb, 0))))
	}
}
