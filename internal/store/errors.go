package store

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/lib/pq"
)

// Reason says why a request was refused.
type Reason int

// The reasons, each of which has an HTTP status.
const (
	NotFound Reason = iota + 1
	Unauthenticated
	Forbidden
	Invalid
	Conflict
	Gone
	TooLarge
	TooMany
)

// Refusal is an error that the caller can mend. Its message is written for them.
type Refusal struct {
	Reason  Reason
	Message string
	// ResetsAt is when a spent quota is whole again.
	ResetsAt time.Time
}

func (r *Refusal) Error() string { return r.Message }

// Refuse formats a Refusal.
func Refuse(reason Reason, format string, args ...any) error {
	return &Refusal{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Refused reports whether err is a Refusal for that reason.
func Refused(err error, reason Reason) bool {
	refusal, ok := errors.AsType[*Refusal](err)
	return ok && refusal.Reason == reason
}

// PostgreSQL's error codes.
const (
	malformedValue      = "22P02"
	malformedText       = "22021"
	foreignKeyViolation = "23503"
	uniqueViolation     = "23505"
)

func hasCode(err error, code string) bool {
	failure, ok := errors.AsType[*pq.Error](err)
	return ok && string(failure.Code) == code
}

// UnstorableText reports whether PostgreSQL refused text for holding a NUL or bytes that are not UTF-8.
func UnstorableText(err error) bool { return hasCode(err, malformedText) }

func notFound(what string) error { return Refuse(NotFound, "There is no %s.", what) }

// orNotFound counts an id that is not a UUID as one that names nothing.
func orNotFound(err error, what string) error {
	if errors.Is(err, sql.ErrNoRows) || hasCode(err, malformedValue) {
		return notFound(what)
	}
	return err
}

func named(kind, name string) string { return fmt.Sprintf("%s %q", kind, name) }

// storable makes text fit a text column, for labels and logs whose exact bytes do not matter.
func storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}
