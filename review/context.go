package review

// Context is a piece of code that a model was shown beside the lines under review.
type Context struct {
	Relation Relation `json:"relation"`
	Path     string   `json:"path"`
	Name     string   `json:"name"`
	Line     int      `json:"line"`
}

// Relation says how a piece of code is related to a change.
type Relation string

// The relations.
const (
	// Callee is called by a changed function. Definition defines a name that the added lines use.
	Callee     Relation = "callee"
	Definition Relation = "definition"
	// Caller uses something that the change modifies. Test is a caller in a test.
	Caller Relation = "caller"
	Test   Relation = "test"
	// UsesRemoved uses a name that the change removes or renames.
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

// QueryKind says what a query asks about its Name.
type QueryKind string

// The kinds of query.
const (
	QueryDefinition QueryKind = "definition"
	QueryUses       QueryKind = "uses"
	// QueryFile asks for lines of a source file, from its start or from PATH:LINE.
	// QueryPaths asks for the paths that contain a given text.
	QueryFile  QueryKind = "file"
	QueryPaths QueryKind = "paths"
)

// LookUp records a query that a model made before it confirmed or withdrew a finding.
type LookUp struct {
	Query
	Found []Context `json:"found,omitempty"`
	// Failed is why the query could not be answered.
	Failed string `json:"failed,omitempty"`
}
