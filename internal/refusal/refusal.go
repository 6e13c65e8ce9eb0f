// Package refusal is the kind of error that a caller can mend. Each door turns it into its own form, such as an HTTP status.
package refusal

import (
	"errors"
	"fmt"
	"time"
)

// Reason says why a request was refused.
type Reason int

// The reasons.
const (
	NotFound Reason = iota + 1
	Unauthenticated
	Forbidden
	Invalid
	Conflict
	Gone
	TooLarge
	TooMany
	// Stale means that a write would replace something other than what its writer last read.
	Stale
	// Unfinished means that a run gave no result in the time that the request could wait.
	Unfinished
	// Unavailable means that another server, which the request needs, does not answer.
	Unavailable
)

// Error has a message that is written for the caller.
type Error struct {
	Reason  Reason
	Message string
	// Field is the part of the request that is wrong, if it is one part.
	Field string
	// Limit is the service plan's field that refused the request, if one did.
	Limit string
	// ResetsAt is when a spent quota is whole again.
	ResetsAt time.Time
}

func (e *Error) Error() string { return e.Message }

// New formats a refusal.
func New(reason Reason, format string, args ...any) error {
	return &Error{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// OverLimit refuses what is too large for the service plan's field of that name.
func OverLimit(limit, format string, args ...any) error {
	return &Error{Reason: TooLarge, Limit: limit, Message: fmt.Sprintf(format, args...)}
}

// In finds the refusal in err's chain, or gives nil.
func In(err error) *Error {
	found, _ := errors.AsType[*Error](err)
	return found
}

// Is reports whether err is a refusal for that reason.
func Is(err error, reason Reason) bool {
	found := In(err)
	return found != nil && found.Reason == reason
}
