// Package repair is the reviewer for a small model. A small model cannot be trusted to list findings, but its token
// probabilities carry a signal, so this package reads those instead of asking for an opinion.
//
// A file is split into windows. A window is a stretch of code: some changed lines with the definitions around them
// (window.go). Each window goes through five steps:
//
//  1. Read. The model scores the window's code. A surprise is a token where it firmly expected another (read.go).
//  2. Doubt. The model is told that the code has a bug and is asked to rewrite it. Each passage with a surprise is
//     scored as if it were the answer. A doubt is a surprise where another token is still about as likely as the real
//     one, or more so (doubt.go).
//  3. Follow. At each doubt the model takes that other token, and generates until its text matches the file again
//     (follow.go). The result is a repair. Restoring lines that the change removed is a repair too (restore.go).
//  4. Sift. A repair must be small, must parse, and must change more than layout, comments or wording (sift.go).
//  5. Weigh. The model's scores for the code with and without the repair are compared (weigh.go).
//
// Each remaining repair is a [Suspect], which contains raw evidence. A [Calibration] turns the evidence into a
// confidence, and sets the confidence at which a suspect blocks. [Fit] makes a calibration from labelled cases; the
// default model's are in calibrations/. The model is asked for an explanation only if a suspect blocks (claim.go).
//
// The prompts are the text files in prompts/. A calibration is valid for one [PromptDigest] only.
package repair
