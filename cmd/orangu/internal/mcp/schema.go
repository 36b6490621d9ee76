package mcp

// This file keeps null out of the tools' schemas, arguments and results. The SDK gives each slice and pointer a type
// such as ["null", "array"], which Gemini's clients reject, while other clients send null for an absent argument.

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// schemaOf gives a schema in which every value has one type.
func schemaOf[T any]() *jsonschema.Schema {
	schema, err := jsonschema.For[T](nil)
	if err != nil {
		panic(err) // the types are ours, and every test of the server gets here
	}
	dropNullTypes(schema)
	return schema
}

func dropNullTypes(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	if at := slices.IndexFunc(schema.Types, func(name string) bool { return name != "null" }); at >= 0 {
		schema.Type = schema.Types[at]
		schema.Types = nil
	}
	for name, property := range schema.Properties {
		// A nil pointer is left out of a result.
		if property.Types != nil && property.Items == nil {
			schema.Required = slices.DeleteFunc(schema.Required, func(required string) bool { return required == name })
		}
		dropNullTypes(property)
	}
	dropNullTypes(schema.Items)
}

// conform gives a result as its schema describes it: a nil slice is an empty array, and a nil pointer is absent.
func conform(result any, schema *jsonschema.Schema) (any, error) {
	data, err := json.Marshal(result)
	if err != nil {
		return nil, err
	}
	var value any
	err = json.Unmarshal(data, &value)
	replaceNulls(value, schema)
	return value, err
}

func replaceNulls(value any, schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			replaceNulls(item, schema.Items)
		}
	case map[string]any:
		for name, property := range schema.Properties {
			switch member, isPresent := value[name]; {
			case member != nil:
				replaceNulls(member, property)
			case isPresent && property.Type == "array":
				value[name] = []any{}
			default:
				delete(value, name)
			}
		}
	}
}

// dropNullArguments treats an argument that is null as absent, before the SDK validates the call.
func dropNullArguments(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		if call, isCall := request.(*sdk.CallToolRequest); isCall && call.Params != nil {
			call.Params.Arguments = withoutNulls(call.Params.Arguments)
		}
		return next(ctx, method, request)
	}
}

// withoutNulls leaves arguments that are no object for the SDK to refuse.
func withoutNulls(arguments json.RawMessage) json.RawMessage {
	var byName map[string]json.RawMessage
	if json.Unmarshal(arguments, &byName) != nil {
		return arguments
	}
	maps.DeleteFunc(byName, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	if len(byName) == 0 {
		return nil
	}
	kept, _ := json.Marshal(byName) // each value has just been read as JSON
	return kept
}
