// Package tui draws the terminal screens. It shows states and sends commands, and decides nothing about a review.
//
// There are three screens, each a Bubble Tea model with one entry point:
//
//   - [Review] (review.go) lets a person mark and comment on the files of a change.
//   - [Browse] (auto.go) follows a model's review, and then lets a person overrule it.
//   - [Prompt] (prompt.go) holds a conversation. The session runs on a goroutine of its own, and reaches the screen
//     only through the queue in bridge.go.
//
// Each embeds screen (tui.go), which holds the size, the theme and the status bar's notice.
//
// # Keys
//
// Each screen has one key map, beside the code that acts on it: reviewkeys.go, autokeys.go and promptkeys.go. The
// dispatch, the header's hints and the help window all read that map, and keys.go derives each label from the keys
// themselves. A key goes to whatever is on top: a composer, then a window, then the command line, then the screen.
//
// # Drawing
//
// The screens are put together from a checklist of files (checklist.go), a diff (diff*.go), a report (report.go), a
// transcript (transcript.go), and what lies over them (window.go, help.go, composer.go, dialog.go).
// A window scrolls with bubbles' viewport. The diff and the transcript do not: a viewport wants all its lines drawn
// beforehand, and these two stay quick at any length by drawing only the lines in view.
//
// Code, paths and the model's words are untrusted. They pass through visible, flat or wrapped (draw.go) before they
// are coloured, so that an escape sequence in them stays text.
package tui
