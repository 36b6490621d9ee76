package inference_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/inference/grammar"
)

func ExampleSchemaOf() {
	type answer struct {
		Reason string `json:"reason" jsonschema:"maxLength=80"`
		Line   int    `json:"line,omitempty"`
	}
	fmt.Println(string(inference.SchemaOf[answer]("answer").JSON))
	// Output:
	// {"properties":{"reason":{"type":"string","maxLength":80},"line":{"type":"integer"}},"additionalProperties":false,"type":"object","required":["reason"]}
}

type analysis struct {
	Thought string `json:"thought" jsonschema:"minLength=1,maxLength=3"`
}

type finding struct {
	Severity   string `json:"severity" jsonschema:"enum=major,enum=minor"`
	Confidence int    `json:"confidence" jsonschema:"minimum=0,maximum=100"`
	Sure       *bool  `json:"sure,omitempty"`
}

type listOf[Item any] struct {
	analysis
	Findings []Item   `json:"findings" jsonschema:"maxItems=1"`
	Labels   []string `json:"labels" jsonschema:"minItems=1,maxItems=2,enum=a,enum=b"`
	Points   []string `json:"points" jsonschema:"maxLength=2"`
}

func TestASchemaConstrainsAReplyToItsTypeAndTags(t *testing.T) {
	schema := inference.SchemaOf[listOf[finding]]("list")
	if schema.Name != "list" || strings.ContainsAny(string(schema.JSON), "$ \n") {
		t.Errorf("want a named, compact, inline schema; got %q: %s", schema.Name, schema.JSON)
	}
	start, err := grammar.Compile(schema.JSON)
	if err != nil {
		t.Fatal(err)
	}

	const item = `{"severity":"major","confidence":0}`
	const valid = `{"thought":"abc","findings":[` + item + `],"labels":["a"],"points":["xy"]}`
	for _, test := range []struct {
		name, from, to string
		admitted       bool
	}{
		{name: "as it is", admitted: true},
		{name: "an optional field", from: `:0}`, to: `:0,"sure":true}`, admitted: true},
		{name: "a required field left out", from: `,"confidence":0`},
		{name: "an embedded field left out", from: `"thought":"abc",`},
		{name: "another order", from: item, to: `{"confidence":0,"severity":"major"}`},
		{name: "another property", from: `:0}`, to: `:0,"more":1}`},
		{name: "minLength", from: `"abc"`, to: `""`},
		{name: "maxLength", from: `"abc"`, to: `"abcd"`},
		{name: "minimum", from: `:0}`, to: `:-1}`},
		{name: "maximum", from: `:0}`, to: `:101}`},
		{name: "enum", from: `"major"`, to: `"grave"`},
		{name: "minItems", from: `["a"]`, to: `[]`},
		{name: "maxItems", from: item, to: item + "," + item},
		{name: "an item's enum", from: `["a"]`, to: `["c"]`},
		{name: "an item's maxLength", from: `"xy"`, to: `"xyz"`},
	} {
		reply := strings.Replace(valid, test.from, test.to, 1)
		after, _ := start.After(reply)
		if after.Whole() != test.admitted {
			t.Errorf("%s: admitted is %t for %s", test.name, after.Whole(), reply)
		}
	}
}
