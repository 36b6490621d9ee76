// Package run is the driver: the only code that turns what checkers say into the states of a review.
//
// [Driver.Review] takes a [Job] through these steps:
//
//  1. Each checker of the change starts, and runs beside all that follows (change.go).
//  2. The files are shared out over the reviewer's lanes. Each is read once, and put to every checker of files (file.go).
//     The model gets it with its related code (related.go), and with its secrets masked (mask.go).
//  3. A slow checker is asked only for what the cache lacks (cache.go).
//  4. What each checker can judge there decides which checks the file has (coverage.go).
//  5. A model's weightier claims may be put to the test (reproduce.go).
//     The claims go through one list of steps, which makes findings of them (findings.go).
//  6. The findings and the coverage become the file's checks (checks.go). Once the checkers of the change have
//     ended, what they say of the file joins those in the same way.
//  7. A review that has no walkthrough may get a closing summary (summary.go).
//
// The cache holds what checkers said, and policy and waivers come after it, so a change to either needs no new
// answers, unless a checker's own settings follow from it. Once a review has begun, whatever goes wrong is an
// incomplete check and not an error.
//
// A front end follows the work through [Event] values, which [Progress] folds into a picture of it.
// [Driver.Rerun] fills the gaps of an earlier report, and [Driver.ReviewEach] takes many small changes.
package run
