package tuning

// Requests says how many requests one window of a file takes.
type Requests string

// The settings of review_requests.
const (
	// AutoRequests is PerCategory on a server that is known to keep their common start, and else PerFile.
	AutoRequests Requests = "auto"
	PerFile      Requests = "file"
	PerCategory  Requests = "category"
)
