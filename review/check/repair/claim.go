package repair

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

const (
	// leastAdvice is the lowest confidence at which a suspect that does not block is still reported.
	leastAdvice = 40

	maxSentenceTokens   = 48
	maxQuotedBytes      = 120
	maxInstructionBytes = 1000
)

// strongest returns the suspects that are worth a claim, in the order of their lines.
// Of several on one line it keeps the likeliest, since only one repair can be made.
func (c Calibration) strongest(suspects []Suspect) []Suspect {
	suspects = slices.Clone(suspects)
	slices.SortStableFunc(suspects, func(a, b Suspect) int { return cmp.Compare(c.Confidence(b), c.Confidence(a)) })
	var kept []Suspect
	var taken []change.LineRange
	for _, s := range suspects {
		if (c.Blocks(s) || c.Confidence(s) >= leastAdvice) && !s.within(0, taken) {
			kept, taken = append(kept, s), append(taken, change.LineRange{Start: s.Line, End: s.EndLine})
		}
	}
	slices.SortFunc(kept, func(a, b Suspect) int { return cmp.Compare(a.Line, b.Line) })
	return kept
}

// Claims returns the claims that a review would make for these suspects, without the model's explanations.
func (c Calibration) Claims(suspects []Suspect) []check.Claim {
	var claims []check.Claim
	for _, s := range c.strongest(suspects) {
		claims = append(claims, c.claim(s))
	}
	return claims
}

// claim converts a suspect into a claim, which is major if it reaches the threshold and minor otherwise.
//
// The model cannot tell one category from another, so every claim is in the Code category.
func (c Calibration) claim(s Suspect) check.Claim {
	claim := check.Claim{
		Line: s.Line, EndLine: s.EndLine, Category: change.Code,
		Severity: review.Minor, Confidence: new(c.Confidence(s)),
		Message:     "Possible bug: the model expected " + quoted(s.Replacement) + " here.",
		Replacement: s.Replacement,
	}
	if c.Blocks(s) {
		claim.Severity = review.Major
		claim.Message = "Likely bug: this should be " + quoted(s.Replacement) + "."
	}
	return claim
}

// quoted puts code on one line, as a code span that nothing in it can close.
func quoted(code string) string {
	flat := strings.ReplaceAll(safe.Flat(code), "`", "'")
	return fmt.Sprintf("`%s`", safe.Clip(flat, maxQuotedBytes))
}

var firstSentence = regexp.MustCompile(`^.{10,}?[.!](\s|$)`)

// sentenceStart is prefilled as the start of the explanation. Without it the model talks about the two versions of the
// code in the prompt, which the reader never sees.
const sentenceStart = "As written, it"

// explain has the model say what is wrong. The sentence is empty if it did not finish one.
func (w *windowReview) explain(ctx context.Context, instructions []string, s Suspect) (string, error) {
	// Keep the end of overlong instructions, because the most specific ones come last.
	told := strings.Join(instructions, "\n")
	told = strings.ToValidUTF8(told[max(len(told)-maxInstructionBytes, 0):], "")
	question := prompt("explain", promptFields{Instructions: told, Old: s.Old, New: s.Replacement})
	results, err := w.model.score(ctx, "explain", []inference.Continuation{{
		Messages: asking(w.file.path, w.code, question), Text: sentenceStart,
		MaxTokens: maxSentenceTokens, Stop: []string{"\n", ". "},
	}})
	if err != nil {
		return "", err
	}
	return strings.TrimSpace(firstSentence.FindString(safe.Flat(sentenceStart + results[0].Generated))), nil
}
