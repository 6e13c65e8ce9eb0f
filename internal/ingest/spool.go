package ingest

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"
	"os"
	"slices"
	"strings"

	"quern/internal/ingest/grid"
)

// spool is the grid.Sink that keeps every sheet's non-empty rows in one scratch file.
type spool struct {
	ctx     context.Context
	limits  grid.Options
	file    *os.File
	writer  *bufio.Writer
	size    int64
	cells   int64 // in the finished sheets' tables, empty ones too
	columns int
	record  []byte
	current *sheet
	sheets  []*sheet
}

// sheet is a spooled sheet, and what one pass showed about its shape.
type sheet struct {
	grid.Sheet
	ctx         context.Context
	file        *os.File
	start, size int64
	rows        int
	width       int
	// lastTotal is the index of the last row that mentions a total. Most sheets then need no search for subtotals.
	lastTotal int
	warnings  warnings
}

func newSpool(ctx context.Context, limits grid.Options) (*spool, error) {
	file, err := grid.ScratchFile(limits.ScratchDir)
	if err != nil {
		return nil, err
	}
	return &spool{ctx: ctx, limits: limits, file: file, writer: bufio.NewWriterSize(file, 256<<10), current: &sheet{}}, nil
}

func (s *spool) close() { _ = s.file.Close() }

func (s *spool) Warn(code string, line int, message string) {
	s.current.warnings.aboutLine(code, line, "%s", message)
}

// Add writes a row as its size, line and number of cells, and then each cell's tag and text.
func (s *spool) Add(row grid.Row) error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	width := span(row)
	if width == 0 {
		return nil
	}
	record := binary.AppendUvarint(append(s.record[:0], 0, 0, 0, 0), uint64(row.Line))
	record = binary.AppendUvarint(record, uint64(len(row.Cells)))
	for _, cell := range row.Cells {
		record = append(binary.AppendUvarint(record, tagOf(cell)), cell.Text...)
	}
	binary.LittleEndian.PutUint32(record, uint32(len(record)-4))
	s.record, s.size = record, s.size+int64(len(record))
	if totalLabelOf(row) != "" {
		s.current.lastTotal = s.current.rows
	}
	s.current.rows, s.current.width = s.current.rows+1, max(s.current.width, width)
	// Shared strings and gaps let a small file stand for a huge table, so the table counts as unpacked size too.
	if max(s.size, s.cells+s.current.cells()) > s.limits.MaxUnpackedBytes {
		return s.limits.TooLargeUnpacked()
	}
	_, err := s.writer.Write(record)
	return err
}

// tagOf packs a cell's length, whether it was quoted, and its kind.
func tagOf(cell grid.Cell) uint64 {
	tag := uint64(len(cell.Text))<<3 | uint64(cell.Kind)
	if cell.Quoted {
		tag |= 4
	}
	return tag
}

func (s *spool) EndSheet(described grid.Sheet) error {
	done := s.current
	done.Sheet, done.ctx, done.file, done.size = described, s.ctx, s.file, s.size-done.start
	done.width = max(done.width, len(described.Keys))
	if s.columns += done.width; s.columns > 8*s.limits.MaxColumns {
		return grid.BeyondLimit("max_columns", "its sheets together have more than 8 times %d columns", int64(s.limits.MaxColumns))
	}
	if done.rows > 0 {
		s.sheets = append(s.sheets, done)
	}
	s.current, s.cells = &sheet{start: s.size}, s.cells+done.cells()
	return s.writer.Flush()
}

func (s *sheet) cells() int64 { return int64(s.rows) * int64(s.width) }

// scan visits the rows from index from up to index to. A row's Cells slice is reused; the texts are not.
func (s *sheet) scan(from, to int, visit func(index int, row grid.Row) error) error {
	reader := bufio.NewReaderSize(io.NewSectionReader(s.file, s.start, s.size), 64<<10)
	var record []byte
	var row grid.Row
	for index := range min(to, s.rows) {
		header, err := reader.Peek(4)
		if err != nil {
			return err
		}
		size := 4 + int(binary.LittleEndian.Uint32(header))
		record = slices.Grow(record[:0], size)[:size]
		if _, err := io.ReadFull(reader, record); err != nil {
			return err
		}
		if err := s.ctx.Err(); err != nil {
			return err
		}
		if index >= from {
			row = decodeRow(record[4:], row.Cells[:0])
			if err := visit(index, row); err != nil {
				return err
			}
		}
	}
	return nil
}

func decodeRow(record []byte, cells []grid.Cell) grid.Row {
	text, at := string(record), 0
	next := func() int {
		value, size := binary.Uvarint(record[at:])
		at += size
		return int(value)
	}
	line := next()
	for range next() {
		tag := next()
		cells = append(cells, grid.Cell{Text: text[at : at+tag>>3], Quoted: tag&4 != 0, Kind: grid.Kind(tag & 3)})
		at += tag >> 3
	}
	return grid.Row{Line: line, Cells: cells}
}

// sketches are the rows from index from up to index to, with long texts cut: enough to see the layout.
func (s *sheet) sketches(from, to int) (rows []grid.Row, err error) {
	err = s.scan(from, to, func(_ int, row grid.Row) error {
		rows = append(rows, sketch(row))
		return nil
	})
	return rows, err
}

func sketch(row grid.Row) grid.Row {
	row.Cells = slices.Clone(row.Cells)
	for i := range row.Cells {
		row.Cells[i].Text = shorten(row.Cells[i].Text, maxColumnName*4+4)
	}
	return row
}

// shorten copies at most size bytes of text, so that keeping the result does not keep a whole row alive.
func shorten(text string, size int) string {
	return strings.Clone(strings.ToValidUTF8(text[:min(len(text), size)], ""))
}

// span is the position after a row's last value.
func span(row grid.Row) int {
	end := len(row.Cells)
	for end > 0 && row.Cells[end-1].Text == "" {
		end--
	}
	return end
}

func cellAt(row grid.Row, column int) grid.Cell {
	if column < len(row.Cells) {
		return row.Cells[column]
	}
	return grid.Cell{}
}
