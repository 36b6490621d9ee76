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
	// Gitea also covers Forgejo, which has the same API.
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

// Subject is a pull request or, if Issue is set, an issue.
type Subject struct {
	Number int
	Issue  bool
}

// User is an account.
type User struct {
	ID   int64
	Name string
}

// Comment is a comment on a pull request, or in one of its threads.
type Comment struct {
	ID     int64
	Author User
	Body   string
	// OnLine tells Edit that the comment opens a thread on a line.
	OnLine bool
}

// Thread is a comment with its replies. Path is set if it is on a line.
type Thread struct {
	// ID is set only if the forge has ids for threads, separate from the ids of their comments.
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
	// Outage means incomplete because the model's server was unreachable or rate limited, through no fault of the change.
	Outage
	Failure
	Success
	// Running replaces an earlier outcome while the commit is reviewed again.
	Running
)

// Status is the commit status that a review sets.
type Status struct {
	Outcome                  Outcome
	Commit, Description, URL string
	// Name defaults to StatusName.
	Name string
	// Pipeline is the GitLab pipeline that the status is added to. It must be running on Commit.
	Pipeline int64
}

// RequestState says whether a pull request is open, merged or closed.
type RequestState string

// The states of a pull request.
const (
	Open   RequestState = "open"
	Merged RequestState = "merged"
	Closed RequestState = "closed"
)

// Proposal is what a review needs to know about a pull request. [Request] is the fuller record for the report of open
// pull requests. Title and Description are untrusted.
type Proposal struct {
	Number             int
	State              RequestState
	Title, Description string
	// Head is the pull request's latest commit. HeadRef is the ref by which to fetch it, such as refs/pull/7/head.
	Head, HeadRef string
	// Target is the branch that the pull request would be merged into.
	Target string
	Author string
	Draft  bool
}

// Review is a person's verdict on a pull request at one commit, with their comments.
type Review struct {
	Head     string
	Stance   Stance
	Body     string
	Comments []Inline
}

// StatusName is the usual name of the status.
const StatusName = "orangu"

// Forge is the operations that publishing needs on one project.
type Forge interface {
	// Self is the account that the token acts as.
	Self(ctx context.Context) (User, error)
	// CanWrite reports whether the user may push to the project. It returns [ErrAccessUnknown] if the token cannot tell.
	CanWrite(ctx context.Context, user User) (bool, error)
	// Proposal describes one pull request.
	Proposal(ctx context.Context, request int) (Proposal, error)
	// ProposalsWith lists the pull requests that contain a commit, or that were merged by it.
	ProposalsWith(ctx context.Context, commit string) ([]Proposal, error)
	// Threads lists every comment on a pull request, and the text of each review, through all pages. With an
	// [UnreadError], it also returns the threads that it could read.
	Threads(ctx context.Context, request int) ([]Thread, error)
	// Post adds a comment that is not on a line.
	Post(ctx context.Context, on Subject, body string) error
	// Reply adds a comment to a thread from Threads. If the thread is not on a line, it posts a new comment instead.
	Reply(ctx context.Context, request int, thread Thread, body string) error
	// Edit replaces the body of a comment that Post or PostInline made.
	Edit(ctx context.Context, request int, comment Comment) error
	// PostInline posts at most Limits.Batch comments, all or none.
	PostInline(ctx context.Context, request int, head string, comments []Inline) error
	// Submit posts a review under the name of the token's owner.
	Submit(ctx context.Context, request int, review Review) error
	// Resolve marks threads from Threads as resolved. It returns [errors.ErrUnsupported] if the forge cannot do that.
	Resolve(ctx context.Context, request int, threads []Thread) error
	// SetStatus marks a commit.
	SetStatus(ctx context.Context, status Status) error
	// OpenRequests lists every open pull request, through all pages.
	OpenRequests(ctx context.Context) ([]Request, error)
	// Limits returns constants, and makes no HTTP request.
	Limits() Limits
}

// Limits describes how forges differ in the comments that they accept.
type Limits struct {
	// BodyBytes bounds one comment.
	BodyBytes int
	// Batch is how many comments on lines can be posted in one call.
	Batch int
	// Suggestion returns the fence's info string for a replacement of this many lines.
	// It is nil if the forge cannot commit a suggestion.
	Suggestion func(lines int) string
	// ResolveNeeds names the permission or the server version that is needed to resolve a thread.
	ResolveNeeds string
}
