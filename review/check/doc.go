// Package check is the contract between the driver of a review and whatever looks for defects.
//
// # Checkers
//
// A [Checker] is a plain value: a name, a version, and one of two functions. [Checker.File] is called for each changed
// file, and [Checker.Change] is called once for the entire change. Both return a [Result] with two parts:
//
//   - claims: possible findings, which say what is wrong and where;
//   - coverage: which changed lines the checker examined completely.
//
// A checker decides nothing. It never sees policy, the cache, waivers or states.
// The driver (package run) locates each claim in its file, applies policy to it, and derives the states.
//
// # What a tick means
//
// [Checker.Judges] lists what a checker can find in a file. A file has a check under a category only if some checker
// judges that category and policy lets that checker's claims block. The other categories are unexamined: they do not
// block, and are never shown as passed. A blocking claim, or a checker's failure, always creates a check.
//
// # Coverage
//
// A check passes only if each of its checkers has covered every changed line, so silence is never mistaken for
// approval: the zero Result is incomplete, and so is an error or a panic. Most checkers examine everything they are
// given and return [Finished]. A checker that can stop partway, as a model can, lists a [Coverage] for each category,
// with a gap that tells the user what to do. Claims count even if the coverage is partial. A checker whose tool is
// missing returns [NotAvailable], which leaves its part unexamined, or incomplete if policy requires the checker.
//
// # Cross-file checkers
//
// A checker that sets [Checker.Change] runs alongside the review of the files, and has its own state in the report. Its
// claims may be in any file of the project, or in none. It can read the entire project before and after the change, and
// cache its work through [Review.Once].
//
// # The model
//
// One checker in each review is the [Reviewer]: a model that reads the code.
// A [Reproducer] may test the model's claims.
//
// # Adding a checker
//
// Write a package that exports a Checker, test it with package checktest, and add a line to the list in
// review/project/checkers.go. A program of your own passes its checkers in project.Options.
package check
