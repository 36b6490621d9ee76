package grammar_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"

	"github.com/orangu/orangu/inference/grammar"
)

func admits(state grammar.State, text string) bool {
	after, _ := state.After(text)
	return after.Whole()
}

func drawSchema(t *rapid.T, depth int) string {
	low := rapid.IntRange(-120, 120).Draw(t, "low")
	least := rapid.IntRange(0, 2).Draw(t, "least")
	leaves := []string{
		fmt.Sprintf(`{"type":"integer","minimum":%d,"exclusiveMaximum":%d}`, low, low+1+rapid.IntRange(0, 2000).Draw(t, "span")),
		fmt.Sprintf(`{"type":"number","exclusiveMinimum":%d.5,"maximum":%d}`, low, low+4),
		fmt.Sprintf(`{"type":["string","null"],"minLength":%d,"maxLength":3}`, least),
		`{"type":"string","enum":["a",1,"ab"]}`, `{"const":{"a": [1]}}`, `{"$ref":"#/$defs/tree"}`, `{"type":"boolean"}`, `{}`,
	}
	if depth == 0 {
		return rapid.SampledFrom(leaves).Draw(t, "leaf")
	}
	a, b := drawSchema(t, depth-1), drawSchema(t, depth-1)
	return rapid.SampledFrom([]string{
		a,
		fmt.Sprintf(`{"anyOf":[%s,%s]}`, a, b),
		fmt.Sprintf(`{"type":"array","items":%s,"minItems":%d,"maxItems":2}`, a, least),
		fmt.Sprintf(`{"type":"object","additionalProperties":%s,"required":["k"]}`, a),
		fmt.Sprintf(`{"properties":{"z":%s,"a\"":%s,"m":true},"required":[%s],"additionalProperties":false}`, a, b, []string{"", `"z"`, `"a\""`}[least]),
	}).Draw(t, "shape")
}

// The judge is a validator that we did not write.
func TestWhateverItAdmitsIsValid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := `{"$defs":{"tree":{"type":"array","maxItems":1,"items":{"$ref":"#/$defs/tree"}}},"anyOf":[` + drawSchema(t, 2) + `]}`
		state, err := grammar.Compile([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		var value []byte
		for !state.Closed() && (!state.Whole() || rapid.Bool().Draw(t, "go on")) {
			var next []byte
			for b, ok := range state.FirstBytes() {
				if ok {
					next = append(next, byte(b))
				}
			}
			// Wind up a long value: a string by its quote, anything else by its bracket.
			if first := state.FirstBytes(); len(value) > 60 {
				for _, closer := range []byte(`0"]}`) {
					if first[closer] && (closer == '"' || !first[' ']) {
						next = []byte{closer}
					}
				}
			}
			piece := state.Forced()
			if piece == "" {
				piece = string([]byte{rapid.SampledFrom(next).Draw(t, "byte")})
			}
			state, _ = state.After(piece)
			value = append(value, piece...)
		}
		schema, _ := jsonschema.UnmarshalJSON(strings.NewReader(text))
		compiler := jsonschema.NewCompiler()
		if err := compiler.AddResource("test:schema", schema); err != nil {
			t.Fatal(err)
		}
		parsed, err := jsonschema.UnmarshalJSON(strings.NewReader(string(value)))
		if err == nil {
			err = compiler.MustCompile("test:schema").Validate(parsed)
		}
		if err != nil || !state.Whole() || !utf8.Valid(value) {
			t.Fatalf("%q under %s: %v", value, text, err)
		}
	})
}

func TestAnIntegerRangeIsExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		low := rapid.IntRange(-1200, 1200).Draw(t, "low")
		high := rapid.IntRange(low, 1200).Draw(t, "high")
		state, err := grammar.Compile(fmt.Appendf(nil, `{"type":"integer","minimum":%d,"maximum":%d}`, low, high))
		for n := -1300; n <= 1300; n++ {
			if err != nil || admits(state, fmt.Sprint(n)) != (n >= low && n <= high) {
				t.Fatalf("%d: %v", n, err)
			}
		}
	})
}

func TestForcedText(t *testing.T) {
	state, err := grammar.Compile([]byte(`{"properties":{"verdict":{"enum":["pass","pause"]}},"required":["verdict"]}`))
	if got := state.Forced(); err != nil || got != `{"verdict":"pa` {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestWhatCannotBeEnforcedIsRefused(t *testing.T) {
	for _, schema := range []string{
		`{"type":"string","pattern":"a+"}`, `{"format":"email"}`, `{"oneOf":[{}]}`, `{"uniqueItems":true}`, `{"type":"date"}`,
		`{"$ref":"#"}`, `{"anyOf":[{"$ref":"#"},{}]}`, `{"$ref":"http://example.com/s"}`, `{"$ref":"#/$defs/none"}`,
		`{"enum":[]}`, `{"anyOf":[]}`, `{"type":[]}`, `{"type":"string","enum":[1]}`, `false`, `[]`, `null`, `{`,
		`{"type":"string","minLength":3,"maxLength":2}`, `{"type":"integer","minimum":2,"maximum":1}`, `{"minItems":-1}`,
		`{"type":"object","required":["a"],"additionalProperties":false}`,
		strings.Repeat(`{"items":`, 40) + "{}" + strings.Repeat("}", 40),
		`{"title":"` + strings.Repeat("x", grammar.MaxSchemaBytes) + `"}`,
	} {
		if _, err := grammar.Compile([]byte(schema)); err == nil {
			t.Errorf("accepted %.60s", schema)
		}
	}
}
