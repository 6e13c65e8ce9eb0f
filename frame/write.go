package frame

import (
	"encoding/json"
	"fmt"
	"io"
)

// Format is an encoding of a whole frame. Its value is also the usual file extension.
type Format string

// The formats. Arrow and Parquet read back as the same frame.
const (
	JSON    Format = "json"
	CSV     Format = "csv"
	Arrow   Format = "arrow"
	Parquet Format = "parquet"
	XLSX    Format = "xlsx"
)

// ContentType is the format's media type, and empty for an unknown format.
func (f Format) ContentType() string {
	switch f {
	case JSON:
		return "application/json"
	case CSV:
		return "text/csv; charset=utf-8"
	case Arrow:
		return "application/vnd.apache.arrow.stream"
	case Parquet:
		return "application/vnd.apache.parquet"
	case XLSX:
		return "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
	default:
		return ""
	}
}

// WriteOptions says how to encode a frame.
type WriteOptions struct {
	Format Format // JSON by default
	Raw    bool   // CSV only: no apostrophe before text that a spreadsheet would run as a formula
	// TempDir is where XLSX collects a large sheet. Empty means the system's temporary folder.
	TempDir string
}

// Write encodes every row. An unknown format and [ErrTooLargeForExcel] are reported before anything is written.
func (f *Frame) Write(w io.Writer, options WriteOptions) error { return f.stream().write(w, options) }

// WriteLocal is [Frame.Write] with timestamptz cells in the frame's zone, where Write has them in UTC.
// JSON and CSV give the local time with its offset, XLSX the local time, and Arrow and Parquet a type of that zone.
func (f *Frame) WriteLocal(w io.Writer, options WriteOptions) error {
	return f.stream().local().write(w, options)
}

// stream is what an encoder is given: rows that come in batches.
type stream struct {
	head   *Frame // has the columns, zone and decimal types of the whole
	total  int    // rows in the table
	atMost int    // rows in the batches
	groups groupLimits
	each   func(yield func(batch *Frame) error) error
}

func (f *Frame) stream() stream {
	return stream{head: f, total: f.rows, atMost: f.rows, groups: pagedGroups, each: func(yield func(*Frame) error) error { return yield(f) }}
}

func (s stream) local() stream {
	local := s
	local.head = s.head.local()
	local.each = func(yield func(*Frame) error) error {
		return s.each(func(batch *Frame) error { return yield(batch.local()) })
	}
	return local
}

func (s stream) write(w io.Writer, options WriteOptions) error {
	switch options.Format {
	case JSON, "":
		return s.writeJSON(w)
	case CSV:
		return s.writeCSV(w, options.Raw)
	case Arrow:
		return s.writeArrow(w)
	case Parquet:
		return s.writeParquet(w)
	case XLSX:
		return s.writeXLSX(w, options.TempDir)
	default:
		return fmt.Errorf("unknown format %q: use json, csv, arrow, parquet or xlsx", options.Format)
	}
}

// writeRows writes head, each row and tail, holding little of the text at a time.
func (s stream) writeRows(w io.Writer, head []byte, appendRow func(out []byte, batch *Frame, row int) []byte, tail string) error {
	const flushAt = 64 << 10
	out := head
	err := s.each(func(batch *Frame) error {
		for row := range batch.rows {
			if out = appendRow(out, batch, row); len(out) < flushAt {
				continue
			}
			if _, err := w.Write(out); err != nil {
				return err
			}
			out = out[:0]
		}
		return nil
	})
	if err == nil {
		_, err = w.Write(append(out, tail...))
	}
	return err
}

// writeJSON streams a [Page].
func (s stream) writeJSON(w io.Writer) error {
	columns, err := json.Marshal(s.head.columns)
	if err != nil {
		return err
	}
	head := fmt.Appendf(nil, `{"columns":%s,"row_count":%d,"truncated":%t,`, columns, s.total, s.head.truncated)
	if s.head.zone != nil {
		head = fmt.Appendf(head, `"time_zone":%q,`, s.head.zoneName())
	}
	separator := ""
	return s.writeRows(w, append(head, `"rows":[`...), func(out []byte, batch *Frame, row int) []byte {
		out, separator = append(out, separator...), ","
		return batch.appendJSON(out, row)
	}, "]}\n")
}

func (f *Frame) appendJSON(out []byte, row int) []byte {
	out = append(out, '[')
	for _, v := range f.vectors {
		out = append(v.appendJSON(out, row), ',')
	}
	out[len(out)-1] = ']'
	return out
}

func (v *vector) appendJSON(out []byte, row int) []byte {
	switch {
	case v.isNull(row):
		return append(out, "null"...)
	case v.kind == Text:
		return appendJSONString(out, v.bytesAt(row))
	case v.kind == Decimal:
		var buffer [48]byte
		text := trimZeros(v.appendDecimal(buffer[:0], row))
		if survivesDouble(text) {
			return append(out, text...)
		}
		return appendJSONString(out, text)
	case v.kind == Boolean, v.kind == Array, v.kind == JSONValue,
		v.kind == Integer && isSafe(v.ints[row]), v.kind == Float && isFinite(v.floats[row]):
		return v.appendText(out, row)
	default:
		return append(v.appendText(append(out, '"'), row), '"')
	}
}

func appendJSONString(out, text []byte) []byte {
	for _, c := range text {
		if c < ' ' || c == '"' || c == '\\' || c == '<' {
			quoted, _ := json.Marshal(string(text)) // a string always marshals
			return append(out, quoted...)
		}
	}
	return append(append(append(out, '"'), text...), '"')
}
