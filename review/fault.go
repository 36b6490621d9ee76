package review

// This file has the tables that echo.go uses: which rules report the same fault, and how a model words that fault.

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// faultKind is a kind of fault that several checkers can report.
type faultKind struct {
	// rules are in order of preference. Built-in rules come first, since they run on every machine: the finding that is
	// shown then has the same id whichever tools are installed.
	rules []string
	// words matches a model's description of such a fault. It is nil if no wording is distinctive enough.
	words *regexp.Regexp
}

func kindOf(rules, words string) *faultKind {
	kind := &faultKind{rules: strings.Fields(rules)}
	if words != "" {
		kind.words = regexp.MustCompile(`(?i)` + words)
	}
	return kind
}

// brokenCaller is the rule that reports a removed definition, at the place where it was.
// The finding's related places are the remaining uses, where a compiler reports the same fault.
const brokenCaller = "broken-caller"

// missingModule lists the rules that report the import of a module that does not exist.
var missingModule = []string{"ty/import-not-found", "tsc/missing-module", "go/bad-import"}

var (
	unparsable = kindOf(
		"syntax ruff/invalid-syntax go/syntax-error tsc/syntax shellcheck/syntax actionlint/syntax ruby/syntax php/syntax javac/syntax",
		`syntax ?error|invalid syntax|(not|n't|fails to) (be )?parse`)
	undefinedName = kindOf(`ruff/F821 ruff/F823 ty/import-not-found ty/missing-module-member ty/missing-attribute go/type-error go/bad-import
		tsc/undefined-name tsc/missing-module tsc/missing-export tsc/missing-property javac/unknown-name javac/missing-import
		javac/missing-class terraform/undeclared actionlint/needs actionlint/undefined shellcheck/unbound-variable
		ruby-names/misspelt-local php-names/missing-class php-names/undefined-variable`,
		`\bun(defined|declared|resolved) (name|variable|function|identifier|method|symbol|reference)|\bis un(defined|declared)\b`+
			`|(not|n't|never) (been )?(defined|declared|imported|exported)|(not|n't|no longer) exists?\b|misspel|\btypo\b`+
			`|\b(Name|Import|Attribute|Reference|ModuleNotFound)Error|no (such )?(attribute|member|method|property|field)\b|missing import`)
)

