package ingest

import (
	"slices"

	"quern/frame"
	"quern/internal/ingest/grid"
)

// Correction overrules what Read would guess about one table. Zero fields leave the guess.
type Correction struct {
	// HeaderRow is the line or sheet row with the column names, from 1; 0 says that there is none.
	HeaderRow *int `json:"header_row,omitempty"`
	// Types are by column name. A value that the type cannot hold becomes null, with a warning.
	Types map[string]frame.Type `json:"types,omitempty"`
	// DateOrder is "day_first" or "month_first". It settles the columns that could be either.
	DateOrder string `json:"date_order,omitempty"`
	// DecimalMark is "." or ",". It is the mark of the whole table.
	DecimalMark string `json:"decimal_mark,omitempty"`
	// KeepAllRows keeps what looks like a row of units, a repeated header, a subtotal, a total or a footnote.
	KeepAllRows bool `json:"keep_all_rows,omitempty"`
	// Encoding and Separator apply to text files.
	Encoding  string `json:"encoding,omitempty"`
	Separator string `json:"separator,omitempty"`
}

var choosableTypes = []frame.Type{
	frame.Text, frame.Integer, frame.Decimal, frame.Float, frame.Boolean, frame.Date, frame.Timestamp, frame.TimestampTZ, frame.Time,
	frame.Interval,
}

func (c Correction) applyToText(options *grid.Options) error {
	if len(c.Separator) > 1 || c.Separator == `"` || c.Separator == "\n" || c.Separator == "\r" {
		return grid.Unreadable("the separator must be one ASCII character, and not a quote or a line end")
	}
	options.Encoding = c.Encoding
	if c.Separator != "" {
		options.Separator = c.Separator[0]
	}
	return nil
}

func (c Correction) check(table string, columns []string) error {
	for column, chosen := range c.Types {
		if !slices.Contains(columns, column) {
			return grid.Unreadable("table %s has no column %q", table, column)
		}
		if !slices.Contains(choosableTypes, chosen) {
			return grid.Unreadable("column %q cannot be given the type %q; choose one of %v", column, chosen, choosableTypes)
		}
	}
	if _, ok := dateOrders[c.DateOrder]; !ok && c.DateOrder != "" {
		return grid.Unreadable("the date order must be day_first or month_first, not %q", c.DateOrder)
	}
	if _, ok := decimalMarks[c.DecimalMark]; !ok && c.DecimalMark != "" {
		return grid.Unreadable("the decimal mark must be a point or a comma, not %q", c.DecimalMark)
	}
	return nil
}
