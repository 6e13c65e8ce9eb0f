package frame

import (
	"fmt"
	"slices"
	"time"
)

// Type is the kind of value that a column holds.
type Type string

// The column types.
const (
	Integer     Type = "integer"
	Decimal     Type = "decimal"
	Float       Type = "float"
	Boolean     Type = "boolean"
	Text        Type = "text"
	Date        Type = "date"
	Timestamp   Type = "timestamp"
	TimestampTZ Type = "timestamptz"
	Time        Type = "time"
	Interval    Type = "interval"
	Array       Type = "array"
	JSONValue   Type = "json"
	Bytes       Type = "bytes"
)

// Numeric reports whether t is integer, decimal or float.
func (t Type) Numeric() bool { return t == Integer || t == Decimal || t == Float }

// Temporal reports whether t is a date or a timestamp.
func (t Type) Temporal() bool { return t == Date || t == Timestamp || t == TimestampTZ }

// textual reports whether values of t are kept as strings.
func (t Type) textual() bool { return t == Text || t == Interval || t == Array || t == JSONValue }

func (t Type) known() bool {
	return t.Numeric() || t.Temporal() || t.textual() || t == Boolean || t == Time || t == Bytes
}

// Column names and types one column.
type Column struct {
	Name string `json:"name"`
	Type Type   `json:"type"`
}

// Frame is a table. It never changes, so goroutines may share it.
type Frame struct {
	columns   []Column
	vectors   []*vector
	rows      int
	truncated bool
	zone      *time.Location // nil for UTC
}

// New makes a frame from rows of the values that [Appender.Value] takes.
func New(columns []Column, rows [][]any) (*Frame, error) {
	b := NewBuilder(columns)
	for i, row := range rows {
		if err := b.appendRow(row); err != nil {
			return nil, fmt.Errorf("row %d: %w", i, err)
		}
	}
	return b.Frame(false)
}

// Columns lists the columns in order. Their names are unique.
func (f *Frame) Columns() []Column { return slices.Clone(f.columns) }

// Index is the position of the named column, or -1.
func (f *Frame) Index(name string) int {
	return slices.IndexFunc(f.columns, func(c Column) bool { return c.Name == name })
}

// NumRows counts the rows.
func (f *Frame) NumRows() int { return f.rows }

// Truncated reports whether a limit cut rows off the table.
func (f *Frame) Truncated() bool { return f.truncated }

// Bytes is the size of the values in memory.
func (f *Frame) Bytes() int64 {
	var total int64
	for _, v := range f.vectors {
		total += v.size()
	}
	return total
}
