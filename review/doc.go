// Package review defines the record of a review and derives every verdict from it. It does no I/O.
//
// A [Report] has a [File] for each changed file. A File has a [Check] for each category that some checker can judge in
// that file, and lists the other categories as unexamined. Each cross-file checker has a [ChangeCheck].
//
// These terms are used throughout:
//
//   - A [Claim] is a checker's statement that something is wrong.
//   - A [Finding] is a claim that a [Placer] has located in the code, together with policy's [Ruling] on it.
//   - A [Gap] is work that was not done, with the reason. It makes a check incomplete.
//   - A [Tally] collects one checker's findings and covered lines. It is the only way for checkers to pass a check.
//   - A [Waiver] is a dismissal or a baseline entry. It stops a finding from blocking.
//   - An echo is a finding that reports the same fault as another, so reports show the two as one.
//
// No type here stores a state. Each State method computes one from the evidence that is on record,
// and zero values err on the safe side: an empty check is pending, an empty file is incomplete,
// and an empty finding blocks.
//
// To run a review, see package project. To add a way of finding defects, see package check.
package review
