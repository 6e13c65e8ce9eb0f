package grid

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/richardlehane/mscfb"
)

const passwordProtected = "the workbook is protected by a password; save a copy without one"

// xlsFile reads an Excel 97-2003 workbook: a stream of records, first the shared ones and then each sheet's.
// excelize does not read this format, and a reader must give each number with its style, as xlsxFile says, within the limits.
type xlsFile struct {
	*workbook
	records *recordReader
	sheets  map[int64]string // worksheets' names, by the offset of their first record
	row     Row
}

func readXLS(file *io.SectionReader, options Options, sink Sink) error {
	stream, err := workbookStream(file)
	if err != nil {
		return damaged("workbook", err)
	}
	book, err := newWorkbook(options, sink)
	if err != nil {
		return err
	}
	defer book.strings.close()
	records := &recordReader{stream: bufio.NewReaderSize(io.LimitReader(stream, file.Size()), 64<<10)}
	x := &xlsFile{workbook: book, records: records, sheets: map[int64]string{}}
	return damaged("workbook", x.read())
}

func workbookStream(file *io.SectionReader) (stream io.Reader, err error) {
	defer func() {
		if failure := recover(); failure != nil { // mscfb indexes by numbers from the file
			err = fmt.Errorf("%v", failure)
		}
	}()
	if err := checkCompoundHeader(file); err != nil {
		return nil, err
	}
	container, err := mscfb.New(file)
	if err != nil {
		return nil, err
	}
	for _, stream := range container.File {
		switch stream.Name {
		case "Workbook", "WORKBOOK", "Book":
			return stream, nil
		case "EncryptedPackage":
			return nil, Unreadable(passwordProtected)
		}
	}
	return nil, Unreadable("it is an Office document and not a workbook")
}

// checkCompoundHeader refuses counts of sectors that the file cannot hold, as mscfb allocates by them.
func checkCompoundHeader(file *io.SectionReader) error {
	header := &recordReader{body: make([]byte, 76)}
	if _, err := file.ReadAt(header.body, 0); err != nil {
		return err
	}
	fields := header.body
	for _, offset := range []int{40, 44, 64, 72} {
		if header.body = fields[offset:]; int64(header.uint(4)) > file.Size()/512 {
			return io.ErrUnexpectedEOF
		}
	}
	return nil
}

func (x *xlsFile) read() error {
	const biff8 = 0x0600
	if !x.records.next() || x.records.kind != recordBOF || x.records.int(2) != biff8 {
		return Unreadable("it is a workbook from before Excel 97, or a damaged one; save it as XLSX")
	}
	if err := x.readShared(); err != nil {
		return err
	}
	for len(x.sheets) > 0 {
		offset := x.records.offset
		if !x.records.next() {
			return x.records.err
		}
		if name, ok := x.sheets[offset]; ok {
			delete(x.sheets, offset)
			if err := x.readSheet(name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (x *xlsFile) readShared() error {
	r := x.records
	for r.next() && r.kind != recordEOF {
		switch r.kind {
		case recordPassword:
			return Unreadable(passwordProtected)
		case recordDateMode:
			x.from1904 = r.int(2) == 1
		case recordFormat:
			id := r.int(2)
			x.formats[id] = parseFormat(r.text(2))
		case recordStyle:
			if r.int(2); len(x.styles) < maxStyles {
				x.styles = append(x.styles, r.int(2))
			}
		case recordSheet:
			if offset, _, kind, name := r.int(4), r.int(1), r.int(1), r.text(1); kind == 0 {
				x.sheets[int64(offset)] = name
			}
			if len(x.sheets) > maxSheets {
				return TooLarge("it has more than %d sheets", maxSheets)
			}
		case recordStrings:
			r.int(4)
			for count := r.int(4); count > 0 && r.err == nil; count-- {
				x.strings.add(r.text(2))
			}
		}
	}
	if r.err != nil {
		return r.err
	}
	return x.strings.flush()
}

func (x *xlsFile) readSheet(name string) error {
	r := x.records
	x.row = Row{}
	for depth := 1; depth > 0; { // a chart on the sheet has a BOF and an EOF of its own
		if !r.next() {
			return r.err
		}
		switch {
		case r.kind == recordBOF:
			depth++
		case r.kind == recordEOF:
			depth--
		case depth == 1:
			if err := x.readSheetRecord(); err != nil {
				return err
			}
		}
	}
	if err := x.sink.Add(x.row); err != nil {
		return err
	}
	return x.sink.EndSheet(Sheet{Name: name})
}

func (x *xlsFile) readSheetRecord() error {
	r := x.records
	switch r.kind {
	case recordMerged:
		for r.int(2); len(r.body) >= 8; r.int(4) {
			x.warnMerged(r.int(2)+1, r.int(2)+1)
		}
	case recordMultiRK:
		for line, column := r.int(2)+1, r.int(2); len(r.body) >= 8; column++ {
			style := r.int(2)
			if err := x.put(line, column, x.numberCell(r.packedNumber(), style)); err != nil {
				return err
			}
		}
	case recordNumber, recordRK, recordSharedString, recordLabel, recordBoolOrError, recordFormula:
		line, column := r.int(2)+1, r.int(2)
		cell, err := x.readCell(r.int(2))
		if err != nil {
			return err
		}
		return x.put(line, column, cell)
	}
	return nil
}

func (x *xlsFile) readCell(style int) (Cell, error) {
	switch r := x.records; r.kind {
	case recordNumber:
		return x.numberCell(math.Float64frombits(r.uint(8)), style), nil
	case recordRK:
		return x.numberCell(r.packedNumber(), style), nil
	case recordSharedString:
		return x.strings.cell(r.int(4))
	case recordLabel:
		return textCell(r.text(2)), nil
	case recordBoolOrError:
		return boolOrErrorCell(r.int(1), r.int(1) == 1), nil
	default:
		return x.formulaResult(style), nil
	}
}

// formulaResult reads the saved result: a double, unless its top bytes are all ones and its lowest names another kind.
func (x *xlsFile) formulaResult(style int) Cell {
	const text, truth, failure = 0, 1, 2
	r := x.records
	result := r.uint(8)
	if result>>48 != 0xffff {
		return x.numberCell(math.Float64frombits(result), style)
	}
	switch kind := result & 0xff; kind {
	case text:
		for r.next() && r.kind != recordFormulaText { //nolint:revive // a shared formula's record may come between
		}
		return textCell(r.text(2))
	case truth, failure:
		return boolOrErrorCell(int(result>>16&0xff), kind == failure)
	default:
		return Cell{}
	}
}

var errorNames = map[int]string{0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!"}

func boolOrErrorCell(code int, isError bool) Cell {
	if !isError {
		return Cell{Text: strconv.FormatBool(code != 0)}
	}
	return Cell{Text: cmp.Or(errorNames[code], "#N/A")}
}

func (x *xlsFile) put(line, column int, cell Cell) (err error) {
	if line < x.row.Line {
		return fmt.Errorf("row %d comes after row %d", line, x.row.Line)
	}
	if line > x.row.Line {
		if err := x.sink.Add(x.row); err != nil {
			return err
		}
		x.row = Row{Line: line, Cells: x.row.Cells[:0]}
	}
	x.row.Cells, err = x.options.place(x.row.Cells, column, cell)
	return err
}
