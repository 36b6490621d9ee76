// Package export renders a review's report, for people and for other programs.
//
// [Write] writes a report in any [Format], and [WriteArtifacts] writes the files of a pipeline step.
//
// People read a report by category. Only [NewOutline] decides what that view shows and in which order. The renderers
// just format the outline: [ByCategory] as text, [Markdown], [Pages] for the PDF, and the terminal screen. [Terminal]
// lists the same findings by file, and [Summary] lists the most urgent first. A finding that was reported under several
// categories is shown once; see [Located].
//
// Nothing here decides a state. File names, code and a model's words are untrusted, and every renderer escapes them.
// Functions that return plain strings, such as [Scope] and [Weight], leave escaping to their caller.
//
// The subpackages know nothing of reviews, so that other reports can use them too:
//
//   - document: pages of blocks, rendered as Markdown or text
//   - pdf: the same pages as a PDF. Only a program that asks for it links its libraries; see [Printer]
//   - issue: SARIF and GitLab's Code Quality
//   - tty: a terminal's styles
//
// None of these packages needs cgo.
package export
