package tuning

// Requests says how many model requests are made for each part of a file: one in all, or one for each category.
type Requests string

// The settings of review_requests.
const (
	// AutoRequests is PerCategory on a server that is known to cache the requests' shared prefix, and otherwise PerFile.
	AutoRequests Requests = "auto"
	PerFile      Requests = "file"
	PerCategory  Requests = "category"
)
