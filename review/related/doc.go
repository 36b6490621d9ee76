// Package related finds the code in other files that is relevant to a change: its callees, its callers and its tests.
//
// Indexing a large project would take longer than its review, and a pipeline starts with no index. So [Open] works in
// three steps, of which only the last parses files outside the change:
//
//  1. From each changed file it takes the names that the change alters, removes or uses (needs.go).
//  2. It looks for those words in the project's files, the nearest first (scan.go).
//  3. It indexes the few files that share most with each changed one.
//
// [Finder.To] then picks the excerpts for one file (pick.go). It uses the call graph where that resolves a call, and
// otherwise names that have only one definition. Excerpts have their secrets masked (source.go). [Finder.LookUp]
// answers a model's own question about a name (lookup.go).
//
// Results depend only on the project's files, never on an earlier run, so they can be part of a cache key.
package related
