package ingest

import (
	"strings"
	"time"

	"quern/frame"
	"quern/internal/ingest/grid"
	"quern/internal/ingest/literal"
)

// appendCell adds the cell to out as the column's type, or as null if it is missing or does not fit.
func (c *column) appendCell(out *frame.Appender, cell grid.Cell, line int) {
	if c.Type == frame.Text && cell.Text != "" {
		out.Text(cell.Text)
		return
	}
	cell.Text = strings.TrimSpace(cell.Text)
	if cell.Text == "" || literal.IsMissing(cell.Text) {
		out.Null()
	} else if !c.appendValue(out, cell) {
		c.rejected.note(line, cell.Text)
		out.Null()
	}
}

func (c *column) appendValue(out *frame.Appender, cell grid.Cell) (ok bool) {
	switch {
	case c.Type.Numeric():
		n, ok := parseNumber(cell, marks[c.mark])
		return ok && c.appendNumber(out, n)
	case c.Type.Temporal():
		var moment time.Time
		if moment, ok = c.parseMoment(cell); ok {
			out.Time(moment.Truncate(time.Microsecond))
		}
	case c.Type == frame.Time:
		var clock time.Duration
		if clock, ok = literal.ParseClock(cell.Text); ok {
			out.Time(time.Unix(0, 0).UTC().Add(clock.Truncate(time.Microsecond)))
		}
	case c.Type == frame.Interval:
		length, _, ok := literal.ParseDuration(cell.Text)
		if ok {
			out.Interval(0, 0, length.Microseconds())
		}
		return ok
	case c.Type == frame.Boolean:
		var truth bool
		if truth, ok = literal.ParseYesNo(cell.Text); ok {
			out.Bool(truth)
		}
	default:
		out.Text(cell.Text)
		return true
	}
	return ok
}

func (c *column) appendNumber(out *frame.Appender, n literal.Number) (ok bool) {
	switch c.Type {
	case frame.Integer:
		var value int64
		if value, ok = n.Int(); ok {
			out.Int(value)
		}
	case frame.Decimal:
		whole, scale := n.Shape()
		if ok = !n.Infinite && scale <= c.scale && whole+c.scale <= maxDecimalDigits; ok {
			c.digits = n.AppendPlain(c.digits[:0])
			out.Bytes(c.digits)
		}
	default:
		out.Float(n.Float())
		return true
	}
	return ok
}

// parseMoment also reads the numbers that stand for dates, which only a chosen type can ask for:
// a spreadsheet's days, 20240325, and Unix seconds or milliseconds.
func (c *column) parseMoment(cell grid.Cell) (time.Time, bool) {
	if moment, ok := literal.ParseMoment(cell.Text, c.order); ok {
		if c.Type == frame.Date {
			return moment.Time.Add(moment.Offset), true // the day as it was written
		}
		return moment.Time, true
	}
	if compact, err := time.Parse("20060102", cell.Text); err == nil {
		return compact, true
	}
	n, ok := parseNumber(cell, marks[c.mark])
	switch value := n.Float(); {
	case !ok || value < 1 || value >= 1e14:
		return time.Time{}, false
	case value >= 1e11:
		return time.UnixMilli(int64(value)).UTC(), true
	case value >= 1e8:
		return time.UnixMilli(int64(value*1000 + 0.5)).UTC(), true
	default:
		return literal.FromSerial(value, false)
	}
}
