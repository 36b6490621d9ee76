// Package run is the driver: the only code that turns checkers' results into the states of a review.
//
// [Driver.Review] takes a [Job] through these steps:
//
//  1. The cross-file checkers start, and run alongside all the following steps (change.go).
//  2. The files are divided among the reviewer's lanes (its parallel workers). Each file is read once, and passed to
//     every per-file checker (file.go). The model gets it with related code (related.go) and masked secrets (mask.go).
//  3. A slow checker is asked only for the answers that are not in the cache (cache.go).
//  4. What each checker can judge in a file decides which checks the file has (coverage.go).
//  5. A model's serious claims may be reproduced with a test (reproduce.go).
//     All claims then go through one list of steps, which turns them into findings (findings.go).
//  6. The findings and the coverage become the file's checks (checks.go). Once the cross-file checkers have ended,
//     their results for the file are added in the same way.
//  7. A review that has no walkthrough may get a closing summary (summary.go).
//
// The cache stores the checkers' raw results. Policy and waivers are applied afterwards, so changing either does not
// invalidate the cache, unless it changes a checker's own settings. Once a review has begun, any failure becomes an
// incomplete check instead of an error.
//
// A front end follows the work through [Event] values, which [Progress] accumulates for display.
// [Driver.Rerun] fills the gaps of an earlier report, and [Driver.ReviewEach] reviews many small changes.
package run
