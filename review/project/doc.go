// Package project reviews the changes in a git working tree. It is what a Go program imports to use orangu,
// and orangu's own command line, pipeline step, screens and agent go through it too.
//
// [Open] reads the user's settings for a folder. [Project.Review] then reviews a change there and returns a report,
// whose State is the verdict. [Project.Rerun] repeats a report's incomplete checks, and [Project.Override] records a
// person's decision in a report.
//
// A review has two steps, which a front end can call separately in order to show the files first. [Project.Plan]
// selects the change with git, and reads policy from its base. [Plan.Review] connects to the model and hands the work
// to the driver in package run.
//
// This package only connects the parts, which are in review/internal: trust (what a change must not supply),
// policyfiles (loading policy), setup (the reviewer and the driver), clone (last reports and dismissals), baseline
// (editing the baseline file) and accuracy (measurements and calibrations).
//
// With no endpoint, the bundled engine answers. It needs a build with the llama tag; see docs/library.md.
//
// Nothing here reads or changes the process's current folder once Open has returned, so one program can
// work on several projects at once.
package project
