// Package ir turns the syntax tree of any language into one small intermediate representation, so that the flow
// analysis is written once. It keeps what bears on where a value goes, and drops the rest.
package ir

// Op is the kind of a [Node]. The comment on each says which fields it uses.
type Op uint8

// Expressions.
const (
	// Scalar is a number, a truth value or null. Text is a literal's spelling, and Items are any operands.
	Scalar Op = iota
	// String is the literal Text.
	String
	// Name is the variable Text.
	Name
	// Member is the field or method Text of Of.
	Member
	// Index is an element of Of. Items holds the key, or nothing for any element.
	Index
	// Call calls Of with the arguments in Items.
	Call
	// Concat builds a string from Items.
	Concat
	// List is a list, a map or a record of Items.
	List
	// Or evaluates to one of its two Items. And evaluates to the second if the first is true.
	Or
	And
	// Not negates Of.
	Not
	// Equal compares its two Items, and In asks whether the second contains the first.
	Equal
	In
)

// Statements and definitions. Each has a value too, as in the languages where everything is an expression.
const (
	// Assign stores Items[0], if present, in the target Of. A target that is a List destructures the value.
	Assign Op = iota + In + 1
	// Import binds the name Text to the dotted path Key.
	Import
	// Block runs Items in order, and has the value of the last.
	Block
	// If runs the first of its two Items if Of is true, and otherwise the second.
	If
	// Each runs Items for each element of a collection. Any other loop is an If.
	Each
	// Switch runs one of the Cases in Items, by the value of Of, which may be nil.
	Switch
	// Case runs Items if the subject equals an item of the List in Of. For the default case, that List is empty.
	Case
	// Return leaves the function with the value in Items, if there is one.
	Return
	// Leave ends a path in another way, as throw and continue do. Items are its operands.
	Leave
	// Function is named Text, or has no name. Items are its Parameters, and Of is its body.
	Function
	// Parameter binds Of, as an Assign does.
	Parameter
	// Class is named Text, and has its members in Items.
	Class
	// Enum is named Text.
	Enum
)

// Node is an expression, a statement or a definition.
type Node struct {
	Op    Op
	Text  string
	Of    *Node
	Items []*Node

	// Key is the name under which a Call or a List holds this node.
	Key string
	// Spreads is set where a Call or a List takes this node's elements, as in f(*args).
	Spreads bool
	// Type is the declared type of an Assign or a Parameter, as it is written.
	Type string
	// Declares is set on an Assign that makes a new variable, which lasts until its block ends.
	Declares bool
	// Annotations are those of a Function or a Parameter, each a Name, a Member or a Call.
	Annotations []*Node

	// Source is the code that the node stands for, from Line to EndLine.
	Source        string
	Line, EndLine int
}
