package parse

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/bash"
	"github.com/smacker/go-tree-sitter/c"
	"github.com/smacker/go-tree-sitter/cpp"
	"github.com/smacker/go-tree-sitter/csharp"
	"github.com/smacker/go-tree-sitter/elixir"
	"github.com/smacker/go-tree-sitter/golang"
	"github.com/smacker/go-tree-sitter/java"
	"github.com/smacker/go-tree-sitter/javascript"
	"github.com/smacker/go-tree-sitter/kotlin"
	"github.com/smacker/go-tree-sitter/lua"
	"github.com/smacker/go-tree-sitter/ocaml"
	"github.com/smacker/go-tree-sitter/php"
	"github.com/smacker/go-tree-sitter/python"
	"github.com/smacker/go-tree-sitter/ruby"
	"github.com/smacker/go-tree-sitter/rust"
	"github.com/smacker/go-tree-sitter/scala"
	"github.com/smacker/go-tree-sitter/swift"
	"github.com/smacker/go-tree-sitter/typescript/tsx"
	"github.com/smacker/go-tree-sitter/typescript/typescript"
)

// Reach is how far a name is known without an import.
type Reach int

// The reaches of a name.
const (
	InFile Reach = iota
	InFolder
	Everywhere
)

// Language is one row of the table. Its lists are node kinds, separated by spaces.
type Language struct {
	Name string
	// Family is shared by languages that call each other.
	Family string
	Reach  Reach
	// ImplicitSelf is set where a method calls another by its bare name.
	ImplicitSelf bool

	extensions string
	grammar    func() *sitter.Language
	functions  string
	// values are function expressions. They become symbols only where they are bound to a name.
	values string
	types  string
	// owners hold methods without declaring a type, as Rust's impl does.
	owners string
	calls  string
	// members are "a.b", and binders give a name a type or a value.
	members, binders string
	// blocks end the life of a local name before its function does.
	blocks   string
	imports  string
	importer func(text string) []Import
	// recognise, when set, decides by more than a node's kind.
	recognise func(t *Tree, n Node, byKind role) role

	once     sync.Once
	prepared *grammar
}

type role uint8

const (
	noRole role = iota
	functionRole
	valueRole
	typeRole
	ownerRole
	callRole
	memberRole
	binderRole
	blockRole
	importRole
)

func (l *Language) roles() map[string]role {
	roles := map[string]role{}
	for role, kinds := range map[role]string{
		functionRole: l.functions, valueRole: l.values, typeRole: l.types, ownerRole: l.owners, callRole: l.calls,
		memberRole: l.members, binderRole: l.binders, blockRole: l.blocks, importRole: l.imports,
	} {
		for kind := range strings.FieldsSeq(kinds) {
			roles[kind] = role
		}
	}
	return roles
}

func (l *Language) loaded() *grammar {
	l.once.Do(func() { l.prepared = newGrammar(l) })
	return l.prepared
}

var (
	identifierKind = regexp.MustCompile(`identifier$|identifier_pattern$|_name$|^(name|word|constant|alias|self|this|self_expression|this_expression|value_pattern|type_constructor)$`)
	lambdaKind     = regexp.MustCompile(`^(func_literal|lambda|lambda_expression|closure_expression)$`)
	decidingKind   = regexp.MustCompile(`^(if|for|foreach|while|do|loop|switch|match|when|case|try|unless|until|repeat|guard|select|enhanced_for|stab)(_|$)|_switch_|comprehension$`)
)

func script(name, extensions string, grammar func() *sitter.Language) *Language {
	return &Language{
		Name: name, Family: "javascript", extensions: extensions, grammar: grammar,
		functions: "function_declaration generator_function_declaration method_definition",
		values:    "arrow_function function_expression function generator_function",
		types:     "class_declaration abstract_class_declaration interface_declaration enum_declaration type_alias_declaration",
		calls:     "call_expression new_expression jsx_opening_element jsx_self_closing_element",
		members:   "member_expression nested_type_identifier", blocks: "statement_block for_statement",
		binders: "variable_declarator required_parameter optional_parameter public_field_definition for_in_statement",
		imports: "import_statement export_statement", importer: scriptImports, recognise: recogniseScript,
	}
}

