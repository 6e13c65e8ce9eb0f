// Package grid reads delimited text, workbooks and JSON as rows of cells, in one pass and without deciding any types.
package grid

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// MaxRowBytes bounds one row, and so the memory that reading needs.
const MaxRowBytes = 16 << 20

// Kind is what the file itself says about a cell.
type Kind uint8

// The kinds of cell. Dates, times and truth values are Text, spelled in ISO 8601 and as true or false.
const (
	Text    Kind = iota // may still turn out to be a number or a date
	Number              // spelled as in JSON, whatever the locale
	JSON                // a nested object or array
	Elapsed             // a length of time, spelled as 30:15:00
)

// Cell is one value. An empty Text is no value.
type Cell struct {
	Text string
	Kind Kind
	// Quoted says that the cell stood in quotes in delimited text.
	Quoted bool
}

// Row is the cells of one line of text or one row of a sheet. Lines count from 1.
type Row struct {
	Line  int
	Cells []Cell
}

// Sheet describes the rows that a reader has just given to its Sink.
type Sheet struct {
	// Name is set in workbooks only.
	Name string
	// Separator is set for delimited text only.
	Separator byte
	// Keys are the column names, where the format has them apart from the rows.
	Keys []string
	// EncodingDropped and SeparatorDropped say which inherited Options did not fit.
	EncodingDropped, SeparatorDropped bool
}

// Sink receives a file's sheets one after another. A Row's cells are valid until Add returns.
type Sink interface {
	Add(row Row) error
	// Warn reports something about the sheet that is being read. Line 0 means no line in particular.
	Warn(code string, line int, message string)
	EndSheet(sheet Sheet) error
}

// Options bound a reader and overrule its guesses.
type Options struct {
	MaxUnpackedBytes int64
	MaxColumns       int
	// ScratchDir takes temporary files.
	ScratchDir string
	Encoding   string
	Separator  byte
	// Inherited says that Encoding and Separator were chosen for an earlier file. Where this one plainly has
	// others, they give way, and the Sheet says so.
	Inherited bool
	// ShowFormulas gives a formula that has no saved result as its own text.
	ShowFormulas bool
}

// Error says why a file cannot be read, in words for the person who sent it.
type Error struct {
	Message string
	// TooLarge says that the cause is a limit, not the file's form.
	TooLarge bool
	// Limit names that limit as a service plan does, unless it is a fixed one.
	Limit string
}

func (e *Error) Error() string { return e.Message }

// Unreadable formats an Error about the file's form.
func Unreadable(format string, args ...any) error {
	return &Error{Message: fmt.Sprintf(format, args...)}
}

// BeyondLimit formats an Error about a limit that the caller set.
func BeyondLimit(limit, format string, value int64) error {
	return &Error{Message: fmt.Sprintf(format+", which is the limit (%s)", value, limit), TooLarge: true, Limit: limit}
}

// TooLarge formats an Error about a fixed limit.
func TooLarge(format string, args ...any) error {
	return &Error{Message: fmt.Sprintf(format, args...), TooLarge: true}
}

// TooWide is the Error for more columns than the limit.
func (o Options) TooWide() error {
	return BeyondLimit("max_columns", "it has more than %d columns", int64(o.MaxColumns))
}

// TooLargeUnpacked is the Error for content beyond the limit on unpacked bytes.
func (o Options) TooLargeUnpacked() error {
	return BeyondLimit("unpacked_mb", "it unpacks to more than %d MB", o.MaxUnpackedBytes>>20)
}

func rowTooLong(line int) error {
	return TooLarge("line %d is longer than %d MB; look for a quote that is never closed", line, MaxRowBytes>>20)
}

// place puts a cell at a column of a row that may have gaps.
func (o Options) place(cells []Cell, column int, cell Cell) ([]Cell, error) {
	if cell.Text == "" {
		return cells, nil
	}
	if column >= o.MaxColumns {
		return nil, o.TooWide()
	}
	for len(cells) <= column {
		cells = append(cells, Cell{})
	}
	cells[column] = cell
	return cells, nil
}

var invisibles = strings.NewReplacer("\u00a0", " ", "\x00", "", "\ufeff", "")

// normalize spells text as a keyboard would, so that it equals the same words typed in a query.
func normalize(text string) string {
	for i := range len(text) {
		if text[i] == 0 || text[i] > unicode.MaxASCII {
			if strings.ContainsAny(text, "\u00a0\x00\ufeff") {
				text = invisibles.Replace(text)
			}
			return norm.NFC.String(text)
		}
	}
	return text
}

func textCell(text string) Cell { return Cell{Text: strings.TrimSpace(normalize(text))} }

// rationedReader fails when more than MaxRowBytes are read between two calls of refill.
// It keeps a decoder that buffers whole tokens from buffering a whole file.
type rationedReader struct {
	io.Reader
	used int
}

func (r *rationedReader) refill() { r.used = 0 }

func (r *rationedReader) Read(p []byte) (int, error) {
	if r.used > MaxRowBytes {
		return 0, TooLarge("it holds a row of more than %d MB", MaxRowBytes>>20)
	}
	n, err := r.Reader.Read(p)
	r.used += n
	return n, err
}
