package grammar_test

import (
	"bytes"
	"testing"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/orangu/orangu/inference/grammar"
)

// FuzzAReplyStaysWithinItsSchema plays a model that wants to write a text. Where the grammar forbids its next
// byte, it takes one that is allowed. It must never be stranded, and wherever it may stop, a validator that we
// did not write must accept what it has written.
func FuzzAReplyStaysWithinItsSchema(f *testing.F) {
	for _, seed := range [][2]string{
		{`{}`, `[{"a":-0.5},null,"\u00e9\ud800é"]`},
		{`{"type":"string","minLength":2,"maxLength":3}`, "\"\xf0\x9f\x99\x82\xed\xa0\x80\\n\""},
		{`{"type":"integer","minimum":-12,"exclusiveMaximum":305}`, `305`},
		{`{"type":"number","exclusiveMinimum":-2.5,"maximum":3}`, `3.01`},
		{`{"type":"number","maximum":999999999999999}`, `999999999999999.5`},
		{`{"type":["array","null"],"items":{"enum":["a",1]},"minItems":1,"maxItems":2}`, `["a",1,1]`},
		{`{"properties":{"a":{"const":[1]},"b":true},"required":["b"],"additionalProperties":false}`, `{"b":0}`},
		{`{"type":"object","additionalProperties":{"type":"boolean"},"required":["k"]}`, `{"k":true}`},
		{`{"$defs":{"t":{"items":{"$ref":"#/$defs/t"}}},"anyOf":[{"$ref":"#/$defs/t"},{"type":"null"}]}`, `[[],[[]]]`},
		{`{"type":"object","properties":{"k":{"$ref":"#"}},"enum":[{},{"k":{"k":5}},{"k":5},5]}`, `{"k":{"k":5}}`},
	} {
		f.Add([]byte(seed[0]), []byte(seed[1]))
	}
	f.Fuzz(func(t *testing.T, schema, wanted []byte) {
		state, err := grammar.Compile(schema)
		if err != nil {
			return // refusing is always safe
		}
		validator := validatorFor(schema)
		var written []byte
		for _, wish := range wanted[:min(len(wanted), 200)] {
			if state.Closed() {
				break
			}
			next := choose(t, state, wish)
			written = append(written, next)
			var admitted bool
			state, admitted = state.After(string([]byte{next}))
			if !admitted {
				t.Fatalf("%q is a dead end under %s", written, schema)
			}
			if state.Whole() {
				wantValid(t, validator, written)
			}
		}
	})
}

// choose returns the wished byte if it may come next, and otherwise one that may. It also checks that the three
// ways to ask a state agree, since the engine uses them all.
func choose(t *testing.T, state grammar.State, wish byte) byte {
	t.Helper()
	first := state.FirstBytes()
	var allowed []byte
	for b, may := range first {
		if may {
			allowed = append(allowed, byte(b))
		}
	}
	_, admitted := state.After(string([]byte{wish}))
	if len(allowed) == 0 || admitted != first[wish] {
		t.Fatalf("%q is admitted: %t, but the first bytes are %q", wish, admitted, allowed)
	}
	if forced := state.Forced(); forced != "" && (state.Whole() || string(allowed) != forced[:1]) {
		t.Fatalf("%q is forced, but the first bytes are %q", forced, allowed)
	}
	if admitted {
		return wish
	}
	return allowed[int(wish)%len(allowed)]
}

// validatorFor returns nil for a schema that breaks the standard, under which any JSON will do.
func validatorFor(schema []byte) *jsonschema.Schema {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	if err != nil {
		return nil
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // it opens no address that the fuzzer makes up
	if compiler.AddResource("test:schema", document) != nil {
		return nil
	}
	validator, _ := compiler.Compile("test:schema")
	return validator
}

func wantValid(t *testing.T, validator *jsonschema.Schema, text []byte) {
	t.Helper()
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err == nil && validator != nil {
		err = validator.Validate(value)
	}
	if err != nil || !utf8.Valid(text) {
		t.Fatalf("%q is admitted: %v", text, err)
	}
}
