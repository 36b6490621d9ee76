package forge

import (
	"context"

	"github.com/orangu/orangu/export"
)

// Platform is a kind of forge.
type Platform string

// The forges.
const (
	GitHub Platform = "github"
	GitLab Platform = "gitlab"
	// Gitea also stands for Forgejo, which has the same API.
	Gitea Platform = "gitea"
)

// Address is a project on a forge, and the means to reach it.
type Address struct {
	Platform Platform
	// Project is "owner/name", or on GitLab also a number.
	Project string
	// Web is the project's page. GraphQL is for GitHub only.
	Web, API, GraphQL string
	Token             string
}

// Subject is a request or, if Issue is set, an issue.
type Subject struct {
	Number int
	Issue  bool
}

// User is an account.
type User struct {
	ID   int64
	Name string
}

// Comment is a remark on a request, or in one of its threads.
type Comment struct {
	ID     int64
	Author User
	Body   string
	// OnLine tells Edit that the comment opens a thread on a line.
	OnLine bool
}

// Thread is a comment with its replies. Path is set if it is on a line.
type Thread struct {
	// ID is set if the forge names threads apart from their first comment.
	ID       string
	Path     string
	Resolved bool
	Comments []Comment
}

// Inline is a comment to be made on a finding's lines.
type Inline struct {
	export.Located
	Body string
}

// Outcome is what a commit's status says.
type Outcome int

// The outcomes of a review. The zero value is Incomplete, so that no status passes by omission.
const (
	Incomplete Outcome = iota
	// Outage is incomplete through no fault of the change.
	Outage
	Failure
	Success
	// Running takes the place of an earlier outcome while the commit is reviewed again.
	Running
)

// Status is a review's mark on a commit.
type Status struct {
	Outcome                  Outcome
	Commit, Description, URL string
	// Name is StatusName unless it is set.
	Name string
	// Pipeline, on GitLab, is the one that the status joins. It must be running on Commit.
	Pipeline int64
}

// RequestState says whether a request is still to be decided.
type RequestState string

// The states of a request.
const (
	Open   RequestState = "open"
	Merged RequestState = "merged"
	Closed RequestState = "closed"
)

// Proposal is what reviewing needs of a request: the change that it asks for. A [Request] is its row in a report.
// Its Title and Description are untrusted.
type Proposal struct {
	Number             int
	State              RequestState
	Title, Description string
	// Head is the commit that the request is at, and HeadRef the name under which the project's repository has that.
	Head, HeadRef string
	// Target is the branch that it is meant for.
	Target string
	Author string
	Draft  bool
}

// Review is a person's verdict on a request at one commit, with their comments.
type Review struct {
	Head     string
	Stance   Stance
	Body     string
	Comments []Inline
}

// StatusName is the usual name of the status.
const StatusName = "orangu"

// Forge is what publishing needs of a project.
type Forge interface {
	// Self is the account that the token acts as.
	Self(ctx context.Context) (User, error)
	// CanWrite reports whether the user may push to the project. It gives [ErrAccessUnknown] if the token cannot tell.
	CanWrite(ctx context.Context, user User) (bool, error)
	// Proposal describes one request.
	Proposal(ctx context.Context, request int) (Proposal, error)
	// ProposalsWith lists the requests that hold a commit, or that it has merged.
	ProposalsWith(ctx context.Context, commit string) ([]Proposal, error)
	// Threads lists every comment on a request, and the text of each review, through all pages.
	// With an [UnreadError], it gives those that it could read.
	Threads(ctx context.Context, request int) ([]Thread, error)
	// Post adds a comment that is on no line.
	Post(ctx context.Context, on Subject, body string) error
	// Reply adds a comment to a thread that Threads gave or, if that is on no line, below it.
	Reply(ctx context.Context, request int, thread Thread, body string) error
	// Edit replaces the body of a comment that Post or PostInline made.
	Edit(ctx context.Context, request int, comment Comment) error
	// PostInline posts at most Limits.Batch comments, all or none.
	PostInline(ctx context.Context, request int, head string, comments []Inline) error
	// Submit posts a review under the name of the token's owner.
	Submit(ctx context.Context, request int, review Review) error
	// Resolve marks threads that Threads gave as resolved. It gives [errors.ErrUnsupported] if the forge cannot.
	Resolve(ctx context.Context, request int, threads []Thread) error
	// SetStatus marks a commit.
	SetStatus(ctx context.Context, status Status) error
	// OpenRequests lists every open request, through all pages.
	OpenRequests(ctx context.Context) ([]Request, error)
	// Limits makes no request.
	Limits() Limits
}

// Limits are where forges differ in what a comment may be.
type Limits struct {
	// BodyBytes bounds one comment.
	BodyBytes int
	// Batch is how many comments on lines go in one request.
	Batch int
	// Suggestion gives the fence's info string for a replacement of this many lines.
	// It is nil if the forge cannot commit a suggestion.
	Suggestion func(lines int) string
	// ResolveNeeds names the permission or the version that resolving a thread takes.
	ResolveNeeds string
}
