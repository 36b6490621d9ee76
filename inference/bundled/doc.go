// Package bundled runs the engine in a child process, behind an HTTP transport, so that a crash in native code costs
// only the requests in flight.
//
// Give a Transport to an inference.Client, with Endpoint as its address. On the first request the Transport starts the
// running program a second time (process.go). This package's init detects that it is running in the child, and serves
// the engine in place of running main (child.go). A program therefore needs nothing but the import and the "llama"
// build tag. The init functions of its other packages may run in the child too.
//
// The child reads its settings from standard input, and speaks HTTP/2 over one end of a socket pair. There is no port
// to guard, and the child ends as soon as its parent does. After a crash the Transport starts another, a few times at
// most (transport.go).
//
// A model that is too new for our llama.cpp is run by an installed llama-server behind the same Transport (outside.go).
package bundled
