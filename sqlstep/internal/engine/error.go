package engine

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"syscall"

	"quern/fault"
)

// Error is a classified failure with what else an engine knows of it. A plain *fault.Error will do as well:
// its message is then taken to quote stored values if its class is SQL_ERROR, and otherwise not to.
type Error struct {
	Fault *fault.Error
	// Private says the same without any stored value.
	Private string
	// Stale means that a table or column was missing or forbidden, so a cached catalog may be out of date.
	Stale bool
}

func (e *Error) Error() string { return e.Fault.Error() }

func (e *Error) Unwrap() error { return e.Fault }

// Reject is a refusal by the read-only guard.
func Reject(format string, args ...any) *fault.Error {
	return fault.New(fault.SQLRejected, "only one read-only query may run: "+format, args...)
}

// Position shows where in sql an error lies, given its character offset counted from 1. It is empty for no offset.
func Position(sql string, offset int) string {
	text := []rune(sql)
	if offset < 1 || offset > len(text)+1 {
		return ""
	}
	line := 1 + strings.Count(string(text[:offset-1]), "\n")
	if offset > len(text) {
		return fmt.Sprintf(" (at the end of line %d)", line)
	}
	excerpt, _, _ := strings.Cut(string(text[offset-1:min(len(text), offset+40)]), "\n")
	return fmt.Sprintf(" (line %d, at: %s)", line, excerpt)
}

// Unavailable explains why the server at address cannot be reached. It never quotes the password.
func Unavailable(address, password string, err error) *fault.Error {
	cause := err.Error()
	if known, ok := errors.AsType[*fault.Error](err); ok {
		cause = known.Message
	}
	_, lookupFailed := errors.AsType[*net.DNSError](err)
	switch {
	case lookupFailed:
		cause = "its host name was not found in DNS"
	case errors.Is(err, syscall.ECONNREFUSED):
		cause = "connection refused; is the server running, and on that port?"
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, os.ErrDeadlineExceeded):
		cause = "it did not answer in time; check the host, the port and any firewall"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, driver.ErrBadConn), errors.Is(err, syscall.ECONNRESET):
		cause = "the server closed the connection"
	case strings.Contains(cause, "tls:") || strings.Contains(cause, "x509:"):
		cause = "TLS failed: " + cause
	}
	// Hiding a very short or ordinary password would garble the message, and so give it away.
	if len(password) > 3 && password != "password" {
		cause = strings.ReplaceAll(cause, password, "xxxxx")
	}
	return fault.New(fault.SourceUnavailable, "cannot use the database at %s: %s", address, cause)
}

// NoRoles refuses a Query.Role that an engine cannot enforce. Ignoring it would show a member too much.
func NoRoles(engineName string) *fault.Error {
	return fault.New(fault.SourceUnavailable,
		"a database role works only on PostgreSQL; for %s, remove the role and add a source with a narrower account", engineName)
}
