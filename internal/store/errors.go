package store

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/lib/pq"

	"quern/internal/refusal"
)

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

// failed names the operation in an error of the database. It keeps nil as nil, and a refusal as it was written.
func failed(operation string, err error) error {
	switch {
	case err == nil, refusal.In(err) != nil, errors.Is(err, ErrNotHeld):
		return err
	case hasCode(err, malformedText):
		return refusal.New(refusal.Invalid, "A name or key holds a NUL, or is not UTF-8.")
	}
	return fmt.Errorf("%s: %w", operation, err)
}

func notFound(what string) error { return refusal.New(refusal.NotFound, "There is no %s.", what) }

// orNotFound is failed for the reading of one row. An id that is not a UUID names nothing.
func orNotFound(err error, what string) error {
	if errors.Is(err, sql.ErrNoRows) || hasCode(err, malformedValue) {
		return notFound(what)
	}
	return failed("look up "+what, err)
}

func named(kind, name string) string { return fmt.Sprintf("%s %q", kind, name) }

// storable makes text fit a text column, for labels and logs whose exact bytes do not matter.
func storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}
