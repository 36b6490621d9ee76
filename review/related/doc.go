// Package related finds the code in other files that bears on a change: what it calls, what calls it, and its tests.
//
// To index a large project would take longer than its review, and a pipeline starts with no index. So [Open]
// works in three steps, of which only the last needs a parser for files outside the change:
//
//  1. From each changed file it takes the names that the change alters, removes or uses (needs.go).
//  2. It looks for those words in the project's files, the nearest first (scan.go).
//  3. It indexes the few files that share most with each changed one.
//
// [Finder.To] then picks the pieces for one file (pick.go), by the graph where that resolves a call, and else by a
// name that has only one definition. It cuts them out with their secrets masked (source.go).
// [Finder.LookUp] answers a model's own question about a name (lookup.go).
//
// What is found depends on the project's files alone, never on an earlier run, so it may go into a cache's key.
package related
