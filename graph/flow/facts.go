package flow

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/orangu/orangu/graph/flow/ir"
	"github.com/orangu/orangu/graph/parse"
)

// Facts are what the analysis knows of one language and its frameworks. They are read from facts/common.yaml
// and then from the language's own file, whose patterns and sinks add to those.
type Facts struct {
	// Language names the group of its rules, as in python/sql-injection.
	Language string `yaml:"-"`

	// BareCalls is set where a name alone calls a method, and ImplicitReturns where a body's last value is returned.
	// IteratesPairs is set where a lambda's second parameter is data too, and not an index.
	IteratesPairs   bool `yaml:"iterates_pairs"`
	BareCalls       bool `yaml:"bare_calls"`
	ImplicitReturns bool `yaml:"implicit_returns"`
	// FreeNamesAreConstant is set where a name that the file does not define is mostly a constant of its package.
	FreeNamesAreConstant bool `yaml:"free_names_are_constant"`
	// LastResultIsStatus is set where the last of several results is an error or "ok".
	LastResultIsStatus bool `yaml:"last_result_is_status"`

	// Sources are the values and calls that yield a client's data. Bodies are those that yield all its fields at once.
	Sources Patterns `yaml:"sources"`
	Bodies  Patterns `yaml:"bodies"`
	// Trusted lists exceptions to Sources and Bodies.
	Trusted Patterns `yaml:"trusted"`
	// Handlers are the annotations, and HandlerNames the names, of functions whose parameters come from the request.
	// Mappings are the calls that make a handler of a lambda. Injected names the annotations and types of the parameters
	// that the framework supplies instead.
	Handlers     Patterns `yaml:"handlers"`
	HandlerNames Patterns `yaml:"handler_names"`
	Mappings     Patterns `yaml:"mappings"`
	Injected     Patterns `yaml:"injected"`
	// BoundParameters are the annotations, and BoundTypes the types, of any parameter that comes from the request.
	BoundParameters Patterns `yaml:"bound_parameters"`
	BoundTypes      Patterns `yaml:"bound_types"`
	// BodyTypes are the types of a bound parameter that accepts whatever fields the client sends.
	BodyTypes Patterns `yaml:"body_types"`
	// Constraint matches the declaration of a parameter or a field that can only take harmless values.
	Constraint Expression `yaml:"constraint"`
	// Fills are the calls that decode into their last argument.
	Fills Patterns `yaml:"fills"`

	// CleanTypes cannot contain harmful text, and TextTypes can. WrapperTypes are as safe as their type arguments.
	CleanTypes   Patterns `yaml:"clean_types"`
	TextTypes    Patterns `yaml:"text_types"`
	WrapperTypes Patterns `yaml:"wrapper_types"`

	// Cleans are the calls, and CleanFields the fields, whose value is harmless. Escapes protect against some weaknesses only.
	CleanFields Patterns   `yaml:"clean_fields"`
	Cleans      Patterns   `yaml:"cleans"`
	Escapes     []*Escapes `yaml:"escapes"`
	// Tests return a boolean that checks their operands. Searches are the tests that look for one text in another. In a
	// condition, any unknown call counts as a test unless it is Trivial. Trivial calls say nothing about the text, or let
	// quotes and other special characters through.
	Tests    Patterns `yaml:"tests"`
	Searches Patterns `yaml:"searches"`
	Trivial  Patterns `yaml:"trivial"`
	// AddressChecks are the tests and compared fields that establish only where a path or URL leads, such as its host.
	AddressChecks Patterns `yaml:"address_checks"`
	// Validates return only if their arguments are good, and Exits never return.
	Validates Patterns `yaml:"validates"`
	Exits     Patterns `yaml:"exits"`
	// Validators are the names of middleware, decorators and callbacks that check a request before its handler runs.
	// Callbacks are the calls in a class that register a validator. FieldValidators are the annotations that mark a
	// method as a validator of its class's fields.
	Validators Expression `yaml:"validators"`
	// OtherValidators are exceptions to Validators: they authenticate the client or only document the handler.
	OtherValidators Expression `yaml:"other_validators"`
	Callbacks       Patterns   `yaml:"callbacks"`
	FieldValidators Patterns   `yaml:"field_validators"`
	// RuleSets validate the request by a map from its fields to their rules. Constraint matches a rule that suffices.
	RuleSets Patterns `yaml:"rule_sets"`

	// Passes return their operands' data transformed, and Decodes return it with its fields kept apart. Replaces are like
	// Passes, unless they remove quotes or the like. Getters return a part of a parameter.
	Passes   Patterns `yaml:"passes"`
	Decodes  Patterns `yaml:"decodes"`
	Replaces Patterns `yaml:"replaces"`
	Getters  Patterns `yaml:"getters"`
	// PlainTexts are the fields whose names imply plain text.
	PlainTexts Patterns `yaml:"plain_texts"`
	// BreaksLines turn line ends into <br>, as one does with plain text.
	BreaksLines Patterns `yaml:"breaks_lines"`
	// Cuts take a part of a text. What is cut at a dot or a slash is taken for a file's name or its extension.
	Cuts Patterns `yaml:"cuts"`
	// Formats fill a template, and those that are also Writes add the result to their first argument.
	Formats Patterns `yaml:"formats"`
	Writes  Patterns `yaml:"writes"`
	// Appends add to their receiver, Collects make a container, Joins join one into text, and Reads return an element.
	Appends  Patterns `yaml:"appends"`
	Collects Patterns `yaml:"collects"`
	Joins    Patterns `yaml:"joins"`
	Reads    Patterns `yaml:"reads"`
	// Counts are the Appends that return the new length. Wraps return a function that behaves like their argument.
	Counts Patterns `yaml:"counts"`
	Wraps  Patterns `yaml:"wraps"`
	// Iterates pass each element of their receiver to a lambda, and Maps return a container of its results.
	Iterates Patterns `yaml:"iterates"`
	Maps     Patterns `yaml:"maps"`
	// Filters keep the elements that their lambda accepts.
	Filters Patterns `yaml:"filters"`

	Sinks []*Sink `yaml:"sinks"`
	// Binds are calls that get the values of an interpolated string apart from its text. They are never sinks.
	Binds Patterns `yaml:"binds"`
	// Advice says, for each weakness, what to do about it in this language.
	Advice map[Weakness]string `yaml:"advice"`
}

