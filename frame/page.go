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
	rows, err := window(f.rows, options.Offset, options.Limit)
	if err != nil {
		return Page{}, err
	}
	if options.SortBy == "" {
		return f.page(rows.len(), func(i int) int { return rows.start + i }), nil
	}
	column := f.Index(options.SortBy)
	if column < 0 {
		return Page{}, noSuchColumn(options.SortBy)
	}
	order := f.vectors[column].firstRows(rows.end, options.Descending)
	return f.page(rows.len(), func(i int) int { return int(order[rows.start+i]) }), nil
}

func window(rows, offset, limit int) (span, error) {
	if offset < 0 || limit < 0 {
		return span{}, fmt.Errorf("offset %d and limit %d must not be negative", offset, limit)
	}
	start := min(offset, rows)
	if limit == 0 {
		return span{start, rows}, nil
	}
	return span{start, start + min(limit, rows-start)}, nil
}

func noSuchColumn(name string) error {
	return fmt.Errorf("cannot sort by %q: the table has no such column", name)
}

// Head is the first n rows.
func (f *Frame) Head(n int) Page {
	return f.page(max(min(n, f.rows), 0), func(i int) int { return i })
}

// HeadWithin is the first n rows, or as many of them as take at most maxBytes in JSON. That may be none.
func (f *Frame) HeadWithin(n int, maxBytes int64) Page {
	rows, _ := f.rowsWithin(min(n, f.rows), maxBytes)
	return f.Head(rows)
}

// rowsWithin counts those of the first n rows that fit in room as JSON, and their bytes.
func (f *Frame) rowsWithin(n int, room int64) (rows int, size int64) {
	var encoded []byte
	for ; rows < n; rows++ {
		encoded = append(f.appendJSON(encoded[:0], rows), ',')
		if size+int64(len(encoded)) > room {
			break
		}
		size += int64(len(encoded))
	}
	return rows, size
}

// Within is the page with as many of its rows as take at most maxBytes in JSON. That may be none.
func (p Page) Within(maxBytes int64) Page {
	for i, row := range p.Rows {
		encoded, _ := json.Marshal(row) // cells always marshal
		if maxBytes -= int64(len(encoded) + len(",")); maxBytes < 0 {
			p.Rows = p.Rows[:i:i]
			break
		}
	}
	return p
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
