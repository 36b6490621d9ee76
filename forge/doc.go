// Package forge publishes reviews on pull requests (merge requests, on GitLab), with the same logic for GitHub, GitLab
// and Gitea. It reads reports and decides no state. A parameter named request is a pull request's number.
//
// [Forge] is the small set of operations that publishing needs. The packages github, gitlab and gitea implement it for
// an [Address]. They send HTTP requests through [Address.Transport], which talks only to the forge's host and respects
// its rate limits. An error response becomes a [StatusError]. Everything else is written once, here:
//
//   - [Publication.Publish] sets the commit's status and updates the pull request's comments: one summary, and a
//     comment on the lines of each finding. It first reads the existing comments, so a second run repeats nothing.
//   - [Dismissals] reads the comments in which people with write access dismiss findings, and [AnswerDismissals] tells
//     the author of a rejected dismissal why it was rejected.
//   - [Share] posts a full report as a new comment, and [Submit] posts a person's report as a review.
//   - [Forge.OpenRequests] lists each open pull request as a [Request], for a report on all of them.
//
// Nothing is stored between runs. Each of our comments starts with a hidden marker, by which a later run recognises it.
package forge
