// Package fault names the ways in which a step or a run can fail.
package fault

import (
	"errors"
	"fmt"
)

// Class says what kind of failure happened, and so who can mend it.
type Class string

// Failures that a better plan can avoid.
const (
	SQLError    Class = "SQL_ERROR"
	SQLRejected Class = "SQL_REJECTED"
	CodeError   Class = "CODE_ERROR"
	Timeout     Class = "TIMEOUT"
	MemoryLimit Class = "MEMORY_LIMIT"
	OutputLimit Class = "OUTPUT_LIMIT"
	RowLimit    Class = "ROW_LIMIT"
)

// Failures that end a run.
const (
	PlanFailure        Class = "PLAN_FAILURE"
	ModelError         Class = "MODEL_ERROR"
	SourceUnavailable  Class = "SOURCE_UNAVAILABLE"
	SandboxUnavailable Class = "SANDBOX_UNAVAILABLE"
	Interrupted        Class = "INTERRUPTED"
)

// Repairable reports whether the model should be shown the failure and asked for a better plan.
func (c Class) Repairable() bool {
	switch c {
	case SQLError, SQLRejected, CodeError, Timeout, MemoryLimit, OutputLimit, RowLimit:
		return true
	default:
		return false
	}
}

// Error is a classified failure. Its message is shown to analysts, so it never holds a secret.
type Error struct {
	Class   Class  `json:"class"`
	Message string `json:"message"`
}

// New formats a failure of the given class.
func New(class Class, format string, args ...any) *Error {
	return &Error{Class: class, Message: fmt.Sprintf(format, args...)}
}

// From finds the classified failure in err's chain, or else gives err the fallback class. It keeps nil as nil.
func From(err error, fallback Class) *Error {
	if err == nil {
		return nil
	}
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return &Error{Class: fallback, Message: err.Error()}
}

func (e *Error) Error() string { return string(e.Class) + ": " + e.Message }
