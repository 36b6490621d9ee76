// Package modeltest is a scripted OpenAI-compatible server, for the faults
// that a real one will not produce on demand.
package modeltest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Pass is a reply with nothing to report.
const Pass = `{"findings":[],"verdict":"pass"}`

// Call is one chat request.
type Call struct {
	// Number counts from 0.
	Number  int
	Fields  map[string]json.RawMessage
	Request *http.Request
	// Prompt is the text of all messages, and Schema the name of the reply's schema.
	Prompt, Schema string
	// Path and Category are as the prompt names them. A request for several categories has none.
	Path, Category string
}

// Script answers a call.
type Script func(w http.ResponseWriter, call Call)

// Server records its calls.
type Server struct {
	*httptest.Server
	// Routes can take further handlers, such as /props.
	Routes *http.ServeMux

	mu     sync.Mutex
	script Script
	calls  []Call
}

var (
	pathLine     = regexp.MustCompile(`(?m)^File: (.*) \(`)
	categoryLine = regexp.MustCompile(`(?m)^Category: (.*)$`)
	markedLine   = regexp.MustCompile(`(?m)^([0-9]+) \+ .*\b(BUG|NIT)\b:? ?(.*)$`)
)

// Start serves one model, "scripted", on loopback.
func Start(script Script) *Server {
	server := &Server{Routes: http.NewServeMux(), script: script}
	server.Routes.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"data":[{"id":"scripted"}]}`)
	})
	server.Routes.HandleFunc("POST /v1/chat/completions", server.chat)
	server.Server = httptest.NewServer(server.Routes)
	return server
}

func (s *Server) chat(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	var parsed struct {
		Messages []struct{ Content string }
		Format   struct {
			Schema struct{ Name string } `json:"json_schema"`
		} `json:"response_format"`
	}
	call := Call{Request: request}
	if json.Unmarshal(body, &parsed) != nil || json.Unmarshal(body, &call.Fields) != nil {
		http.Error(w, "not JSON", http.StatusBadRequest)
		return
	}
	for _, message := range parsed.Messages {
		call.Prompt += message.Content + "\n"
	}
	call.Schema, call.Path, call.Category = parsed.Format.Schema.Name, firstGroup(pathLine, call.Prompt), firstGroup(categoryLine, call.Prompt)
	s.mu.Lock()
	call.Number, s.calls = len(s.calls), append(s.calls, call)
	s.calls[call.Number].Number = call.Number
	script := s.script
	s.mu.Unlock()
	script(w, call)
}

func firstGroup(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// Calls returns the calls so far.
func (s *Server) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// Reset forgets the calls and changes the script.
func (s *Server) Reset(script Script) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls, s.script = nil, script
}

// Say replies with content and a normal finish_reason of "stop".
func Say(content string) Script { return Finish(content, "stop") }

// Finish replies with any finish_reason.
func Finish(content, reason string) Script {
	return func(w http.ResponseWriter, call Call) { Counting(content, reason, len(call.Prompt)/3)(w, call) }
}

// Counting replies with a chosen count of prompt tokens.
func Counting(content, reason string, promptTokens int) Script {
	quoted, _ := json.Marshal(content)
	return Raw(http.StatusOK, fmt.Sprintf(`{"choices":[{"message":{"role":"assistant","content":%s},"finish_reason":%q}],`+
		`"usage":{"prompt_tokens":%d,"completion_tokens":%d}}`, quoted, reason, promptTokens, len(content)/3))
}

// Raw answers with any status and body.
func Raw(status int, body string) Script {
	return func(w http.ResponseWriter, _ Call) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

// Hang answers only when the client has gone.
func Hang(_ http.ResponseWriter, call Call) { <-call.Request.Context().Done() }

// InTurn uses one script for each call, and the last for all further ones.
func InTurn(scripts ...Script) Script {
	return func(w http.ResponseWriter, call Call) { scripts[min(call.Number, len(scripts)-1)](w, call) }
}

// Finding is one finding of a reply.
func Finding(line int, severity string, confidence int, message string) string {
	quoted, _ := json.Marshal(message)
	return fmt.Sprintf(`{"line":%d,"message":%s,"severity":%q,"confidence":%d}`, line, quoted, severity, confidence)
}

// Verdict is a reply with findings.
func Verdict(verdict string, findings ...string) string {
	return fmt.Sprintf(`{"findings":[%s],"verdict":%q}`, strings.Join(findings, ","), verdict)
}

// WholeChange names the schema of the cross-file check.
const WholeChange = "whole_change"

// Marks is a script that reports marked added lines as Code findings: "BUG: text" is a blocking finding, "NIT: text" is
// a minor one, and " FIX: code" after either is its replacement. A finding therefore proves that the model was shown
// that line with that number.
func Marks(w http.ResponseWriter, call Call) {
	switch call.Schema {
	case "summary":
		Say(`{"summary":["All is well."]}`)(w, call)
		return
	case WholeChange:
		Say(`{"walkthrough":["All is well."],"findings":[],"verdict":"pass"}`)(w, call)
		return
	case "verify":
		Say(`{"reason":"It is as reported.","confirmed":true}`)(w, call)
		return
	}
	if call.Category != "Code" && !strings.Contains(call.Prompt, "\n- code: ") {
		Say(Pass)(w, call)
		return
	}
	severities := map[string]string{"BUG": "major", "NIT": "minor"}
	var findings []string
	for _, match := range markedLine.FindAllStringSubmatch(call.Prompt, -1) {
		var line int
		_, _ = fmt.Sscan(match[1], &line) // the pattern admits only digits
		text, fix, _ := strings.Cut(match[3], " FIX: ")
		finding := Finding(line, severities[match[2]], 95, "Marked. "+text)
		if fix != "" {
			finding = With(finding, fmt.Sprintf(`"replacement":%q`, fix))
		}
		findings = append(findings, finding)
	}
	Say(Verdict("pass", findings...))(w, call)
}

// With adds fields to a finding.
func With(finding, fields string) string {
	return strings.TrimSuffix(finding, "}") + "," + fields + "}"
}
