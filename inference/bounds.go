package inference

// Some servers refuse a schema that limits a number, a list or a text. The limits that a server refuses are moved into
// the descriptions, where the model still reads them, and the client checks the reply against them itself.

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/invopop/jsonschema"
	validation "github.com/santhosh-tekuri/jsonschema/v6"
)

// bounds is a set of kinds of limit. A server that refuses "minimum" is assumed to refuse "maximum" too, and so on.
type bounds uint8

const (
	numberBounds bounds = 1 << iota
	listBounds
	textBounds
)

// boundKeywords has the keywords that SchemaOf writes, in lower case.
var boundKeywords = map[string]bounds{
	"minimum": numberBounds, "maximum": numberBounds,
	"minitems": listBounds, "maxitems": listBounds,
	"minlength": textBounds, "maxlength": textBounds,
}

var (
	// aboutSchema matches an error message about a schema. In other messages, "maximum" is just a word.
	aboutSchema = regexp.MustCompile(`schema|propert(y|ies)|keyword|function.declarations`)
	word        = regexp.MustCompile(`[a-z]+`)
)

// refusedBounds returns the bounds named in a server's error message, which must be in lower case.
func refusedBounds(complaint string) (refused bounds) {
	if !aboutSchema.MatchString(complaint) {
		return 0
	}
	for _, name := range word.FindAllString(complaint, -1) {
		refused |= boundKeywords[name]
	}
	return refused
}

// removedFrom returns a schema without these bounds. Its properties keep their order.
func (b bounds) removedFrom(schema json.RawMessage) json.RawMessage {
	var root jsonschema.Schema
	if b == 0 || json.Unmarshal(schema, &root) != nil || !b.moveToDescriptions(&root) {
		return schema
	}
	return encoded(&root)
}

// moveToDescriptions reports whether the schema, at any depth, had a bound to move.
func (b bounds) moveToDescriptions(schema *jsonschema.Schema) (moved bool) {
	if schema == nil {
		return false
	}
	var notes []string
	moveNumber := func(keyword string, bound *json.Number) {
		if b&numberBounds != 0 && *bound != "" {
			notes = append(notes, fmt.Sprintf("%s: %s", keyword, *bound))
			*bound = ""
		}
	}
	moveCount := func(kind bounds, keyword string, bound **uint64) {
		if b&kind != 0 && *bound != nil {
			notes = append(notes, fmt.Sprintf("%s: %d", keyword, **bound))
			*bound = nil
		}
	}
	moveNumber("minimum", &schema.Minimum)
	moveNumber("maximum", &schema.Maximum)
	moveCount(listBounds, "minItems", &schema.MinItems)
	moveCount(listBounds, "maxItems", &schema.MaxItems)
	moveCount(textBounds, "minLength", &schema.MinLength)
	moveCount(textBounds, "maxLength", &schema.MaxLength)
	if len(notes) > 0 {
		schema.Description = strings.TrimSpace(schema.Description + " (" + strings.Join(notes, ", ") + ")")
		moved = true
	}

	if b.moveToDescriptions(schema.Items) {
		moved = true
	}
	for pair := schema.Properties.Oldest(); pair != nil; pair = pair.Next() {
		if b.moveToDescriptions(pair.Value) {
			moved = true
		}
	}
	return moved
}

// brokenBy validates a reply against the full schema, and returns an error for the first bound in b that it violates.
// Other violations are left to the caller, as they are with any server.
func (b bounds) brokenBy(reply string, schema *Schema) error {
	if b == 0 || schema == nil {
		return nil
	}
	invalid, isInvalid := errors.AsType[*validation.ValidationError](Validate(schema.JSON, []byte(reply)))
	if !isInvalid {
		return nil
	}
	return b.firstIn(invalid)
}

func (b bounds) firstIn(invalid *validation.ValidationError) error {
	if keywords := invalid.ErrorKind.KeywordPath(); len(keywords) == 1 && b&boundKeywords[strings.ToLower(keywords[0])] != 0 {
		return fmt.Errorf("it broke its schema %w", invalid)
	}
	for _, cause := range invalid.Causes {
		if err := b.firstIn(cause); err != nil {
			return err
		}
	}
	return nil
}
