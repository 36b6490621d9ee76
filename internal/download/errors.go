package download

import (
	"errors"
	"fmt"
	"net/http"
)

// ErrAddress is the error for an address that cannot be asked.
var ErrAddress = errors.New("the address is not an http or https URL")

var errEndedEarly = errors.New("the download ended early")

// UnreachableError says that no connection could be made, or that the server went silent.
type UnreachableError struct {
	Host string
	Err  error
}

func (e *UnreachableError) Error() string { return fmt.Sprintf("cannot reach %s (%v)", e.Host, e.Err) }

func (e *UnreachableError) Unwrap() error { return e.Err }

// StatusError is an answer other than the document.
type StatusError struct {
	Host string
	Code int
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("%s answered with status %d", e.Host, e.Code)
}

// IsRefusal reports whether the error is an answer that asking again will not change.
func IsRefusal(err error) bool {
	status, ok := errors.AsType[*StatusError](err)
	return ok && status.Code < 500 && status.Code != http.StatusTooManyRequests
}
