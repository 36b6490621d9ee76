// Package review holds the record of a review and derives every verdict from it. It does no I/O.
//
// A [Report] has a [File] for each changed file. A File has a [Check] for each category that some checker can judge
// there, and lists the others as unexamined. Each checker of the change as a whole has a [ChangeCheck].
// A checker's [Claim] becomes a [Finding] through a [Placer], which ties it to the code and to policy's [Ruling].
// A [Tally] gathers the findings and the lines that were answered for, and is the only way for checkers to pass a check.
// Whatever went unanswered is a [Gap].
//
// No type here stores a state. Each State method computes one from the evidence that is on record,
// and zero values err on the safe side: an empty check is pending, an empty file is incomplete,
// and an empty finding blocks.
//
// To run a review, see package project. To add a way of finding defects, see package check.
package review
