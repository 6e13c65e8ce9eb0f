package frame

import (
	"encoding/json"
	"fmt"
	"strconv"
)

// Page is some rows of a frame, as [Frame.Value] gives them. RowCount counts the whole frame.
type Page struct {
	Columns   []Column `json:"columns"`
	Rows      [][]any  `json:"rows"`
	RowCount  int      `json:"row_count"`
	Truncated bool     `json:"truncated"`
	TimeZone  string   `json:"time_zone,omitempty"` // where to show timestamptz cells, which are in UTC; empty for UTC
}

// PageOptions picks rows. The zero value is every row in the frame's order.
type PageOptions struct {
	Offset, Limit int
	SortBy        string // a column's name; ties keep their order, and nulls come last either way
	Descending    bool
}

// Page sorts the whole frame if asked to, and then takes Limit rows from Offset.
func (f *Frame) Page(options PageOptions) (Page, error) {
	if options.Offset < 0 || options.Limit < 0 {
		return Page{}, fmt.Errorf("offset %d and limit %d must not be negative", options.Offset, options.Limit)
	}
	start := min(options.Offset, f.rows)
	count := f.rows - start
	if options.Limit > 0 {
		count = min(count, options.Limit)
	}
	if options.SortBy == "" {
		return f.page(count, func(i int) int { return start + i }), nil
	}
	column := f.Index(options.SortBy)
	if column < 0 {
		return Page{}, fmt.Errorf("cannot sort by %q: the table has no such column", options.SortBy)
	}
	order := f.vectors[column].firstRows(start+count, options.Descending)
	return f.page(count, func(i int) int { return order[start+i] }), nil
}

// Head is the first n rows.
func (f *Frame) Head(n int) Page {
	return f.page(max(min(n, f.rows), 0), func(i int) int { return i })
}

func (f *Frame) page(count int, rowAt func(int) int) Page {
	width := len(f.columns)
	cells := make([]any, count*width)
	rows := make([][]any, count)
	for i := range rows {
		rows[i] = cells[i*width : (i+1)*width : (i+1)*width]
		for column := range width {
			rows[i][column] = f.Value(rowAt(i), column)
		}
	}
	return Page{Columns: f.Columns(), Rows: rows, RowCount: f.rows, Truncated: f.truncated, TimeZone: f.zoneName()}
}

// UnmarshalJSON gives each cell the Go type that [Frame.Value] gave it, so that no digit is lost.
func (p *Page) UnmarshalJSON(data []byte) error {
	type plain Page
	decoded := struct {
		*plain
		Rows [][]json.RawMessage `json:"rows"`
	}{plain: (*plain)(p)}
	if err := json.Unmarshal(data, &decoded); err != nil {
		return err
	}
	p.Rows = make([][]any, len(decoded.Rows))
	for i, row := range decoded.Rows {
		if len(row) != len(p.Columns) {
			return fmt.Errorf("row %d has %d values for %d columns", i, len(row), len(p.Columns))
		}
		p.Rows[i] = make([]any, len(row))
		for j, raw := range row {
			value, err := decodeCell(p.Columns[j].Type, raw)
			if err != nil {
				return fmt.Errorf("row %d, column %q: %w", i, p.Columns[j].Name, err)
			}
			p.Rows[i][j] = value
		}
	}
	return nil
}

func decodeCell(kind Type, raw json.RawMessage) (value any, err error) {
	isNumber := raw[0] == '-' || raw[0]-'0' <= 9
	switch {
	case string(raw) == "null":
		return nil, nil
	case kind == Array || kind == JSONValue:
		return raw, nil
	case isNumber && kind == Integer:
		return strconv.ParseInt(string(raw), 10, 64)
	case isNumber && kind != Float:
		return json.Number(raw), nil
	default:
		err = json.Unmarshal(raw, &value)
		return value, err
	}
}
