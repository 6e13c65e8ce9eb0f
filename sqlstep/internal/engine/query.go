package engine

import (
	"time"

	"quern/fault"
)

// Query is one read-only statement and its limits. It has no methods, as sqlstep's alias would publish them.
type Query struct {
	SQL string
	// Params holds the value of each :name in SQL: nil, a bool, a string, an integer, a float64, a json.Number, a Date
	// or a time.Time. They are bound, never pasted. A string is read like a quoted literal, so it can stand for a date.
	Params map[string]any
	// Role is the PostgreSQL role whose grants and row security apply. Empty means the source's own account.
	Role string
	// TimeZone is the IANA name of the zone in which days begin and times are read, such as Europe/Berlin. Empty means
	// the source's own: on PostgreSQL the account's, and elsewhere UTC. The result's Zone is the one that applied.
	TimeZone string
	// MaxRows cuts the result and marks it as truncated. Zero means 1,000,000.
	MaxRows int
	// MaxBytes fails a larger result with MEMORY_LIMIT. Zero means 512 MiB.
	MaxBytes int64
	// Timeout is enforced by the server and fails the query with TIMEOUT. Zero means 30 seconds.
	Timeout time.Duration

	spill *spill
}

// WithDefaults fills in the limits that q leaves open.
func WithDefaults(q Query) Query {
	if q.MaxRows <= 0 {
		q.MaxRows = 1_000_000
	}
	if q.MaxBytes <= 0 {
		q.MaxBytes = 512 << 20
	}
	if q.Timeout <= 0 {
		q.Timeout = 30 * time.Second
	}
	return q
}

// TimedOut is the failure of a query that outran q.Timeout.
func TimedOut(q Query) error {
	return fault.New(fault.Timeout, "the query ran for longer than the limit of %s; filter or aggregate earlier", q.Timeout)
}

// TooLarge is the failure of a result that outgrew q.MaxBytes.
func TooLarge(q Query) error {
	return fault.New(fault.MemoryLimit,
		"the query's result is larger than the limit of %.4g MB; aggregate, or select fewer rows or columns", float64(q.MaxBytes)/(1<<20))
}
