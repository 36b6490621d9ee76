package download

import (
	"errors"
	"fmt"
	"net/http"
)

// ErrAddress is the error for an address that is not an http or https URL.
var ErrAddress = errors.New("the address is not an http or https URL")

var errEndedEarly = errors.New("the download ended early")

// UnreachableError says that no connection could be made, or that the server went silent.
type UnreachableError struct {
	Host string
	Err  error
}

func (e *UnreachableError) Error() string { return fmt.Sprintf("cannot reach %s (%v)", e.Host, e.Err) }

func (e *UnreachableError) Unwrap() error { return e.Err }

// StatusError is an HTTP response with an unsuccessful status.
type StatusError struct {
	Host string
	Code int
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("%s answered with status %d", e.Host, e.Code)
}

// IsRefusal reports whether err is an HTTP status that a retry will not change: one below 500, other than 429.
func IsRefusal(err error) bool {
	status, ok := errors.AsType[*StatusError](err)
	return ok && status.Code < 500 && status.Code != http.StatusTooManyRequests
}
