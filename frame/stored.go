package frame

import (
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
)

// Stored is a table in a Parquet file, of which each operation reads only the row groups that it needs.
// It holds no rows, and goroutines may share it if they may share its file.
type Stored struct {
	file io.ReaderAt
	size int64
	head *Frame // has no rows; its decimals have the file's types
	layout
}

// OpenParquet reads the footer of a file that this package wrote. It is not meant for hostile bytes.
// An error of r ends whatever operation met it, so r is also the way to cancel one.
func OpenParquet(r io.ReaderAt, size int64) (*Stored, error) {
	s := &Stored{file: r, size: size}
	if err := s.open(); err != nil {
		return nil, fmt.Errorf("unreadable Parquet file: %w", err)
	}
	return s, nil
}

func (s *Stored) open() (err error) {
	defer catch(&err)
	if s.layout, err = readLayout(s.file, s.size); err != nil {
		return err
	}
	var fields []arrow.Field
	if s.head, fields, err = readArrow(s.arrowSchema, decodedAllowance); err != nil {
		return err
	}
	for i, field := range fields {
		if t, ok := field.Type.(*arrow.Decimal128Type); ok {
			s.head.vectors[i].decimal = decimalShape{whole: int(t.Precision - t.Scale), scale: int(t.Scale)}
		} else if s.head.columns[i].Type == Decimal {
			s.head.vectors[i].decimal.special = true
		}
	}
	if s.leaves == nil {
		s.leaves, err = parquetSchema(fields)
	}
	return err
}

// Columns lists the columns in order.
func (s *Stored) Columns() []Column { return s.head.Columns() }

// NumRows counts the rows.
func (s *Stored) NumRows() int { return s.rows() }

// FileSize is the size that the table was opened with.
func (s *Stored) FileSize() int64 { return s.size }

// Truncated reports whether a limit cut rows off the table.
func (s *Stored) Truncated() bool { return s.head.truncated }

// Zone is that of the frame that was stored.
func (s *Stored) Zone() *time.Location { return s.head.Zone() }

// Frame decodes the whole table.
func (s *Stored) Frame() (*Frame, error) { return s.reader(s.allColumns()).run(span{0, s.rows()}) }

// Each yields the whole table in batches.
func (s *Stored) Each(yield func(batch *Frame) error) error { return s.each(Selection{}, yield) }

// Take decodes some rows, in the order given. It reads only the groups that hold them.
func (s *Stored) Take(rows Order) (*Frame, error) {
	distinct := slices.Compact(slices.Sorted(slices.Values(rows)))
	if len(distinct) > 0 && (distinct[0] < 0 || int(distinct[len(distinct)-1]) >= s.rows()) {
		return nil, fmt.Errorf("the table has only %d rows", s.rows())
	}
	r := s.reader(s.allColumns())
	r.begin(0, nil)
	gathered, err := r.gather(distinct, math.MaxInt64)
	if err != nil || slices.Equal(distinct, rows) {
		return gathered, err
	}
	places := make(Order, len(rows))
	for i, row := range rows {
		place, _ := slices.BinarySearch(distinct, row)
		places[i] = int32(place)
	}
	return gathered.take(places), nil
}

// Leading is the first n rows, or if they would take more than maxBytes in memory, as many as are sure not to.
func (s *Stored) Leading(n int, maxBytes int64) Order {
	rows := 0
	for _, group := range s.groupsOf(span{0, min(n, s.rows())}) {
		if maxBytes -= s.decodedBytes(group, s.allColumns()); maxBytes < 0 {
			break
		}
		rows += group.rows
	}
	return inPlace(min(n, rows))
}

func (s *Stored) allColumns() span { return span{0, len(s.head.columns)} }

// Order lists a table's rows by their numbers. It takes four bytes a row, and nothing here changes it, so it can be cached.
type Order []int32

// Sort reads one column, and orders the rows as [PageOptions] describes.
func (s *Stored) Sort(column string, descending bool) (Order, error) {
	i := s.head.Index(column)
	if i < 0 {
		return nil, noSuchColumn(column)
	}
	f, err := s.reader(span{i, i + 1}).run(span{0, s.rows()})
	if err != nil {
		return nil, err
	}
	return f.vectors[0].firstRows(f.rows, descending), nil
}

// Selection picks rows of a stored table. The zero value is all of them, as they were stored.
type Selection struct {
	Order         Order // from [Stored.Sort]
	Offset, Limit int   // a Limit of 0 is none
	MaxBytes      int64 // unless 0, the rows stop before they would take more as JSON
	Local         bool  // write instants as [Frame.WriteLocal] does
}

// positions are those that a selection takes in its order, before MaxBytes.
func (s *Stored) positions(selection Selection) (span, error) {
	if selection.Order != nil && len(selection.Order) != s.rows() {
		return span{}, fmt.Errorf("the order has %d rows, and the table %d", len(selection.Order), s.rows())
	}
	return window(s.rows(), selection.Offset, selection.Limit)
}

// Page holds the selected rows as values. [Stored.Write] gives the same JSON without holding them.
func (s *Stored) Page(selection Selection) (Page, error) {
	page := s.head.Head(0)
	page.RowCount = s.rows()
	err := s.each(selection, func(batch *Frame) error {
		page.Rows = append(page.Rows, batch.Head(batch.rows).Rows...)
		return nil
	})
	return page, err
}

// Write encodes the selected rows as [Frame.Write] does, holding few of them at a time. In JSON, row_count counts the
// whole table. A wrong selection or format, and [ErrTooLargeForExcel], are reported before anything is written.
func (s *Stored) Write(w io.Writer, selection Selection, options WriteOptions) error {
	positions, err := s.positions(selection)
	if err != nil {
		return err
	}
	if s.isCopy(selection, options.Format) {
		_, err := io.CopyBuffer(struct{ io.Writer }{w}, io.NewSectionReader(s.file, 0, s.size), make([]byte, min(s.size, copyBytes)))
		return err // the struct hides a ReadFrom of w, which would make many small reads
	}
	rows := stream{head: s.head, total: s.rows(), atMost: positions.len(), groups: largeGroups}
	rows.each = func(yield func(*Frame) error) error { return s.each(selection, yield) }
	if selection.Local {
		rows = rows.local()
	}
	return rows.write(w, options)
}

const copyBytes = 1 << 20

// isCopy reports whether the file itself is what was asked for.
func (s *Stored) isCopy(selection Selection, format Format) bool {
	hasInstants := slices.ContainsFunc(s.head.columns, func(c Column) bool { return c.Type == TimestampTZ })
	rezoned := selection.Local && s.head.zone != nil && hasInstants
	whole := selection.Order == nil && selection.Offset == 0 && selection.Limit == 0 && selection.MaxBytes == 0
	return format == Parquet && whole && !rezoned
}
