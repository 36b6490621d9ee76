package review

// Context is a piece of code that a model was shown beside the lines under review.
type Context struct {
	Relation Relation `json:"relation"`
	Path     string   `json:"path"`
	Name     string   `json:"name"`
	Line     int      `json:"line"`
}

// Relation is why a piece of code bears on a change.
type Relation string

// The relations.
const (
	// Callee is called by a changed function, and Definition has a name that the added lines use.
	Callee     Relation = "callee"
	Definition Relation = "definition"
	// Caller uses something that is changed, and Test does so in a test.
	Caller Relation = "caller"
	Test   Relation = "test"
	// UsesRemoved has a name that the change removes or renames.
	UsesRemoved Relation = "uses_removed"
	// Coupled is the outline of a file that shares many calls with the changed one.
	Coupled Relation = "coupled"
	// Requested is a file, or a list of paths, that the model has asked for.
	Requested Relation = "requested"
)

// Query is a model's question about the project's code.
type Query struct {
	Kind QueryKind `json:"kind"`
	Name string    `json:"name"`
}

// QueryKind is what is asked of a name.
type QueryKind string

// The kinds of query.
const (
	QueryDefinition QueryKind = "definition"
	QueryUses       QueryKind = "uses"
	// QueryFile asks for lines of a source file, from its start or from PATH:LINE, and QueryPaths for the paths that hold a text.
	QueryFile  QueryKind = "file"
	QueryPaths QueryKind = "paths"
)

// LookUp records a query that a model made before it confirmed or withdrew a finding.
type LookUp struct {
	Query
	Found []Context `json:"found,omitempty"`
	// Failed is why it could not be answered.
	Failed string `json:"failed,omitempty"`
}
