// Package schemas embeds a JSON Schema for each JSON document that orangu writes.
package schemas

import (
	"bytes"
	"embed"
	"fmt"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

//go:embed *.schema.json
var files embed.FS

// Name is a schema's file name without ".schema.json".
type Name string

// Report is the schema of a review.
const Report Name = "report"

// Validate checks a document against the named schema.
func Validate(name Name, document []byte) error {
	text, err := files.ReadFile(string(name) + ".schema.json")
	if err != nil {
		return err
	}
	definition, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return err
	}
	address, compiler := "orangu:"+string(name), jsonschema.NewCompiler()
	if err := compiler.AddResource(address, definition); err != nil {
		return err
	}
	schema, err := compiler.Compile(address)
	if err != nil {
		return err
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(document))
	if err != nil {
		return fmt.Errorf("it is not JSON: %w", err)
	}
	return schema.Validate(value)
}
