// Package inference asks language models for replies, through any server that speaks the OpenAI protocol. A request
// ends in a Reply, which says whether it is complete, or in an *Error, whose Fault says what went wrong. The package
// knows nothing of reviews.
//
// A Client talks to one model on one server:
//
//   - Discover asks the server for its model, its context window and its slots, and tunes the client to them.
//   - Complete asks for one reply, which a schema from SchemaOf can constrain to a Go type.
//   - Stream does the same for a conversation, and shows the reply as it grows.
//   - Embed turns texts into vectors.
//   - Survey reports which routes the server offers.
//
// A table says how the hosted services differ (services.go), and thinking.go what reasoning models need. Each request
// passes the same stages. Servers differ in the parameters that they take, so the client keeps a dialect (the set of
// parameters to send), and narrows it whenever a parameter is refused (dialect.go). An exchange makes the round trip
// and keeps the bodies (exchange.go). An exchange that brought no reply is classified as a Fault (classify.go), and
// repeated if the fault is transient (retry.go). A rate limit pauses all requests together (throttle.go).
//
// The packages below this one are the other end of the protocol, for those who have no server. Package llama binds
// llama.cpp, engine schedules requests on it, grammar constrains its replies to a schema, and server offers it over
// HTTP. Package models fetches and stores the weights, and bundled runs that server in a child process, behind a
// transport that a Client takes in place of the network.
package inference
