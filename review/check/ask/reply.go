package ask

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/orangu/orangu/inference"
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
	errBadFinding  = errors.New("a finding lacked its line, its message or a confidence from 0 to 100")
	errBadSeverity = errors.New(`a finding's severity was not "critical", "major", "minor" or "info"`)
	errFraction    = errors.New("a confidence was a fraction of 1, and must be a whole number from 0 to 100")
)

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
	// mayFailBare is for a follow-up list, whose "fail" may refer to the findings of an earlier list.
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

	// The remaining fields are optional details, so a value of the wrong type loses only that field, not the finding.
	Path        lenient[string] `json:"path"`
	Category    lenient[string] `json:"category"`
	OtherLines  lenient[[]int]  `json:"other_lines"`
	Preexisting lenient[bool]   `json:"preexisting"`
}

// lenient decodes a JSON value of the wrong type as T's zero value, instead of failing.
type lenient[T any] struct{ value T }

func (l *lenient[T]) UnmarshalJSON(data []byte) error {
	var value T
	if json.Unmarshal(data, &value) == nil {
		l.value = value
	}
	return nil
}

// walkthroughIn returns a reply's walkthrough, or nil. A missing one is not an error, since it is only commentary.
func walkthroughIn(text string) []string {
	reply, _ := decode[struct{ Walkthrough []string }](text)
	return pointsOf(reply.Walkthrough)
}

func queriesIn(text string) []Query {
	reply, _ := decode[struct {
		Queries []Query `json:"look_up"`
	}](text)
	return reply.Queries
}

// reading is what a reply says, as far as it can be read.
type reading struct {
	claims []check.Claim
	// unread are the findings that the reply tried to report but that could not be parsed.
	unread []unread
	// fails is set if the reply says that the code is wrong.
	fails bool
}

// parseFindings parses a reply. An error means that the reply is not a valid answer, but whatever could be parsed is
// still returned. The verdict only has to be present and consistent: the findings decide the check.
func parseFindings(text string, rule verdictRule) (reading, error) {
	read, err := parseList(text, rule)
	if err != nil && len(read.claims) == 0 && len(read.unread) == 0 {
		read.unread = unreadIn(text)
	}
	return read, err
}

func parseList(text string, rule verdictRule) (reading, error) {
	reply, err := decode[findingsReply](text)
	if err != nil {
		return reading{}, err
	}
	if reply.Findings == nil {
		return reading{}, errNoFindings
	}
	verdict := strings.ToLower(strings.TrimSpace(reply.Verdict))
	read := reading{fails: verdict == "fail" || reply.HasMistake}
	var findingErr error
	for _, listed := range *reply.Findings {
		claim, err := readFinding(listed, read.fails)
		if err == nil {
			read.claims = append(read.claims, claim)
			continue
		}
		findingErr = cmp.Or(findingErr, err)
		// Whatever is in the list was meant as a finding, even if nothing can be made of it.
		signs := unreadIn(string(listed))
		if len(signs) == 0 {
			signs = []unread{{}}
		}
		read.unread = append(read.unread, signs...)
	}
	switch {
	case findingErr != nil:
		return read, findingErr
	case verdict != "pass" && verdict != "fail":
		return read, errNoVerdict
	case read.fails && len(read.claims) == 0 && rule == mustExplainFailure:
		return read, errBareFailure
	}
	return read, nil
}

// readFinding parses one finding. fails is whether the reply says that the code is wrong.
func readFinding(listed json.RawMessage, fails bool) (check.Claim, error) {
	var f findingReply
	if json.Unmarshal(listed, &f) != nil {
		return check.Claim{}, errWrongShape
	}
	severity, err := review.ParseSeverity(f.Severity)
	if err != nil {
		return check.Claim{}, errBadSeverity
	}
	message := strings.TrimSpace(f.Message)
	if f.Line == nil || message == "" {
		return check.Claim{}, errBadFinding
	}
	confidence, err := readConfidence(string(f.Confidence), fails)
	if err != nil {
		return check.Claim{}, err
	}
	claim := check.Claim{
		Line: lineNumber(*f.Line), EndLine: lineNumber(f.EndLine), Severity: severity,
		Confidence: &confidence, Message: safe.Clip(message, maxMessageBytes),
		Path: safe.Clip(f.Path.value, maxPathBytes), Category: categoryNamed(f.Category.value),
		OtherLines: f.OtherLines.value[:min(len(f.OtherLines.value), maxOtherLines)], Preexisting: f.Preexisting.value,
	}
	// A truncated replacement would break the code. So drop one that is too long, or that has exactly the schema's
	// maximum length and so was probably cut off.
	if len(f.Replacement) <= maxMessageBytes && utf8.RuneCountInString(f.Replacement) != maxReplacement {
		claim.Replacement = f.Replacement
	}
	return claim, nil
}

// categoryNamed returns "" for an unknown category. The finding then counts under a category that was asked about.
func categoryNamed(name string) change.Category {
	category, _ := change.ParseCategory(name)
	return category
}

// readConfidence parses a percentage. It rejects fractions such as 0.95 and 1.0, which read as percentages would never
// block. It also rejects 1 in a failing reply, where the model surely meant 100%.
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

// decodeReply is decode for a reply that counts only if it is within its schema's bounds.
func decodeReply[T any](reply inference.Reply) (T, error) {
	if reply.OutOfBounds != nil {
		var none T
		return none, reply.OutOfBounds
	}
	return decode[T](reply.Content)
}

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

// soleObject returns the JSON object that is the entire reply, or everything after the model's thinking, or the reply's
// only fenced block. It never picks among several objects, since one may be quoted from the code under review.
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
		if end == nil || startsAsAnswer(text) {
			return "", errNotJSON
		}
		text = strings.TrimSpace(text[end[1]:])
	}
}

// startsAsAnswer reports whether text starts as an answer rather than as thinking. A "</think>" later in such text must
// not cause the answer to be discarded.
func startsAsAnswer(text string) bool {
	return strings.HasPrefix(text, "{") || strings.HasPrefix(text, "```")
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
			// Upper case first, so that letters with two lower-case forms, such as ſ and s, fold as in encoding/json.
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