var languages = []*Language{
	{
		Name: "bash", Reach: Everywhere, extensions: "sh bash", grammar: bash.GetLanguage,
		functions: "function_definition", calls: "command", importer: fileImport, recognise: importingCalls("source", "."),
	},
	{
		Name: "c", Family: "c", Reach: Everywhere, extensions: "c h", grammar: c.GetLanguage,
		functions: "function_definition", types: "struct_specifier enum_specifier union_specifier type_definition", calls: "call_expression",
		members: "field_expression", binders: "declaration parameter_declaration", imports: "preproc_include", importer: fileImport,
	},
	{
		Name: "cpp", Family: "c", Reach: Everywhere, ImplicitSelf: true, extensions: "cc cpp cxx c++ hpp hh hxx", grammar: cpp.GetLanguage,
		functions: "function_definition", types: "class_specifier struct_specifier enum_specifier union_specifier", calls: "call_expression new_expression",
		members: "field_expression qualified_identifier", binders: "declaration parameter_declaration field_declaration", imports: "preproc_include", importer: fileImport,
	},
	{
		Name: "csharp", Reach: Everywhere, ImplicitSelf: true, extensions: "cs", grammar: csharp.GetLanguage,
		functions: "method_declaration constructor_declaration local_function_statement operator_declaration destructor_declaration",
		types:     "class_declaration struct_declaration interface_declaration enum_declaration record_declaration",
		calls:     "invocation_expression object_creation_expression", members: "member_access_expression", binders: "variable_declaration parameter",
		imports: "using_directive", importer: dottedImports,
	},
	{
		Name: "elixir", Reach: Everywhere, ImplicitSelf: true, extensions: "ex exs", grammar: elixir.GetLanguage,
		calls: "call", members: "dot", importer: dottedImports, recognise: recogniseElixir,
	},
	{
		Name: "go", Reach: InFolder, extensions: "go", grammar: golang.GetLanguage,
		functions: "function_declaration method_declaration", types: "type_spec type_alias", calls: "call_expression", members: "selector_expression qualified_type",
		binders: "parameter_declaration variadic_parameter_declaration var_spec const_spec short_var_declaration range_clause field_declaration method_elem type_switch_statement",
		blocks:  "block func_literal function_type if_statement for_statement expression_switch_statement expression_case type_case default_case communication_case",
		imports: "import_spec", importer: goImport,
	},
	{
		Name: "java", Family: "jvm", Reach: InFolder, ImplicitSelf: true, extensions: "java", grammar: java.GetLanguage,
		functions: "method_declaration constructor_declaration", types: "class_declaration interface_declaration enum_declaration record_declaration",
		calls: "method_invocation object_creation_expression", members: "field_access", blocks: "block",
		binders: "formal_parameter local_variable_declaration field_declaration enhanced_for_statement", imports: "import_declaration", importer: dottedImports,
	},
	script("javascript", "js mjs cjs jsx", javascript.GetLanguage),
	{
		Name: "kotlin", Family: "jvm", Reach: InFolder, ImplicitSelf: true, extensions: "kt kts", grammar: kotlin.GetLanguage,
		functions: "function_declaration", types: "class_declaration object_declaration", calls: "call_expression", members: "navigation_expression",
		binders: "parameter class_parameter property_declaration", imports: "import_header", importer: dottedImports,
	},
	{
		Name: "lua", Reach: Everywhere, extensions: "lua", grammar: lua.GetLanguage,
		functions: "function_statement", calls: "function_call", importer: luaImport, recognise: importingCalls("require"),
	},
	{
		Name: "ocaml", extensions: "ml", grammar: ocaml.GetLanguage, ImplicitSelf: true,
		functions: "let_binding method_definition", types: "type_binding module_binding class_binding", calls: "application_expression", members: "value_path",
		imports: "open_module", importer: ocamlImport, recognise: recogniseOCaml,
	},
	{
		Name: "php", Reach: Everywhere, extensions: "php", grammar: php.GetLanguage,
		functions: "function_definition method_declaration", types: "class_declaration interface_declaration trait_declaration enum_declaration",
		calls: "function_call_expression member_call_expression scoped_call_expression object_creation_expression", members: "member_access_expression",
		binders: "simple_parameter assignment_expression", imports: "namespace_use_declaration", importer: dottedImports,
	},
	{
		Name: "python", extensions: "py pyi", grammar: python.GetLanguage,
		functions: "function_definition", types: "class_definition", calls: "call", members: "attribute",
		binders: "assignment typed_parameter default_parameter typed_default_parameter for_statement for_in_clause",
		imports: "import_statement import_from_statement", importer: pythonImports,
	},
	{
		Name: "ruby", Reach: Everywhere, ImplicitSelf: true, extensions: "rb", grammar: ruby.GetLanguage,
		functions: "method singleton_method", types: "class module", calls: "call", members: "scope_resolution", binders: "assignment",
		importer: fileImport, recognise: importingCalls("require", "require_relative"),
	},
	{
		Name: "rust", extensions: "rs", grammar: rust.GetLanguage,
		functions: "function_item", types: "struct_item enum_item trait_item type_item union_item", owners: "impl_item", calls: "call_expression",
		members: "field_expression scoped_identifier scoped_type_identifier", binders: "let_declaration parameter field_declaration for_expression", blocks: "block",
		imports: "use_declaration", importer: dottedImports,
	},
	{
		Name: "scala", Family: "jvm", Reach: InFolder, ImplicitSelf: true, extensions: "scala sc", grammar: scala.GetLanguage,
		functions: "function_definition", types: "class_definition object_definition trait_definition enum_definition", calls: "call_expression instance_expression",
		members: "field_expression", binders: "parameter class_parameter val_definition var_definition", imports: "import_declaration", importer: dottedImports,
	},
	{
		Name: "swift", Reach: Everywhere, ImplicitSelf: true, extensions: "swift", grammar: swift.GetLanguage,
		functions: "function_declaration init_declaration", types: "class_declaration protocol_declaration", calls: "call_expression", members: "navigation_expression",
		binders: "parameter property_declaration", imports: "import_declaration", importer: dottedImports,
	},
	script("tsx", "tsx", tsx.GetLanguage),
	script("typescript", "ts mts cts", typescript.GetLanguage),
}

