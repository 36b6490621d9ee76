package inference

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/invopop/jsonschema"
	validation "github.com/santhosh-tekuri/jsonschema/v6"
)

// Schema is a named JSON Schema that a reply must follow.
type Schema struct {
	Name string
	JSON json.RawMessage
	// Strict is set if every property is required and no other is allowed. Only then will OpenAI enforce it.
	Strict bool
}

// SchemaOf describes the JSON form of T, so that one type both asks for a reply and reads it.
//
// Properties keep the order of their fields, which is the order that a constrained model writes them in: put a reason
// before the decision that should follow from it. A field is required unless its json tag says omitempty, an embedded
// struct's fields are inlined, and no other property is allowed.
//
// A jsonschema tag narrows a field with minLength, maxLength, minimum, maximum, minItems, maxItems or a
// repeated enum. On a slice, the keywords that are not about the list apply to each item:
//
//	Labels []string `json:"labels" jsonschema:"maxItems=3,enum=bug,enum=style"`
//
// The schema is written inline, since not every server follows a $ref, so T must not contain itself. SchemaOf
// panics if T has no JSON form, as a channel or a function has none.
func SchemaOf[T any](name string) Schema {
	reflector := jsonschema.Reflector{Anonymous: true, DoNotReference: true}
	schema := reflector.ReflectFromType(reflect.TypeFor[T]())
	schema.Version = ""
	text, err := json.Marshal(schema)
	if err != nil {
		panic(fmt.Sprintf("inference: the schema %q cannot be written: %v", name, err))
	}
	return Schema{Name: name, JSON: text, Strict: requiresAll(schema)}
}

func requiresAll(schema *jsonschema.Schema) bool {
	if schema.Type == "array" {
		return schema.Items != nil && requiresAll(schema.Items)
	}
	if schema.Type != "object" {
		return true
	}
	if schema.Properties == nil || schema.Properties.Len() != len(schema.Required) {
		return false
	}
	for property := range schema.Properties.ValuesFromOldest() {
		if !requiresAll(property) {
			return false
		}
	}
	return true
}

// Validate checks a JSON text against a schema, which not every server does.
func Validate(schema json.RawMessage, text []byte) error {
	value, err := validation.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return fmt.Errorf("not JSON: %w", err)
	}
	definition, err := validation.UnmarshalJSON(bytes.NewReader(schema))
	if err != nil {
		return err
	}
	const location = "orangu:schema"
	compiler := validation.NewCompiler()
	if err := compiler.AddResource(location, definition); err != nil {
		return err
	}
	compiled, err := compiler.Compile(location)
	if err != nil {
		return err
	}
	return compiled.Validate(value)
}