var faults = []*faultKind{
	unparsable,
	undefinedName,
	kindOf(brokenCaller, `still (call|use|import)|(no longer|not|n't) exists?\b|\bcallers?\b.*\b(break|fail)`),
	kindOf(`ty/missing-argument ty/unknown-argument ty/too-many-positional-arguments ty/parameter-already-assigned
		tsc/argument-count javac/arguments`,
		`(missing|too (many|few)|not enough|extra|unexpected|unknown|number of|takes|expects|requires) (\S+ ){0,3}(argument|parameter)`),
	kindOf("python/missing-await ty/unused-coroutine", `(not|n't|never) awaited|(missing|without) (an )?.?await`),
	kindOf("python/mutable-default ruff/B006", `mutable default|default .*\bshared\b`),
	kindOf("python/is-literal ruff/F632", `\bidentity\b`),
	kindOf("python/not-raised ruff/PLW0133", `(not|n't|never) raised`),
	kindOf("python/return-in-finally ruff/B012 javascript/return-in-finally oxlint/no-unsafe-finally", `return.* finally`),
	kindOf("python/strips-characters ruff/B005 ruff/PLE1310 go/strips-characters staticcheck/SA1024", `set of characters`),
	kindOf("python/flags-as-count ruff/B034", ""),
	kindOf("python/loop-variable-in-callback ruff/B023", `late.binding`),
	kindOf("python/shared-element ruff/RUF024", ""),
	kindOf("go/bare-duration staticcheck/SA1004", `nanosecond`),
	kindOf("python/unused-comparison ruff/B015", `comparison .*(no effect|discarded|unused)`),
	kindOf("python/blocking-in-async ruff/ASYNC210 ruff/ASYNC212 ruff/ASYNC251", `block\w* the event loop`),
	kindOf("python/test-hidden ruff/F811", `redefine`),
	kindOf("python/test-cannot-fail ruff/F631 ruff/PLW0129", `always (true|passes|holds)`),
	kindOf("javascript/assigns-constant oxlint/no-const-assign eslint/no-const-assign", `assign\w* .*\bconst`),
	kindOf("javascript/debugger oxlint/no-debugger", `\bdebugger\b`),
	kindOf("javascript/invalid-typeof oxlint/valid-typeof eslint/valid-typeof", `\btypeof\b`),
	kindOf("javascript/negated-operand oxlint/no-unsafe-negation eslint/no-unsafe-negation", ""),
	kindOf("javascript/not-thrown oxlint/missing-throw", `(not|n't|never) thrown`),
	kindOf("javascript/repeated-condition oxlint/no-dupe-else-if oxlint/no-duplicate-case eslint/no-dupe-else-if eslint/no-duplicate-case",
		`(duplicate|same|repeated) (condition|case)`),
	kindOf("oxlint/for-direction eslint/for-direction", ""),
	kindOf("oxlint/no-import-assign eslint/no-import-assign", ""),
	kindOf("oxlint/no-invalid-regexp eslint/no-invalid-regexp", ""),
	kindOf("oxlint/no-new-native-nonconstructor eslint/no-new-native-nonconstructor", ""),
	kindOf("oxlint/no-obj-calls eslint/no-obj-calls", ""),
	kindOf("oxlint/no-this-before-super eslint/no-this-before-super", ""),
	kindOf("oxlint/use-isnan eslint/use-isnan", ""),
	kindOf("go/defer-before-check vet/httpresponse staticcheck/SA5001", `defer.* before .*err`),
	kindOf("go/add-in-goroutine vet/waitgroup", ""),
	kindOf("go/lost-cancel vet/lostcancel", `\bcancel.*(not|n't|never) called`),
	kindOf("go/nil-map-write staticcheck/SA5000", `nil map`),
	kindOf("go/discarded-result vet/unusedresult staticcheck/SA4017", `result .*(discarded|ignored|unused|not used)`),
	kindOf("go/repeated-condition staticcheck/SA4014", `(duplicate|same|repeated) condition`),
	kindOf("shell/spaced-assignment shellcheck/SC1068 shellcheck/SC2283", `spaces? around`),
	kindOf("repeated-key actionlint/repeated-key", ""),
	kindOf("shell/unquoted-test shellcheck/SC2070", ""),
	kindOf("ruby/assignment-as-condition ruby/assignment-in-condition", `assign\w* .*compar`),
	kindOf("ruby/repeated-condition ruby/duplicate-when", ""),
	kindOf("python/duplicate-key javascript/duplicate-key ruby/duplicate-key ruff/F601 ruff/F602 oxlint/no-dupe-keys eslint/no-dupe-keys",
		`(duplicate|repeated) (\S+ )?key|key .*(twice|repeated|duplicated)`),
	kindOf(`go/always-true go/same-operands javascript/always-true javascript/same-operands python/always-true shell/always-true
		ruby/always-true vet/bools staticcheck/SA4000 staticcheck/SA4003 staticcheck/SA4024 oxlint/no-constant-binary-expression
		oxlint/const-comparisons ruff/F634 shellcheck/SC2077 shellcheck/SC2055 shellcheck/SC2056 ruby/literal-in-condition
		actionlint/always-true`, `always (be |evaluates to )?(true|false)`),
	kindOf("zizmor/template-injection", `(script|command|shell|template|expression|code) injection`),
}

var faultOf = func() map[string]*faultKind {
	byRule := map[string]*faultKind{}
	for _, kind := range faults {
		for _, rule := range kind.rules {
			byRule[rule] = kind
		}
	}
	return byRule
}()

// OverlappingRules lists the rules whose findings are shown as one with another checker's on the same fault.
func OverlappingRules() []string { return slices.Sorted(maps.Keys(faultOf)) }

// named matches the identifiers in a tool's message: those in quotes, those after Go's "undefined:", "method" or "call
// to", and dotted names.
var named = regexp.MustCompile("`[^`]+`|\\B'[^']+'\\B|\"[^\"]+\"|(undefined:|method|call to) [\\w.]+|\\w+(\\.\\w+)+")

// subjectOf returns the last identifier in a finding's message that also appears in the finding's lines, or "". Tools
// name the missing thing last, as in "Module `pay` has no member `refund`". The subject distinguishes two faults of the
// same kind on one line.
func subjectOf(finding Finding) string {
	if finding.Rule == "" || faultOf[finding.Rule] == unparsable {
		return ""
	}
	inCode := identifiersAt(finding)
	for _, name := range slices.Backward(identifiers(strings.Join(named.FindAllString(finding.Message, -1), " "))) {
		if slices.Contains(inCode, name) {
			return name
		}
	}
	return ""
}

// identifiersAt returns the identifiers in the finding's own lines.
func identifiersAt(finding Finding) (names []string) {
	if finding.Source == nil {
		return nil
	}
	for i, line := range finding.Source.Lines {
		if number := finding.Source.StartLine + i; finding.Line <= number && number <= finding.EndLine {
			names = append(names, identifiers(line)...)
		}
	}
	return names
}

// moduleName returns the last part of the name by which code imports a file.
func moduleName(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	if name == "__init__" || name == "index" || path.Ext(file) == ".go" {
		return path.Base(path.Dir(file))
	}
	return name
}

func identifiers(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
