package grammar

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Limits on a schema.
const (
	MaxSchemaBytes = 64 << 10
	maxDepth       = 32
	maxOptions     = 512
	largest        = 999_999_999_999_999
)

var (
	errUnsatisfiable = errors.New("no value satisfies it")

	annotations = strings.Fields("$schema $id $comment $defs definitions title description default examples deprecated readOnly writeOnly")
	constraints = strings.Fields(`type properties required additionalProperties items minItems maxItems minLength maxLength
		minimum maximum exclusiveMinimum exclusiveMaximum enum const anyOf $ref`)
)

// AnyObject admits every JSON object.
func AnyObject() State { return begin(mapOf(anyValue)) }

// Compile returns the initial state of a grammar for the schema. It refuses a schema with any constraint that it would
// not enforce.
func Compile(schema json.RawMessage) (State, error) {
	if len(schema) > MaxSchemaBytes {
		return State{}, fmt.Errorf("it is over the limit of %d KiB", MaxSchemaBytes>>10)
	}
	c := &compiler{root: schema, references: map[string]*rule{}}
	root, err := c.compile(schema, 0)
	if err != nil {
		return State{}, err
	}
	for name, target := range c.references {
		if startsWith(target, target, map[*rule]bool{}) {
			return State{}, fmt.Errorf("the $ref %q leads only to itself", name)
		}
	}
	if err := c.narrowEnums(); err != nil {
		return State{}, err
	}
	return begin(root), nil
}

type compiler struct {
	root       json.RawMessage
	references map[string]*rule
	// enums pairs each enum with the other constraints of its schema, which are applied once all references are resolved.
	enums [][2]*rule
}

// member is a key of an object with its value, as order matters here.
type member struct {
	key   string
	value json.RawMessage
}

type members []member

func (m *members) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return errors.New("a schema, and its properties, must be objects")
	}
	for decoder.More() {
		key, _ := decoder.Token() // the caller has checked the syntax
		next := member{key: fmt.Sprint(key)}
		if err := decoder.Decode(&next.value); err != nil {
			return err
		}
		if m.has(next.key) {
			return fmt.Errorf("the key %q is repeated", next.key)
		}
		*m = append(*m, next)
	}
	return nil
}

func (m members) has(key string) bool { return m.get(key) != nil }

func (m members) get(key string) json.RawMessage {
	for _, member := range m {
		if member.key == key {
			return member.value
		}
	}
	return nil
}

type keywords struct {
	Type                                                 json.RawMessage
	Properties                                           members
	Required                                             []string
	AdditionalProperties, Items, Const                   json.RawMessage
	MinItems, MinLength                                  uint16
	MaxItems, MaxLength                                  *uint32
	Minimum, Maximum, ExclusiveMinimum, ExclusiveMaximum *float64
	Enum, AnyOf                                          []json.RawMessage
	Ref                                                  string `json:"$ref"`
}

func (c *compiler) compile(schema json.RawMessage, depth int) (*rule, error) {
	switch {
	case depth > maxDepth:
		return nil, fmt.Errorf("it nests deeper than %d levels", maxDepth)
	case schema == nil || string(schema) == "true":
		return anyValue, nil
	}
	var present members
	if err := json.Unmarshal(schema, &present); err != nil {
		return nil, err
	}
	present = slices.DeleteFunc(present, func(m member) bool { return slices.Contains(annotations, m.key) })
	for _, keyword := range present {
		if !slices.Contains(constraints, keyword.key) {
			return nil, fmt.Errorf("the keyword %q cannot be enforced", keyword.key)
		}
	}
	var k keywords
	if err := json.Unmarshal(schema, &k); err != nil {
		return nil, err
	}
	switch {
	case len(present) == 0:
		return anyValue, nil
	case len(k.Enum)+len(k.AnyOf)+len(k.Properties)+len(k.Required) > maxOptions:
		return nil, fmt.Errorf("it has more than %d options or properties in one place", maxOptions)
	case (present.has("$ref") || present.has("anyOf")) && len(present) > 1 || present.has("const") && present.has("enum"):
		return nil, errors.New("$ref and anyOf must stand alone, and const cannot be combined with enum")
	case present.has("$ref"):
		return c.reference(k.Ref, depth)
	case present.has("anyOf"):
		return eachOf(k.AnyOf, func(option json.RawMessage) (*rule, error) { return c.compile(option, depth+1) })
	case present.has("const"):
		return c.enum([]json.RawMessage{present.get("const")}, k, depth)
	case present.has("enum"):
		return c.enum(k.Enum, k, depth)
	}
	return c.typed(k, depth)
}

func eachOf[T any](options []T, compile func(T) (*rule, error)) (*rule, error) {
	if len(options) == 0 {
		return nil, errUnsatisfiable
	}
	rules := make([]*rule, len(options))
	for i, option := range options {
		var err error
		if rules[i], err = compile(option); err != nil {
			return nil, err
		}
	}
	return choice(rules...), nil
}

