package ask

import (
	"encoding/json"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

const (
	maxMessageBytes = 32 << 10
	maxPathBytes    = 4 << 10
	maxOtherLines   = 20
)

var (
	errEmpty       = errors.New("it was empty")
	errNotJSON     = errors.New("it was not one JSON object")
	errRepeatedKey = errors.New("it repeated a key")
	errWrongShape  = errors.New("a field had the wrong type")
	errNoFindings  = errors.New(`it had no "findings" list`)
	errNoVerdict   = errors.New(`its "verdict" was not "pass" or "fail"`)
	errBareFailure = errors.New(`it said that the code is wrong, with no finding to say why`)
	errBadFinding  = errors.New("a finding lacked its line, message, severity or a confidence from 0 to 100")
	errFraction    = errors.New("a confidence was a fraction of 1, and must be a whole number from 0 to 100")
)

// unweighed is a finding that is sound but for a confidence on the wrong scale.
type unweighed struct{ severity review.Severity }

func (unweighed) Error() string { return errFraction.Error() }

// isLostIn reports whether a later list has no finding as grave.
func (u unweighed) isLostIn(claims []check.Claim) bool {
	return !slices.ContainsFunc(claims, func(claim check.Claim) bool { return claim.Severity.Compare(u.severity) <= 0 })
}

// graver prefers the error about the gravest finding that could not be weighed.
func graver(known, next error) error {
	ours, isUnweighed := errors.AsType[unweighed](known)
	theirs, alsoUnweighed := errors.AsType[unweighed](next)
	if isUnweighed && (!alsoUnweighed || ours.severity.Compare(theirs.severity) <= 0) {
		return known
	}
	return next
}

var (
	thinkingEnd   = regexp.MustCompile(`</think(ing)?>`)
	thinkingStart = regexp.MustCompile(`^<think(ing)?>`)
	// fencedOnce matches one fenced object, and captures it and the prose after it.
	fencedOnce = regexp.MustCompile("(?s)\\A[^{}`]*```[A-Za-z]*\\s*(\\{.*\\})\\s*```([^{}`]*)\\z")
)

// verdictRule says whether "fail" needs a finding in the same reply.
type verdictRule bool

const (
	mustExplainFailure verdictRule = true
	// mayFailBare is for a second list, whose verdict may rest on the first.
	mayFailBare verdictRule = false
)

// Pointers tell a missing field from a zero. Numbers are read as floats,
// since JSON Schema counts 90.0 as an integer.
type findingsReply struct {
	Findings   *[]json.RawMessage `json:"findings"`
	Verdict    string             `json:"verdict"`
	HasMistake bool               `json:"has_mistake"`
}

type findingReply struct {
	Line        *float64        `json:"line"`
	EndLine     float64         `json:"end_line"`
	Severity    string          `json:"severity"`
	Confidence  json.RawMessage `json:"confidence"`
	Message     string          `json:"message"`
	Replacement string          `json:"replacement"`

	// The rest is not needed to weigh a finding, so a wrong type in it costs only that field.
	Path        lenient[string] `json:"path"`
	Category    lenient[string] `json:"category"`
	OtherLines  lenient[[]int]  `json:"other_lines"`
	Preexisting lenient[bool]   `json:"preexisting"`
}

// lenient reads a value of another type as the zero one.
type lenient[T any] struct{ value T }

func (l *lenient[T]) UnmarshalJSON(data []byte) error {
	var value T
	if json.Unmarshal(data, &value) == nil {
		l.value = value
	}
	return nil
}

// walkthroughIn gives none for a reply that has none, since it is only commentary.
func walkthroughIn(text string) []string {
	reply, _ := decode[struct{ Walkthrough []string }](text)
	return pointsOf(reply.Walkthrough)
}

// parseFindings reads a reply. With an error it is no answer, but the findings that could be read
// are given all the same. The verdict only has to be there and make sense: the findings decide the check.
func parseFindings(text string, rule verdictRule) ([]check.Claim, error) {
	reply, err := decode[findingsReply](text)
	if err != nil {
		return nil, err
	}
	if reply.Findings == nil {
		return nil, errNoFindings
	}
	verdict := strings.ToLower(strings.TrimSpace(reply.Verdict))
	fails := verdict == "fail" || reply.HasMistake
	var claims []check.Claim
	var unread error
	for _, listed := range *reply.Findings {
		claim, err := readFinding(listed, fails)
		if err == nil {
			claims = append(claims, claim)
		} else {
			unread = graver(unread, err)
		}
	}
	switch {
	case unread != nil:
		return claims, unread
	case verdict != "pass" && verdict != "fail":
		return claims, errNoVerdict
	case fails && len(claims) == 0 && rule == mustExplainFailure:
		return nil, errBareFailure
	}
	return claims, nil
}

// readFinding takes whether the reply says that the code is wrong.
func readFinding(listed json.RawMessage, fails bool) (check.Claim, error) {
	var f findingReply
	if json.Unmarshal(listed, &f) != nil {
		return check.Claim{}, errWrongShape
	}
	severity, err := review.ParseSeverity(f.Severity)
	message := strings.TrimSpace(f.Message)
	if err != nil || f.Line == nil || message == "" {
		return check.Claim{}, errBadFinding
	}
	confidence, err := readConfidence(string(f.Confidence), fails)
	if errors.Is(err, errFraction) {
		return check.Claim{}, unweighed{severity}
	}
	if err != nil {
		return check.Claim{}, err
	}
	claim := check.Claim{
		Line: lineNumber(*f.Line), EndLine: lineNumber(f.EndLine), Severity: severity,
		Confidence: &confidence, Message: safe.Clip(message, maxMessageBytes),
		Path: safe.Clip(f.Path.value, maxPathBytes), Category: categoryNamed(f.Category.value),
		OtherLines: f.OtherLines.value[:min(len(f.OtherLines.value), maxOtherLines)], Preexisting: f.Preexisting.value,
	}
	// Half a replacement would break the code. So a long one is dropped, as is one that the schema may have ended.
	if len(f.Replacement) <= maxMessageBytes && utf8.RuneCountInString(f.Replacement) != maxReplacement {
		claim.Replacement = f.Replacement
	}
	return claim, nil
}

// categoryNamed gives "" for a name that is no category. The finding then counts under one that was asked about.
func categoryNamed(name string) change.Category {
	category, _ := change.ParseCategory(name)
	return category
}

// readConfidence refuses 0.95 and 1.0, which as percentages would never block. Nobody fails code at 1% either.
func readConfidence(written string, fails bool) (int, error) {
	value, err := strconv.ParseFloat(written, 64)
	switch {
	case err != nil || value < 0 || value > 100:
		return 0, errBadFinding
	case value > 0 && value <= 1 && (written != "1" || fails):
		return 0, errFraction
	case value != math.Trunc(value):
		return 0, errBadFinding
	}
	return int(value), nil
}

func lineNumber(value float64) int { return int(min(max(value, 0), math.MaxInt32)) }

// decode reads the one JSON object of a reply.
func decode[T any](text string) (T, error) {
	var reply T
	object, err := soleObject(strings.TrimSpace(text))
	switch {
	case err != nil:
		return reply, err
	case repeatsKey(json.NewDecoder(strings.NewReader(object))):
		return reply, errRepeatedKey
	case json.Unmarshal([]byte(object), &reply) != nil:
		return reply, errWrongShape
	}
	return reply, nil
}

// soleObject finds the object that is the whole reply, or all that follows its
// thinking, or its one fenced block. It never picks among several, since one
// of them may be quoted from the code under review.
func soleObject(text string) (string, error) {
	for {
		if text == "" {
			return "", errEmpty
		}
		object := text
		fenced := fencedOnce.FindStringSubmatch(text)
		if fenced != nil && !thinkingStart.MatchString(text) && !thinkingEnd.MatchString(fenced[2]) {
			object = fenced[1]
		}
		if object[0] == '{' && json.Valid([]byte(object)) {
			return object, nil
		}
		end := thinkingEnd.FindStringIndex(text)
		// What starts as an answer is no thinking, and must not give way to a later one.
		if end == nil || text[0] == '{' || strings.HasPrefix(text, "```") {
			return "", errNotJSON
		}
		text = strings.TrimSpace(text[end[1]:])
	}
}

// repeatsKey walks one valid JSON value. encoding/json lets the last of two
// keys win, in any letter case, so a second "findings" could erase the first.
func repeatsKey(decoder *json.Decoder) bool {
	open, err := decoder.Token()
	if err != nil || open != json.Delim('{') && open != json.Delim('[') {
		return err != nil
	}
	seen := map[string]bool{}
	for decoder.More() {
		if open == json.Delim('{') {
			token, _ := decoder.Token()
			name, _ := token.(string)
			// Upper case first, so that the letters with two small forms, such as ſ and s, fold as in encoding/json.
			key := strings.ToLower(strings.ToUpper(name))
			if seen[key] {
				return true
			}
			seen[key] = true
		}
		if repeatsKey(decoder) {
			return true
		}
	}
	_, err = decoder.Token()
	return err != nil
}