var byExtension = func() map[string]*Language {
	table := map[string]*Language{}
	for _, language := range languages {
		for extension := range strings.FieldsSeq(language.extensions) {
			table["."+extension] = language
		}
		if language.Family == "" {
			language.Family = language.Name
		}
	}
	return table
}()

// Languages lists every language.
func Languages() []*Language { return slices.Clone(languages) }

// LanguageOf goes by a file's extension, and returns nil for one that has no grammar.
func LanguageOf(file string) *Language { return byExtension[extensionOf(file)] }

// importingCalls is for languages in which an import is a call.
func importingCalls(names ...string) func(*Tree, Node, role) role {
	return func(t *Tree, n Node, byKind role) role {
		if byKind == callRole && slices.Contains(names, strings.TrimSpace(t.Text(t.first(n)))) {
			return importRole
		}
		return byKind
	}
}

// A require is an import, and so is an export from another file. A JSX element is a call only if it is a component.
func recogniseScript(t *Tree, n Node, byKind role) role {
	switch {
	case byKind == binderRole && t.Text(t.Field(t.Field(n, "value"), "function")) == "require":
		return importRole
	case t.Kind(n) == "export_statement" && t.Field(n, "source") == None:
		return noRole
	case byKind == callRole && strings.HasPrefix(t.Kind(n), "jsx_") && !componentName.MatchString(t.Text(t.Field(n, "name"))):
		return noRole
	}
	return byKind
}

// componentName tells <Button> and <ui.Button>, which call a function, from the page's own <button>.
var componentName = regexp.MustCompile(`^[^a-z]|\.`)

var elixirForms = map[string]role{
	"def": functionRole, "defp": functionRole, "defmacro": functionRole, "defmacrop": functionRole,
	"defmodule": typeRole, "defprotocol": typeRole, "alias": importRole, "import": importRole,
}

// In Elixir everything is a call, even the head of a definition.
func recogniseElixir(t *Tree, n Node, byKind role) role {
	if byKind != callRole {
		return byKind
	}
	if form, ok := elixirForms[t.Text(t.first(n))]; ok {
		return form
	}
	head := n
	if t.Kind(t.Parent(n)) == "binary_operator" && t.first(t.Parent(n)) == n {
		head = t.Parent(n)
	}
	if arguments := t.Parent(head); t.first(arguments) == head && t.Kind(arguments) == "arguments" && elixirForms[t.Text(t.first(t.Parent(arguments)))] == functionRole {
		return noRole
	}
	return callRole
}

// A let is a function only if it takes something.
func recogniseOCaml(t *Tree, n Node, byKind role) role {
	if t.Kind(n) != "let_binding" {
		return byKind
	}
	for child := range t.Children(n) {
		if kind := t.Kind(child); kind == "parameter" || kind == "fun_expression" || kind == "function_expression" {
			return functionRole
		}
	}
	return noRole
}
