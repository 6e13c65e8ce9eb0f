package engine

import (
	"database/sql/driver"
	"errors"
	"io"
	"strconv"
	"strings"

	"quern/fault"
	"quern/frame"
)

// Decoder appends a driver's value, which is never nil, to a column.
type Decoder func(column *frame.Appender, value any)

// Field is a result column and the way to read it.
type Field struct {
	frame.Column
	Decode Decoder
}

// Collect builds a frame from the rows that next gives until io.EOF. It reads one row past q.MaxRows to learn
// whether the result is cut, and leaves the rest unread. If q has a spool, the frame may be only the last batch.
func Collect(q Query, fields []Field, next func(row []driver.Value) error) (*frame.Frame, error) {
	columns := make([]frame.Column, len(fields))
	for i, field := range fields {
		columns[i] = field.Column
	}
	builder := newBatcher(q, columns)
	row := make([]driver.Value, len(fields))
	for count := 0; ; count++ {
		err := next(row)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if err != nil || count == q.MaxRows {
			return finish(builder.Builder, err == nil)
		}
		for i, value := range row {
			if value == nil {
				builder.Column(i).Null()
			} else {
				fields[i].Decode(builder.Column(i), value)
			}
		}
		fits, err := builder.EndRow()
		if err != nil {
			return nil, err
		}
		if !fits {
			return nil, TooLarge(q)
		}
	}
}

func finish(builder *frame.Builder, truncated bool) (*frame.Frame, error) {
	result, err := builder.Frame(truncated)
	if err != nil {
		return nil, fault.New(fault.SQLError, "the result cannot be read: %v; cast that column to text", err)
	}
	return result, nil
}

// ClockMicroseconds reads a signed length of time such as -838:59:59.5.
func ClockMicroseconds(clock string) int64 {
	whole, fraction, _ := strings.Cut(strings.TrimLeft(clock, "+-"), ".")
	var seconds int64
	for part := range strings.SplitSeq(whole, ":") {
		n, _ := strconv.ParseInt(part, 10, 64)
		seconds = seconds*60 + n
	}
	micros, _ := strconv.ParseInt((fraction + "000000")[:6], 10, 64)
	if strings.HasPrefix(clock, "-") {
		return -seconds*1e6 - micros
	}
	return seconds*1e6 + micros
}
