package forge

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/secrets"
)

// ErrAccessUnknown reports a token that may not find out whether a user has write access.
var ErrAccessUnknown = errors.New("the token may not look up who has write access")

// StatusError is an error response from the forge.
type StatusError struct {
	Code    int
	Message string
}

func (e *StatusError) Error() string {
	if e.Message == "" {
		return fmt.Sprintf("status %d: %s", e.Code, http.StatusText(e.Code))
	}
	return fmt.Sprintf("status %d: %s", e.Code, e.Message)
}

// Refusal returns the StatusError for an error response. A pipeline's log will show it, so the token is masked.
func (a Address) Refusal(code int, message string) error {
	if a.Token != "" {
		message = strings.ReplaceAll(message, a.Token, secrets.Mask)
	}
	return &StatusError{Code: code, Message: message}
}

// UnreadError says which of a pull request's comments could not be listed. If neither flag is set, only the text of its
// reviews is missing.
type UnreadError struct {
	// General is set if comments that are not on a line, such as our summary, are missing. OnLines is set if comments
	// on lines are missing.
	General, OnLines bool
	Err              error
}

func (e *UnreadError) Error() string { return e.Err.Error() }
func (e *UnreadError) Unwrap() error { return e.Err }

// unreadAfter says which comments are missing, given the error from Threads, which may be nil.
func unreadAfter(err error) UnreadError {
	if unread, ok := errors.AsType[*UnreadError](err); ok {
		return *unread
	}
	return UnreadError{General: err != nil, OnLines: err != nil}
}

// HasStatus reports whether err, or any error that it joins, is a StatusError with one of these codes.
func HasStatus(err error, codes ...int) bool {
	return slices.ContainsFunc(Failures(err), func(failure error) bool {
		answer, ok := errors.AsType[*StatusError](failure)
		return ok && slices.Contains(codes, answer.Code)
	})
}

// Forbidden reports whether the forge has refused the token. A 404 does not count: it more often means
// a deleted comment or a wrong address.
func Forbidden(err error) bool {
	return HasStatus(err, http.StatusUnauthorized, http.StatusForbidden)
}

// Failures flattens an error made by [errors.Join] into a list.
func Failures(err error) []error {
	joined, ok := err.(interface{ Unwrap() []error })
	switch {
	case err == nil:
		return nil
	case !ok:
		return []error{err}
	}
	var all []error
	for _, part := range joined.Unwrap() {
		all = append(all, Failures(part)...)
	}
	return all
}

// isTransient reports whether a retry might clear any of the errors in err: a 5xx response, or an error with no response.
func isTransient(err error) bool {
	return slices.ContainsFunc(Failures(err), func(failure error) bool {
		answer, ok := errors.AsType[*StatusError](failure)
		return !ok || answer.Code >= http.StatusInternalServerError
	})
}

// failed prefixes each error in err with the name of the operation.
func failed(operation string, err error) error {
	var named []error
	for _, failure := range Failures(err) {
		named = append(named, fmt.Errorf("%s: %w", operation, failure))
	}
	return errors.Join(named...)
}

// Each makes one call for each item, and goes on after a failure.
// It stops once the token is refused, since the other calls would be refused too.
func Each[Item any](items []Item, call func(Item) error) error {
	var failures []error
	for _, item := range items {
		err := call(item)
		failures = append(failures, err)
		if Forbidden(err) || errors.Is(err, errors.ErrUnsupported) {
			break
		}
	}
	return errors.Join(failures...)
}
