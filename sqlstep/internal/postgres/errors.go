package postgres

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/lib/pq"

	"quern/fault"
	"quern/sqlstep/internal/engine"
)

const (
	queryCanceled       = "57014"
	readOnlyTransaction = "25006"
	undefinedTable      = "42P01"
	undefinedColumn     = "42703"
	forbidden           = "42501"
)

// planningError arose before any row was read, so it can quote only the query and the schema.
type planningError struct {
	error
	sql string
}

func (e planningError) Unwrap() error { return e.error }

func (e *Engine) classify(q engine.Query, err error) error {
	if _, known := errors.AsType[*fault.Error](err); known || err == nil {
		return err
	}
	refusal, ok := errors.AsType[*pq.Error](err)
	switch {
	case !ok:
		return e.unavailable(err)
	case refusal.Code == queryCanceled && !strings.Contains(refusal.Message, "user request"):
		return engine.TimedOut(q)
	}
	class := fault.SQLError
	if refusal.Code == readOnlyTransaction {
		class = fault.SQLRejected
	}
	planning, early := errors.AsType[planningError](err)
	message := describe(refusal, planning.sql)
	private := message
	if !early {
		private = fmt.Sprintf("the query failed as it ran: %s (SQLSTATE %s); the details are withheld because they may quote stored values",
			strings.ReplaceAll(refusal.Code.Name(), "_", " "), refusal.Code)
	}
	return &engine.Error{
		Fault:   fault.New(class, "%s", message),
		Private: private,
		Stale:   refusal.Code == undefinedTable || refusal.Code == undefinedColumn || refusal.Code == forbidden,
	}
}

func describe(refusal *pq.Error, sql string) string {
	offset, _ := strconv.Atoi(refusal.Position)
	message := fmt.Sprintf("%.1000s%s", refusal.Message, engine.Position(sql, offset))
	if refusal.Detail != "" {
		message += fmt.Sprintf("\nDetail: %.500s", refusal.Detail)
	}
	if refusal.Hint != "" {
		message += fmt.Sprintf("\nHint: %.500s", refusal.Hint)
	}
	return message
}
