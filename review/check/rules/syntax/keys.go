package syntax

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/pretty"
	"go.yaml.in/yaml/v3"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

var repeatedKey = check.Rule{
	ID: "repeated-key", Category: change.Code, Severity: review.Major,
	Message: "A key is repeated. Some readers refuse the file, and the others drop the first value. Keep one of the two.",
}

// maxRepeats bounds the claims on one file.
const maxRepeats = 20

var (
	// commentedBranch matches the statements that ytt and other template engines put in YAML comments. A key may then
	// appear in two branches of an if, of which only one is rendered.
	commentedBranch = regexp.MustCompile(`(?m)^[ \t]*#(?:@|if\b|[ \t]*(?:\{\{|\{%|<%|%\{))`)
	// commentKey matches the keys that are used as comments in JSON, such as "//" and "_comment".
	commentKey = regexp.MustCompile(`(?i)^(?:$|//|#|[_$]*comment)`)
)

// repeat is a duplicate key, with the lines of its earlier and later occurrences.
type repeat struct {
	key         string
	first, line int
}

// newRepeats reports the duplicate keys that the change introduced.
func newRepeats(diff *change.Diff, language *language, after string) []check.Claim {
	if language.repeats == nil {
		return nil
	}
	repeats := language.repeats(after)
	if len(repeats) == 0 {
		return nil
	}
	repeats = withoutFormer(repeats, language.repeats(joinLines(diff.Before())), diff.Added())

	file := diff.Entry.Path()
	// YAML forbids a repeated key. JSON only advises against one.
	isForbidden := language == yamlLanguage && !commentedBranch.MatchString(after) || isStrictJSON(file)
	var claims []check.Claim
	for _, found := range repeats[:min(len(repeats), maxRepeats)] {
		claim := repeatedKey.At(found.line, 0)
		claim.Message = fmt.Sprintf("%+q is at lines %d and %d. %s",
			safe.Clip(found.key, maxMessageLength), found.first, found.line, claim.Message)
		if !isForbidden || testpath.IsTest(file) {
			claim.Severity = review.Minor
		}
		claims = append(claims, claim)
	}
	return claims
}

// withoutFormer drops as many duplicates of each key as the file had before, starting with those on unchanged lines. A
// new duplicate need not be on an added line: two tables become one if the line between them is removed.
func withoutFormer(repeats, former []repeat, added []int) []repeat {
	excused := map[string]int{}
	for _, found := range former {
		excused[found.key]++
	}
	var untouched, touched, left []repeat
	for _, found := range repeats {
		_, isFirstAdded := slices.BinarySearch(added, found.first)
		_, isAdded := slices.BinarySearch(added, found.line)
		if isFirstAdded || isAdded {
			touched = append(touched, found)
		} else {
			untouched = append(untouched, found)
		}
	}
	for _, found := range slices.Concat(untouched, touched) {
		if excused[found.key] > 0 {
			excused[found.key]--
		} else {
			left = append(left, found)
		}
	}
	return left
}

// repeatsInYAML lists the duplicate keys, stopping at the first document that does not parse.
func repeatsInYAML(text string) []repeat {
	var repeats []repeat
	decoder := yaml.NewDecoder(strings.NewReader(olderYAML.Replace(text)))
	for {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return repeats
		}
		repeats = appendRepeats(repeats, &document)
	}
}

func appendRepeats(repeats []repeat, node *yaml.Node) []repeat {
	if node.Kind == yaml.MappingNode {
		// The number 1 and the string "1" are different keys.
		type taggedKey struct{ tag, value string }
		lines := map[taggedKey]int{}
		for pair := range slices.Chunk(node.Content, 2) {
			key := pair[0]
			// Most readers allow several << merge keys in one mapping.
			if key.Kind != yaml.ScalarNode || key.ShortTag() == "!!merge" {
				continue
			}
			tagged := taggedKey{key.ShortTag(), key.Value}
			if first, isRepeat := lines[tagged]; isRepeat {
				repeats = append(repeats, repeat{key: key.Value, first: first, line: key.Line})
			}
			lines[tagged] = key.Line
		}
	}
	for _, child := range node.Content {
		repeats = appendRepeats(repeats, child)
	}
	return repeats
}

// jsonContainer is an array, or an object with the line of each key so far.
type jsonContainer struct {
	keys        map[string]int
	awaitsValue bool
}

// repeatsInJSON lists the duplicate keys, stopping at the first syntax error.
func repeatsInJSON(text string) []repeat {
	data := pretty.Spec([]byte(text))
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var repeats []repeat
	// The outermost container represents the file itself.
	open := []*jsonContainer{{}}
	line, counted := 1, int64(0)
	for {
		token, err := decoder.Token()
		if err != nil {
			return repeats
		}
		line += bytes.Count(data[counted:decoder.InputOffset()], []byte("\n"))
		counted = decoder.InputOffset()

		inner := open[len(open)-1]
		if key, isString := token.(string); isString && inner.keys != nil && !inner.awaitsValue {
			if first, isRepeat := inner.keys[key]; isRepeat && !commentKey.MatchString(key) {
				repeats = append(repeats, repeat{key: key, first: first, line: line})
			}
			inner.keys[key] = line
			inner.awaitsValue = true
			continue
		}
		inner.awaitsValue = false
		switch token {
		case json.Delim('{'):
			open = append(open, &jsonContainer{keys: map[string]int{}})
		case json.Delim('['):
			open = append(open, &jsonContainer{})
		case json.Delim('}'), json.Delim(']'):
			open = open[:len(open)-1]
		}
	}
}
