package tsapi

import (
	"cmp"
	"encoding/json"
	"errors"
)

// Program is the files of one tsconfig.json, with all that they import.
type Program struct {
	session           *Session
	snapshot, project int
	trees             map[string]*Tree
}

// Load parses a program. Nothing is checked until it is asked for.
func (s *Session) Load(configFile string) *Program {
	loaded := ask[struct {
		Snapshot int
		Projects []struct{ Handle int }
	}](s, "createSnapshot", params{OpenProjects: []string{configFile}})
	program := &Program{session: s, snapshot: loaded.Snapshot, trees: map[string]*Tree{}}
	if len(loaded.Projects) != 1 {
		s.err = cmp.Or(s.err, errors.New("the compiler has not loaded the project"))
		return program
	}
	program.project = loaded.Projects[0].Handle
	return program
}

// Release frees the compiler's memory of the program.
func (p *Program) Release() { ask[json.RawMessage](p.session, "release", params{Snapshot: p.snapshot}) }

func query[Answer any](p *Program, method string, with params) Answer {
	with.Snapshot, with.Project = p.snapshot, p.project
	return ask[Answer](p.session, method, with)
}

// Diagnostic is an error of the compiler.
type Diagnostic struct {
	FileName string
	// Pos and End count UTF-16 units, and Line starts at 0.
	Pos, End           int
	StartPosition      struct{ Line int }
	Code               int
	Text               string
	MessageChain       []Diagnostic
	RelatedInformation []Diagnostic
}

// Cause returns the innermost, most specific message in a diagnostic's chain, or the diagnostic itself if it has no chain.
func (d Diagnostic) Cause() Diagnostic {
	for len(d.MessageChain) > 0 {
		d = d.MessageChain[0]
	}
	return d
}

// SyntaxErrors returns one file's syntax errors.
func (p *Program) SyntaxErrors(file string) []Diagnostic {
	return query[[]Diagnostic](p, "getSyntacticDiagnostics", params{Files: []string{file}})
}

// Check returns a file's errors of names and types.
func (p *Program) Check(file string) []Diagnostic {
	return query[[]Diagnostic](p, "getSemanticDiagnostics", params{Files: []string{file}})
}

// Files lists the program's files.
func (p *Program) Files() []string { return query[[]string](p, "getSourceFileNames", params{}) }

// Symbol is something that is declared.
type Symbol struct {
	Name string
	// Declarations are handles of nodes, each INDEX.KIND.#FILE.PATH.
	Declarations []string
}

// SymbolAt returns what a name, or the string of an import, refers to. It has no declarations if that is not found.
func (p *Program) SymbolAt(n Node) Symbol {
	return query[Symbol](p, "getSymbolAtLocation", params{Location: n.handle()})
}

// Files returns the file of each declaration.
func (s Symbol) Files() (files []string) {
	for _, handle := range s.Declarations {
		_, file := splitHandle(handle)
		files = append(files, file)
	}
	return files
}

// Declarations returns the nodes that declare a symbol.
func (p *Program) Declarations(s Symbol) (nodes []Node) {
	for _, handle := range s.Declarations {
		index, file := splitHandle(handle)
		nodes = append(nodes, p.Tree(file).node(index))
	}
	return nodes
}

// Type is a type of a program.
type Type struct {
	ID            int
	Flags         TypeFlags
	ObjectFlags   ObjectFlags
	IntrinsicName string
	// AliasTypeArguments is set for a type such as Partial<User>.
	AliasTypeArguments []int
}

// TypeFlags say what kind of type a [Type] is.
type TypeFlags uint32

// The flags, and sets of them.
const (
	Any           TypeFlags = 1 << 0
	Unknown       TypeFlags = 1 << 1
	Nullish       TypeFlags = 1<<2 | 1<<3 | 1<<4
	Primitive     TypeFlags = 1<<17 - 1<<5
	TypeParameter TypeFlags = 1 << 19
	Object        TypeFlags = 1 << 20
	// Generic types are worked out from type arguments, as T and T["id"] are.
	Generic      TypeFlags = TypeParameter | 1<<25 | 1<<26
	Union        TypeFlags = 1 << 27
	Intersection TypeFlags = 1 << 28
)

// ObjectFlags say what kind of object type a [Type] is.
type ObjectFlags uint32

// The flags.
const (
	Reference ObjectFlags = 1 << 2
	Mapped    ObjectFlags = 1 << 5
)

// Is reports whether the type has one of the flags.
func (t Type) Is(flags TypeFlags) bool { return t.Flags&flags != 0 }

// IsUnresolved reports whether the type is the `any` that stands in for something which the compiler has not found.
func (t Type) IsUnresolved() bool { return t.Is(Any) && t.IntrinsicName != "any" }

// TypeAt returns the type of an expression, or the one that a node names.
func (p *Program) TypeAt(n Node) Type {
	return query[Type](p, "getTypeAtLocation", params{Location: n.handle()})
}

// TypesAt is [Program.TypeAt] for many nodes at once.
func (p *Program) TypesAt(nodes []Node) []Type {
	var handles []string
	for _, n := range nodes {
		handles = append(handles, n.handle())
	}
	return query[[]Type](p, "getTypeAtLocations", params{Locations: handles})
}

// ExpectedAt returns an expression's contextual type: the type expected at its position. It has no flags if there is none.
func (p *Program) ExpectedAt(n Node) Type {
	return query[Type](p, "getContextualType", params{Location: n.handle()})
}

// Members returns the member types of a union or an intersection.
func (p *Program) Members(t Type) []Type {
	return query[[]Type](p, "getTypesOfType", params{ObjectID: t.ID})
}

// Arguments returns the type arguments of a generic type.
func (p *Program) Arguments(t Type) []Type {
	switch {
	case len(t.AliasTypeArguments) > 0:
		return query[[]Type](p, "getAliasTypeArgumentsOfType", params{ObjectID: t.ID})
	case t.ObjectFlags&Reference != 0:
		return query[[]Type](p, "getTypeArguments", params{Type: t.ID})
	}
	return nil
}

// Constraint returns what a type parameter extends. It has no flags if that is nothing.
func (p *Program) Constraint(t Type) Type {
	return query[Type](p, "getBaseConstraintOfType", params{Type: t.ID})
}

// SymbolOf returns the class, interface, function or literal that a type comes from.
func (p *Program) SymbolOf(t Type) Symbol {
	return query[Symbol](p, "getSymbolOfType", params{ObjectID: t.ID})
}

// HasProperty reports whether values of a type have a property, a primitive's methods included.
func (p *Program) HasProperty(t Type, name string) bool {
	apparent := query[Type](p, "getApparentType", params{ObjectID: t.ID})
	return query[*Symbol](p, "getPropertyOfType", params{Type: apparent.ID, Name: name}) != nil
}
