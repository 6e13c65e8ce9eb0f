package frame

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"
)

// ErrTooLargeForExcel marks a table that has too many rows or columns, or too long a cell, for a worksheet.
var ErrTooLargeForExcel = errors.New("the table does not fit in Excel; take CSV or Parquet instead")

const (
	sheetName   = "Sheet1"
	excelDigits = 15
	widthSample = 200 // rows that decide a column's width
)

// Excel's calendar is wrong before March 1900, and ends with 9999.
var (
	excelEpoch    = time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	excelFirstDay = time.Date(1900, time.March, 1, 0, 0, 0, 0, time.UTC)
	excelEnd      = time.Date(10000, time.January, 1, 0, 0, 0, 0, time.UTC)
)

// writeXLSX gives w nothing until every row has been checked, as the library collects the sheet in a temporary file.
func (s stream) writeXLSX(w io.Writer, tempDir string) (err error) {
	book := excelize.NewFile(excelize.Options{TmpDir: tempDir})
	defer func() { err = errors.Join(err, book.Close()) }()
	if err := s.fillSheet(worksheet{book: book}, sheetName); err != nil {
		return err
	}
	// Left to itself, the library would build the whole archive in memory first.
	return book.SetZipWriter(func(io.Writer) excelize.ZipWriter { return zip.NewWriter(w) }).Write(io.Discard)
}

// FillSheet writes the table into an empty sheet of a workbook as [XLSX] does, but for a reader: instants are in the table's
// zone, and a decimal's far digits are rounded off so that it stays a number.
func (s *Stored) FillSheet(book *excelize.File, name string) error {
	each := func(yield func(*Frame) error) error { return s.each(Selection{}, yield) }
	return stream{head: s.head, atMost: s.rows(), each: each}.local().fillSheet(worksheet{book: book, rounds: true}, name)
}

func (s stream) fillSheet(sheet worksheet, name string) (err error) {
	if s.atMost >= excelize.TotalRows || len(s.head.columns) > excelize.MaxColumns {
		return fmt.Errorf("%w: it has %d rows and %d columns, and a sheet holds %d and %d",
			ErrTooLargeForExcel, s.atMost, len(s.head.columns), excelize.TotalRows-1, excelize.MaxColumns)
	}
	if sheet.out, err = sheet.book.NewStreamWriter(name); err != nil {
		return err
	}
	if err := s.each(sheet.add); err != nil {
		return err
	}
	if sheet.styles == nil {
		if err := sheet.add(s.head); err != nil { // no batch came, so this has no rows
			return err
		}
	}
	return sheet.out.Flush()
}

type worksheet struct {
	book   *excelize.File
	out    *excelize.StreamWriter
	styles []int // of each column's cells; nil until the header is written
	rows   int
	rounds bool
}

func (s *worksheet) add(batch *Frame) (err error) {
	if err := batch.checkExcelCells(s.rows); err != nil {
		return err
	}
	if s.styles == nil {
		if s.styles, err = batch.startSheet(s.book, s.out); err != nil {
			return err
		}
	}
	cells := make([]any, len(batch.columns))
	for row := range batch.rows {
		for column, v := range batch.vectors {
			cells[column] = nil
			if !v.isNull(row) {
				cells[column] = excelize.Cell{StyleID: s.styles[column], Value: s.value(v, row)}
			}
		}
		s.rows++
		if err := s.out.SetRow("A"+strconv.Itoa(s.rows+1), cells); err != nil {
			return err
		}
	}
	return nil
}

func (s *worksheet) value(v *vector, row int) any {
	const centsSurvive = 1e13 // Below it, Excel's fifteen digits reach to the hundredths.
	if s.rounds && v.kind == Decimal && math.Abs(v.float(row)) < centsSurvive {
		return v.float(row)
	}
	return v.excelValue(row)
}

func (f *Frame) checkExcelCells(rowsBefore int) error {
	for column, v := range f.vectors {
		for row := range len(v.offsets) - 1 {
			if len(v.bytesAt(row)) <= excelize.TotalCellChars/2 {
				continue
			}
			if length := len(utf16.Encode([]rune(f.Text(row, column)))); length > excelize.TotalCellChars {
				return fmt.Errorf("%w: row %d of column %q has %d characters, and a cell holds %d",
					ErrTooLargeForExcel, rowsBefore+row+1, f.columns[column].Name, length, excelize.TotalCellChars)
			}
		}
	}
	return nil
}

// startSheet writes a bold, frozen header, and returns the style of each column's cells.
func (f *Frame) startSheet(book *excelize.File, sheet *excelize.StreamWriter) ([]int, error) {
	bold, err := book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	if err != nil {
		return nil, err
	}
	header, styles := make([]any, len(f.columns)), make([]int, len(f.columns))
	for i, c := range f.columns {
		header[i] = excelize.Cell{StyleID: bold, Value: c.Name}
		if format := f.vectors[i].excelFormat(); format != "" {
			if styles[i], err = book.NewStyle(&excelize.Style{CustomNumFmt: &format}); err != nil {
				return nil, err
			}
		}
		if err := sheet.SetColWidth(i+1, i+1, f.excelWidth(i)); err != nil {
			return nil, err
		}
	}
	if err := sheet.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return nil, err
	}
	return styles, sheet.SetRow("A1", header)
}

func (f *Frame) excelWidth(column int) float64 {
	width := utf8.RuneCountInString(f.columns[column].Name)
	for row := range min(f.rows, widthSample) {
		width = max(width, utf8.RuneCountInString(f.Text(row, column)))
	}
	return float64(min(max(width+2, 12), 60))
}

func (v *vector) excelFormat() string {
	switch {
	case v.kind == Integer:
		return "0" // General would show a 12-digit id as 1.2E+11
	case v.kind == Decimal && 0 < v.decimal.scale && v.decimal.scale <= 8:
		return "0." + strings.Repeat("0", v.decimal.scale)
	case v.kind == Date:
		return "yyyy-mm-dd"
	case v.kind.Temporal():
		return "yyyy-mm-dd hh:mm:ss"
	case v.kind == Time:
		return "[hh]:mm:ss"
	default:
		return ""
	}
}

// excelValue is text wherever Excel's own number or date would change the value.
func (v *vector) excelValue(row int) any {
	switch {
	case v.kind == Boolean:
		return v.ints[row] != 0
	case v.kind == Float && isFinite(v.floats[row]):
		return v.floats[row]
	case v.kind == Time:
		return float64(v.ints[row]) / microsPerDay
	case v.kind.Temporal():
		if t, finite := v.wallClock(row); finite && !t.Before(excelFirstDay) && t.Before(excelEnd) {
			return float64(t.UnixMicro()-excelEpoch.UnixMicro()) / microsPerDay
		}
	}
	text := v.appendText(nil, row)
	if v.kind == Integer || v.kind == Decimal {
		if d, ok := splitDecimal(viewString(trimZeros(text))); ok && len(strings.TrimLeft(d.whole+d.fraction, "0")) <= excelDigits && survivesDouble(trimZeros(text)) {
			return v.float(row)
		}
	}
	return viewString(text)
}
