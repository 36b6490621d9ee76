// Package check is the contract between the driver of a review and whatever looks for defects.
//
// # Checkers
//
// A [Checker] is a plain value: a name, a version, and one function that sets its scope. [Checker.File] is called
// for each changed file, and [Checker.Change] once for the whole change. Either returns a [Result] with two parts:
//
//   - its claims, which say what is wrong and where;
//   - its coverage, which says for which changed lines that is the whole answer.
//
// A checker decides nothing. It never sees policy, the cache, a waiver or a state. The driver, package run, places
// each claim in its file, has policy judge it, and derives the states.
//
// # What a tick means
//
// [Checker.Judges] lists what a checker can find in a file. A file has a check under a category only if some
// checker judges that and policy lets its claims block. The other categories are unexamined, which does not block
// and is never shown as a pass. A claim that blocks, or a failure, always gets a check.
//
// # Coverage
//
// A check passes only if each of its checkers has covered every changed line, so silence is never taken for approval:
// the zero Result is incomplete, and so is an error or a panic. Most checkers look at all that they are given and
// return [Finished]. One that can fall short, as a model can, lists a [Coverage] for each category, with a gap that
// tells the user what to do. Claims count even if the coverage falls short. A checker that lacks its tool returns
// [NotAvailable], which leaves its part unexamined unless policy requires it.
//
// # Checkers of the change
//
// These run beside the review of the files, and each has a state of its own in the report. Their claims may lie in any
// file of the project, or in none. They can read all of the base and the head, and cache their work
// through [Review.Once].
//
// One checker of each review is its [Reviewer]: a model that reads the code. A [Reproducer] may put its claims to the test.
//
// # Adding a checker
//
// Write a package that exports a Checker, test it with package checktest, and add a line to the list in
// review/project/checkers.go. A program of your own passes its checkers in project.Options.
package check
