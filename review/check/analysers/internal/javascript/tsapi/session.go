// Package tsapi talks to the TypeScript compiler through `tsc --api`.
//
// The ordinary command line is not enough. It checks every file, says nothing about types once any file has a syntax
// error, reads whatever path an import names, and cannot be asked why a type lacks a member.
//
// The protocol is not stable, and its numeric constants here match the pinned version. The tests of package javascript
// run the real compiler, so they show whether a new pinned version is still compatible.
package tsapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"

	"github.com/sourcegraph/jsonrpc2"
)

// Arguments start the compiler as a server that asks before it reads a file or lists a folder.
// Without --runExternalCode, it loads no plug-in.
var Arguments = []string{"--api", "--async", "--callbacks=readFile,getAccessibleEntries,writeFile:error,removeFile:error"}

// Session is a connection to one compiler process. It is not safe for concurrent use.
//
// After the first failure every query returns a zero value, and [Session.Err] says why.
type Session struct {
	call func(method string, params, result any) error
	err  error
}

// Open starts a session, which lasts until the stream is closed.
// To the compiler, a path for which mayRead is false is missing.
func Open(ctx context.Context, stream io.ReadWriteCloser, mayRead func(path string) bool) *Session {
	answer := func(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
		return permit(request, mayRead)
	}
	conn := jsonrpc2.NewConn(ctx, jsonrpc2.NewBufferedStream(stream, jsonrpc2.VSCodeObjectCodec{}),
		jsonrpc2.AsyncHandler(jsonrpc2.HandlerWithError(answer)), jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	return &Session{call: func(method string, params, result any) error { return conn.Call(ctx, method, params, result) }}
}

// permit answers the compiler's request for a file or for a folder's entries.
func permit(request *jsonrpc2.Request, mayRead func(path string) bool) (json.RawMessage, error) {
	if request.Params == nil {
		return nil, errors.New("the request names no path")
	}
	var path string
	if err := json.Unmarshal(*request.Params, &path); err != nil {
		return nil, err
	}
	switch {
	case mayRead(path):
		return json.RawMessage(`{"kind": "useOS"}`), nil
	case request.Method == "readFile":
		return json.RawMessage(`{"kind": "missing"}`), nil
	default:
		return json.RawMessage(`{"kind": "value", "value": {"files": [], "directories": []}}`), nil
	}
}

// Err returns the first failure. No result is valid unless it is nil.
func (s *Session) Err() error { return s.err }

// params contains the arguments of every method. Each takes only a few.
type params struct {
	Snapshot     int      `json:"snapshot,omitempty"`
	Project      int      `json:"project,omitempty"`
	OpenProjects []string `json:"openProjects,omitempty"`
	File         string   `json:"file,omitempty"`
	Files        []string `json:"files,omitempty"`
	Location     string   `json:"location,omitempty"`
	Locations    []string `json:"locations,omitempty"`
	Type         int      `json:"type,omitempty"`
	ObjectID     int      `json:"objectId,omitempty"`
	Name         string   `json:"name,omitempty"`
}

func ask[Answer any](s *Session, method string, with params) (answer Answer) {
	if s.err != nil {
		return answer
	}
	if err := s.call(method, with, &answer); err != nil {
		s.err = fmt.Errorf("the compiler failed in %s: %w", method, err)
	}
	return answer
}