func (c *compiler) reference(name string, depth int) (*rule, error) {
	if known, ok := c.references[name]; ok {
		return known, nil
	}
	steps, target := strings.Split(name, "/"), c.root
	for _, step := range steps[1:] {
		var object members
		_ = json.Unmarshal(target, &object) // anything else has no members
		target = object.get(strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
	}
	if steps[0] != "#" || target == nil {
		return nil, fmt.Errorf("the $ref %q is not in this schema", name)
	}
	alias := &rule{}
	c.references[name] = alias
	compiled, err := c.compile(target, depth+1)
	alias.choice = []*rule{compiled}
	return alias, err
}

// startsWith reports whether wanted can be reached from r before any byte.
func startsWith(r, wanted *rule, seen map[*rule]bool) bool {
	if seen[r] {
		return false
	}
	seen[r] = true
	return slices.ContainsFunc(r.choice, func(option *rule) bool { return option == wanted || startsWith(option, wanted, seen) })
}

func (c *compiler) enum(values []json.RawMessage, k keywords, depth int) (*rule, error) {
	options, err := eachOf(values, func(value json.RawMessage) (*rule, error) {
		var compact bytes.Buffer
		err := json.Compact(&compact, value)
		return literal(compact.String()), err
	})
	if err != nil {
		return nil, err
	}
	others, err := c.typed(k, depth)
	c.enums = append(c.enums, [2]*rule{options, others})
	return options, err
}

// narrowEnums drops each enum value that violates the other keywords of its schema. Through a $ref, those keywords may
// contain an enum that has yet to be narrowed, so it repeats until nothing more is dropped.
func (c *compiler) narrowEnums() error {
	for dropped := true; dropped; {
		dropped = false
		for _, enum := range c.enums {
			options, others := enum[0], begin(enum[1])
			kept := slices.DeleteFunc(slices.Clone(options.choice), func(option *rule) bool {
				after, _ := others.After(option.literal)
				return !after.Whole()
			})
			if len(kept) == 0 {
				return errors.New("no value of an enum can be shown to meet the keywords beside it")
			}
			dropped = dropped || len(kept) < len(options.choice)
			options.choice = kept
		}
	}
	return nil
}

func (c *compiler) typed(k keywords, depth int) (*rule, error) {
	types := []string{"object", "array", "string", "number", "boolean", "null"}
	switch {
	case k.Type == nil && k.Properties != nil:
		types = types[:1]
	case k.Type == nil:
	case json.Unmarshal(k.Type, &types[0]) == nil:
		types = types[:1]
	case json.Unmarshal(k.Type, &types) != nil:
		return nil, errors.New("type must be a name or a list of names")
	}
	// Duplicate type names are removed, since in nested schemas they would multiply the work.
	return eachOf(slices.Compact(slices.Sorted(slices.Values(types))), func(name string) (*rule, error) {
		switch name {
		case "object":
			return c.object(k, depth)
		case "array":
			item, err := c.compile(k.Items, depth+1)
			least, most, rangeErr := countRange(k.MinItems, k.MaxItems)
			return list("[", item, "]", least, most), errors.Join(err, rangeErr)
		case "string":
			least, most, err := countRange(k.MinLength, k.MaxLength)
			return text(least, most), err
		case "integer", "number":
			return numbers(k, name == "number")
		case "boolean":
			return boolean, nil
		case "null":
			return literal("null"), nil
		}
		return nil, fmt.Errorf("%q is not a type", name)
	})
}

func countRange(least uint16, most *uint32) (int, int, error) {
	switch {
	case most == nil:
		return int(least), unbounded, nil
	case *most < uint32(least):
		return 0, 0, errUnsatisfiable
	}
	return int(least), int(*most), nil
}

// numbers admits a fraction only between two whole numbers that are both in range.
func numbers(k keywords, fractions bool) (*rule, error) {
	low, high := float64(-largest), float64(largest)
	if k.Minimum != nil {
		low = max(low, math.Ceil(*k.Minimum))
	}
	if k.ExclusiveMinimum != nil {
		low = max(low, math.Floor(*k.ExclusiveMinimum)+1)
	}
	if k.Maximum != nil {
		high = min(high, math.Floor(*k.Maximum))
	}
	if k.ExclusiveMaximum != nil {
		high = min(high, math.Ceil(*k.ExclusiveMaximum)-1)
	}
	unlimited := k.Minimum == nil && k.ExclusiveMinimum == nil && k.Maximum == nil && k.ExclusiveMaximum == nil
	switch {
	case low > high:
		return nil, errors.New("a range that holds no whole number cannot be enforced")
	case unlimited && fractions:
		return anyNumber, nil
	case unlimited:
		return sequence(optional(literal("-")), natural), nil
	}
	from, to := int64(low), int64(high)
	options := []*rule{integers(from, to)}
	if fractions && max(from, 0) < to {
		options = append(options, sequence(integers(max(from, 0), to-1), fraction))
	}
	if fractions && max(-to, 0) < -from {
		options = append(options, sequence(literal("-"), integers(max(-to, 0), -from-1), fraction))
	}
	return choice(options...), nil
}

func (c *compiler) object(k keywords, depth int) (*rule, error) {
	closed, extra := string(k.AdditionalProperties) == "false", anyValue
	if !closed {
		var err error
		if extra, err = c.compile(k.AdditionalProperties, depth+1); err != nil {
			return nil, err
		}
	}
	properties := k.Properties
	for _, name := range k.Required {
		if !properties.has(name) {
			if closed {
				return nil, errUnsatisfiable
			}
			properties = append(properties, member{key: name, value: json.RawMessage("true")})
		}
	}
	if len(properties) == 0 && !closed {
		return mapOf(extra), nil
	}
	// The rule is built from the last property backwards. first matches the rest of an object that has no property yet,
	// and later the rest of an object that has one and so needs a comma.
	first, later := literal("}"), literal("}")
	for i, property := range slices.Backward(properties) {
		value, err := extra, error(nil)
		if i < len(k.Properties) {
			value, err = c.compile(property.value, depth+1)
		}
		if err != nil {
			return nil, err
		}
		name, _ := json.Marshal(property.key) // a string always encodes
		pair := sequence(literal(string(name)+":"), value, later)
		if slices.Contains(k.Required, property.key) {
			first, later = pair, sequence(literal(","), pair)
		} else {
			first, later = choice(pair, first), choice(sequence(literal(","), pair), later)
		}
	}
	return sequence(literal("{"), first), nil
}
