package mcp

// This file answers the lines that are no JSON-RPC message. The SDK ends the session at the first of them.

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxLineBytes is far more than any call of these tools needs.
const maxLineBytes = 1 << 20

// NewTransport reads one message from each line of in, and writes to out. It closes neither.
func NewTransport(in io.Reader, out io.Writer) sdk.Transport {
	shared := &sharedWriter{w: out}
	messages := &messageReader{lines: bufio.NewReaderSize(in, maxLineBytes), out: shared}
	return &sdk.IOTransport{Reader: io.NopCloser(messages), Writer: shared}
}

// sharedWriter keeps our error responses from landing inside one of the SDK's messages.
type sharedWriter struct {
	mu sync.Mutex
	w  io.Writer
}

func (s *sharedWriter) Write(message []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.w.Write(message)
}

func (*sharedWriter) Close() error { return nil }

// messageReader passes on the valid lines, and answers the others itself.
type messageReader struct {
	lines   *bufio.Reader
	out     io.Writer
	pending bytes.Buffer
}

func (r *messageReader) Read(into []byte) (int, error) {
	for r.pending.Len() == 0 {
		if err := r.readLine(); err != nil {
			return 0, err
		}
	}
	return r.pending.Read(into)
}

func (r *messageReader) readLine() error {
	line, err := r.lines.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		for errors.Is(err, bufio.ErrBufferFull) {
			_, err = r.lines.ReadSlice('\n')
		}
		return r.refuse(nil, jsonrpc.CodeParseError, fmt.Sprintf("Parse error: the line is over %d bytes", maxLineBytes))
	}
	line = bytes.TrimSpace(line)
	switch {
	case len(line) == 0:
		return err
	case !json.Valid(line):
		return r.refuse(nil, jsonrpc.CodeParseError, "Parse error: the line is not valid JSON")
	case line[0] == '[':
		return r.refuse(nil, jsonrpc.CodeInvalidRequest, "Invalid request: batches are not supported")
	}
	if _, err := jsonrpc.DecodeMessage(line); err != nil {
		return r.refuse(idOf(line), jsonrpc.CodeInvalidRequest, "Invalid request: this is not a JSON-RPC 2.0 message")
	}
	r.pending.Write(line)
	return r.pending.WriteByte('\n')
}

// idOf gives nil unless the message has an ID of a valid type.
func idOf(message []byte) any {
	var fields struct{ ID any }
	_ = json.Unmarshal(message, &fields) // what is no object has no ID
	id, _ := jsonrpc.MakeID(fields.ID)
	return id.Raw()
}

// refuse does not use the SDK's encoder, which leaves out an ID that JSON-RPC requires to be null.
func (r *messageReader) refuse(id any, code int64, message string) error {
	response := map[string]any{"jsonrpc": "2.0", "id": id, "error": jsonrpc.Error{Code: code, Message: message}}
	return json.NewEncoder(r.out).Encode(response)
}