// Escapes are calls that make data safe from some weaknesses.
type Escapes struct {
	For   []Weakness `yaml:"for"`
	Calls Patterns   `yaml:"calls"`
}

func (f *Facts) escapedBy(called *route) weaknessSet {
	var safe weaknessSet
	for _, escapes := range f.Escapes {
		if !escapes.Calls.match(called) {
			continue
		}
		for _, weakness := range escapes.For {
			safe |= weakness.set()
		}
	}
	return safe
}

func (f *Facts) isConstrained(declared *ir.Node) bool {
	return f.Constraint.matchCode(declared) || slices.ContainsFunc(declared.Annotations, f.Constraint.matchCode)
}

// Sink describes calls that outside data must not reach. An assignment to a.b counts as a call of "a.b=", and a return
// statement as a call of "return".
type Sink struct {
	Weakness Weakness `yaml:"weakness"`
	Calls    Patterns `yaml:"calls"`
	Except   Patterns `yaml:"except"`

	// Arguments are the positions, from 0, and Keys the names of the dangerous arguments. The default is the first.
	Arguments []int    `yaml:"arguments"`
	Keys      []string `yaml:"keys"`
	Takes     takes    `yaml:"takes"`
	// If names an option that must be true. Text must match the value, and Unless must not match the call's code.
	If     string     `yaml:"if"`
	Text   Expression `yaml:"text"`
	Unless Expression `yaml:"unless"`

	// IsGuess is set if only the argument's text suggests that the call is a sink. Data from the enclosing function's
	// callers is then not followed to it.
	IsGuess bool `yaml:"is_guess"`

	// Blocks is the level that data must meet for a certain finding, and Advises the level for a doubtful one. By default
	// only request data causes a finding. SQL is graded by the data's position in the statement instead.
	Blocks  level `yaml:"blocks"`
	Advises level `yaml:"advises"`
	// Rule and AdviceRule are the IDs of certain and of doubtful findings, where those are not LANGUAGE/WEAKNESS.
	Rule       string `yaml:"rule"`
	AdviceRule string `yaml:"advice_rule"`
}

// takes says which operands of a sink are dangerous, where Arguments and Keys cannot express that.
type takes string

const (
	takesArguments takes = ""
	takesReceiver  takes = "receiver"
	takesAll       takes = "all"
	// takesProgram is for a call that runs a program with arguments. Only a command passed to a shell is dangerous.
	takesProgram takes = "program"
	// takesAfterContext skips a first argument that is a Go context.
	takesAfterContext takes = "after_context"
	// takesFirstOfList is for an argument that may also be a list that starts with the text.
	takesFirstOfList takes = "first_of_list"
)

// level says which kinds of data cause a finding, from request data only up to any variable.
type level string

const (
	unset       level = ""
	never       level = "never"
	fromRequest level = "request"
	// whenBuilt also admits a parameter that is written into a text.
	whenBuilt     level = "built"
	fromParameter level = "parameter"
	// whenStored also admits a record's field, but not what a helper returns.
	whenStored   level = "stored"
	fromVariable level = "variable"
)

// Expression is a regular expression, or nil. A facts file may give a key of shapes, such as SQL, in its place.
type Expression struct{ *regexp.Regexp }

