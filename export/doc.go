// Package export renders a review's report, for people and for other programs.
//
// [Write] writes a report in any [Format], and [WriteArtifacts] the files of a pipeline step.
//
// People read a report by category. [NewOutline] alone decides what that shows and in which order, and
// the painters only give it a look: [ByCategory] as text, [Markdown], [Pages] for the PDF, and the
// terminal screen. [Terminal] lists the same findings by file, and [Summary] by weight. In all of them a
// finding that was made under several categories is shown once. The formats for programs list each one.
//
// Nothing here decides a state. File names, code and a model's words are untrusted, and every painter
// keeps them as text. The functions that only give words, such as [Scope] and [Weight], leave that to
// their caller.
//
// The subpackages know nothing of reviews, so that other reports can use them too:
//
//   - document: pages of blocks, painted as Markdown or text
//   - pdf: the same pages as a PDF. Only a program that asks for it links its libraries; see [Printer]
//   - issue: SARIF and GitLab's Code Quality
//   - tty: a terminal's styles
//
// None of these packages needs cgo.
package export
