// Package forge publishes reviews on pull and merge requests, with one logic for GitHub, GitLab and Gitea.
// It reads reports and decides no state.
//
// [Forge] is the few operations that publishing needs of a project. The packages github, gitlab and gitea implement
// it for an [Address], and send their requests through [Address.Transport], which keeps to the forge's host and its rate
// limits. A refusal comes back as a [StatusError]. Everything else is written once, here:
//
//   - [Publication.Publish] sets the commit's status and brings the request's comments up to date: one summary, and
//     a comment on the lines of each finding. It first reads what is there, so a second run repeats nothing.
//   - [Dismissals] reads the replies with which people who may write let a finding through, and [AnswerDismissals]
//     tells the author of one that does not count why not.
//   - [Share] posts a whole report as a new comment, and [Submit] a person's report as a review.
//   - [Forge.OpenRequests] lists each open [Request], for a report on all of them.
//
// Nothing is stored between runs. Each of our comments opens with a hidden mark, by which a later run knows it.
package forge