// shapes are named regular expressions that several sinks share.
var shapes = map[string]string{
	// STATEMENT matches only at the start of a text, so that a message which mentions "delete from" does not match.
	"STATEMENT": `(?is)^[\s(]*((?-i:SELECT|select)\s.*\sfrom\s|insert\s+into\s|update\s+\S+\s+set\s|delete\s+from\s+\S+\s+where\s|with\s+\w+\s+as\s*\()`,
	"SQL":       `(?is)\b(select\s.*\bfrom|insert\s+into|update\s.*\bset|delete\s+from|where|order\s+by|(drop|alter|create|truncate)\s+table)\b|(?-i:\b(AND|OR|SELECT)\s)`,
	"TAG":       `</?[a-zA-Z][a-zA-Z0-9]*[\s>/]`,
	// BUILT matches a text that has at least one literal character.
	"BUILT": `[^\x00\s]`,
}

// maxCode is how much of a node's code is searched.
const maxCode = 2000

func (e Expression) matchCode(n *ir.Node) bool {
	return e.Regexp != nil && e.MatchString(n.Source[:min(len(n.Source), maxCode)])
}

// UnmarshalText compiles the expression.
func (e *Expression) UnmarshalText(text []byte) (err error) {
	written, isShape := shapes[string(text)]
	if !isShape {
		written = string(text)
	}
	e.Regexp, err = regexp.Compile(written)
	return err
}

//go:embed facts
var factFiles embed.FS

// factsByGrammar reads each language's facts when they are first needed.
var factsByGrammar = func() map[string]func() *Facts {
	script := loader("javascript", "javascript")
	return map[string]func() *Facts{
		"c": loader("c", "c"), "cpp": loader("c", "c"), "csharp": loader("csharp", "csharp"), "go": loader("go", "go"),
		"java": loader("java", "jvm"), "kotlin": loader("kotlin", "jvm", "kotlin"), "php": loader("php", "php"),
		"python": loader("python", "python"), "ruby": loader("ruby", "ruby"), "rust": loader("rust", "rust"),
		"javascript": script, "typescript": script, "tsx": script,
	}
}()

func loader(language string, files ...string) func() *Facts {
	return sync.OnceValue(func() *Facts {
		facts := &Facts{Language: language}
		for _, name := range slices.Concat([]string{"common"}, files) {
			if err := facts.read(name); err != nil {
				panic(fmt.Sprintf("the embedded facts of %s: %v", name, err)) // a test reads them all
			}
		}
		return facts
	})
}

// FactsOf returns nil for a language that the analysis does not know.
func FactsOf(language *parse.Language) *Facts {
	if language == nil || factsByGrammar[language.Name] == nil {
		return nil
	}
	return factsByGrammar[language.Name]()
}

func (f *Facts) read(name string) error {
	data, err := factFiles.ReadFile("facts/" + name + ".yaml")
	if err != nil {
		return err
	}
	// Decoding replaces a list, so the earlier ones are put back.
	sinks, escapes := f.Sinks, f.Escapes
	f.Sinks, f.Escapes = nil, nil
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(f); err != nil {
		return err
	}
	for _, sink := range f.Sinks {
		if err := sink.complete(); err != nil {
			return err
		}
	}
	f.Sinks, f.Escapes = append(f.Sinks, sinks...), append(f.Escapes, escapes...)
	return nil
}

// complete fills in a sink's defaults, and refuses a misspelt word.
func (s *Sink) complete() error {
	levels := []level{unset, never, fromRequest, whenBuilt, fromParameter, whenStored, fromVariable}
	ways := []takes{takesArguments, takesReceiver, takesAll, takesProgram, takesAfterContext, takesFirstOfList}
	if !slices.Contains(levels, s.Blocks) || !slices.Contains(levels, s.Advises) || !slices.Contains(ways, s.Takes) {
		return fmt.Errorf("a sink of %s has an unknown word for blocks, advises or takes", s.Weakness)
	}
	if s.Arguments == nil && s.Keys == nil && !slices.Contains([]takes{takesReceiver, takesAll, takesProgram}, s.Takes) {
		s.Arguments = []int{0}
	}
	return nil
}

// Rule is a kind of finding in one language.
type Rule struct {
	ID       string
	Weakness Weakness
	// CanBeCertain is false for a rule whose findings are all doubtful.
	CanBeCertain bool
}

// Rules lists the kinds of finding that the facts allow for.
func (f *Facts) Rules() []Rule {
	var rules []Rule
	add := func(rule Rule) {
		i := slices.IndexFunc(rules, func(known Rule) bool { return known.ID == rule.ID })
		if i < 0 {
			rules = append(rules, rule)
		} else if rule.CanBeCertain {
			rules[i] = rule
		}
	}
	for _, sink := range f.Sinks {
		add(Rule{ID: f.ruleFor(sink, true), Weakness: sink.Weakness, CanBeCertain: sink.Blocks != never})
		add(Rule{ID: f.ruleFor(sink, false), Weakness: sink.Weakness})
	}
	return rules
}

func (f *Facts) ruleFor(sink *Sink, isCertain bool) string {
	if !isCertain && sink.AdviceRule != "" {
		return sink.AdviceRule
	}
	return cmp.Or(sink.Rule, f.Language+"/"+string(sink.Weakness))
}
