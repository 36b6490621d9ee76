package inference

// Servers report an error in several shapes, and a router wraps the error of the provider behind it in its own.

import (
	"bytes"
	"cmp"
	"encoding/json"
)

// serverError is the union of the shapes in which servers report an error.
type serverError struct {
	Message string `json:"message"`
	Detail  string `json:"detail"`
	// Code is a string on most servers, and an HTTP status on OpenRouter.
	Code json.RawMessage `json:"code"`
	// Metadata is OpenRouter's. Raw is the provider's own answer, as an object or in a string.
	Metadata struct {
		Raw     json.RawMessage   `json:"raw"`
		Headers map[string]string `json:"headers"`
	} `json:"metadata"`
}

// errorIn reads what a body has under its "error" key.
func errorIn(body []byte) (reported serverError, found bool) {
	var outer struct {
		Error json.RawMessage `json:"error"`
	}
	// Gemini wraps the body in a one-element list.
	body = bytes.TrimSuffix(bytes.TrimPrefix(bytes.TrimSpace(body), []byte("[")), []byte("]"))
	if json.Unmarshal(body, &outer) != nil || isAbsent(outer.Error) {
		return serverError{}, false
	}
	if json.Unmarshal(outer.Error, &reported.Message) == nil {
		return reported, reported.Message != ""
	}
	_ = json.Unmarshal(outer.Error, &reported) // any other shape is shown raw
	reported.Message = cmp.Or(reported.Message, string(outer.Error))
	return reported, true
}

// explanation is a server's own account of a failure, followed by the cause that it wraps. It is not masked.
func explanation(body []byte) string {
	reported, _ := errorIn(body)
	raw := reported.Metadata.Raw
	if isAbsent(raw) {
		return outerExplanation(body)
	}
	var quoted string
	if json.Unmarshal(raw, &quoted) == nil {
		raw = []byte(quoted)
	}
	return reported.Message + ": " + outerExplanation(raw)
}

func outerExplanation(body []byte) string {
	if reported, found := errorIn(body); found {
		return reported.Message
	}
	var flat serverError
	_ = json.Unmarshal(body, &flat) // any other shape is shown raw
	return cmp.Or(flat.Message, flat.Detail, string(bytes.TrimSpace(body)), "no explanation")
}

func isAbsent(value json.RawMessage) bool { return len(value) == 0 || string(value) == "null" }
