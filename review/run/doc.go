// Package run is the driver: the only code that turns what checkers say into the states of a review.
//
// [Driver.Review] takes a [Job] through these steps:
//
//  1. Each checker of the whole change runs once (change.go), and related code is found (related.go).
//  2. The files are shared out over the reviewer's lanes. Each is read, and put to every checker (file.go).
//     The model and the report get it with its secrets masked (subject.go).
//  3. A slow checker is asked only for the categories that the cache lacks (cache.go).
//  4. Each answer is split by category, and its claims are placed and judged by policy (answer.go).
//  5. Meanwhile the reviewer sees the diffs together (whole.go), in groups if they are many (groups.go).
//     Its findings join their files. A review without that check may get a closing summary (summary.go).
//  6. Waivers are applied (definitions.go).
//
// The cache holds what checkers said, and policy and waivers come after it, so a change to either needs no new
// answers, unless a checker's own settings follow from it. Once a review has begun, whatever goes wrong is an
// incomplete check and not an error.
//
// A front end follows the work through [Event] values, which [Progress] folds into a picture of it.
// [Driver.Rerun] fills the gaps of an earlier report, and [Driver.ReviewEach] takes many small changes.
package run
