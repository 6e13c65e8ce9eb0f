package frame

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"sync"

	"github.com/apache/arrow/go/v17/arrow/decimal128"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/file"
)

// ReadParquet decodes a file that this package wrote. It is not meant for hostile bytes.
func ReadParquet(data []byte) (*Frame, error) {
	s, err := OpenParquet(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	return s.Frame()
}

// span is the positions from start up to, and not including, end.
type span struct{ start, end int }

func (s span) len() int { return s.end - s.start }

// groupReader collects chosen rows of some neighbouring columns, one row group at a time.
type groupReader struct {
	*Stored
	columns span
	builder *Builder

	compressed []byte
	levels     []int16 // 1 for a value, 0 for a null
	values     valueBuffers
	scratch    sync.Pool // the library asks for one, and draws on it only to skip
}

func (s *Stored) reader(columns span) *groupReader {
	return &groupReader{Stored: s, columns: columns, builder: NewBuilder(s.head.columns[columns.start:columns.end])}
}

// begin makes room for a frame of this many rows, that are like the rows of the groups.
func (r *groupReader) begin(rows int, groups []rowGroup) {
	for i := range r.columns.len() {
		a, shape := r.builder.Column(i), r.head.vectors[r.columns.start+i].decimal
		if a.kind == Decimal { // its digits must not depend on which rows are read
			a.reshape(decimalShape{scale: shape.scale, special: shape.special})
		}
		if a.expect(rows); a.offsets != nil && rows > 0 {
			var size, of int64
			for _, group := range groups {
				size, of = size+int64(group.chunks[r.columns.start+i].uncompressed), of+int64(group.rows)
			}
			a.data = make([]byte, 0, size*int64(rows)/of)
		}
	}
}

// finish hands over the rows that were read since begin.
func (r *groupReader) finish() (*Frame, error) {
	f, err := r.builder.Frame(r.head.truncated)
	if err != nil {
		return nil, fmt.Errorf("unreadable Parquet file: %w", err)
	}
	f.zone = r.head.zone
	return f, nil
}

// read appends rows of a group, which ascend and count from its start.
func (r *groupReader) read(group rowGroup, rows []span) error {
	if err := r.decode(group, rows); err != nil {
		return fmt.Errorf("read the stored rows from %d on: %w", group.first, err)
	}
	return nil
}

func (r *groupReader) decode(group rowGroup, rows []span) (err error) {
	defer catch(&err)
	chunks := group.chunks[r.columns.start:r.columns.end]
	start, last := chunks[0].offset, chunks[len(chunks)-1]
	if r.compressed, err = readAt(r.file, r.size, start, last.offset+int64(last.size)-start, r.compressed); err != nil {
		return err
	}
	for i, c := range chunks {
		data := peekable{bytes.NewBuffer(r.compressed[c.offset-start:][:c.size])}
		pages, err := file.NewPageReader(data, int64(group.rows), r.codec, memory.DefaultAllocator, nil)
		if err != nil {
			return err
		}
		values := file.NewColumnReader(r.leaves.Column(r.columns.start+i), pages, memory.DefaultAllocator, &r.scratch)
		if err := r.decodeChunk(r.builder.Column(i), values, rows); err != nil {
			return err
		}
	}
	return r.builder.Err()
}

func (r *groupReader) decodeChunk(a *Appender, chunk file.ColumnChunkReader, rows []span) error {
	switch c := chunk.(type) {
	case *file.Int64ColumnChunkReader:
		if a.kind == Decimal {
			return scatter(r, a, c, rows, &r.values.ints, a.pushScaled)
		}
		return scatter(r, a, c, rows, &r.values.ints, a.pushInt)
	case *file.Int32ColumnChunkReader:
		return scatter(r, a, c, rows, &r.values.days, func(days int32) { a.pushInt(int64(days)) })
	case *file.Float64ColumnChunkReader:
		return scatter(r, a, c, rows, &r.values.floats, a.pushFloat)
	case *file.BooleanColumnChunkReader:
		return scatter(r, a, c, rows, &r.values.bools, a.Bool)
	case *file.ByteArrayColumnChunkReader:
		defer func() { clear(r.values.strings) }() // they would keep their pages alive
		return scatter(r, a, c, rows, &r.values.strings, func(b parquet.ByteArray) { a.pushString(b) })
	case *file.FixedLenByteArrayColumnChunkReader:
		return scatter(r, a, c, rows, &r.values.wide, func(b parquet.FixedLenByteArray) {
			a.scaled(decimal128.New(int64(binary.BigEndian.Uint64(b)), binary.BigEndian.Uint64(b[8:])), a.decimal.scale)
		})
	default:
		return fmt.Errorf("column %q has the unexpected type %s", a.name, chunk.Type())
	}
}

type batchReader[T any] interface {
	ReadBatch(size int64, values []T, definitions, repetitions []int16) (int64, int, error)
}

// scatter decodes a chunk as far as the last of the rows, and pushes those.
func scatter[T any](r *groupReader, a *Appender, from batchReader[T], rows []span, buffer *[]T, push func(T)) error {
	end := rows[len(rows)-1].end
	for row := 0; row < end; {
		size := min(end-row, parquetBatch)
		*buffer, r.levels = reserve((*buffer)[:0], size)[:size], reserve(r.levels[:0], size)[:size]
		read, _, err := from.ReadBatch(int64(size), *buffer, r.levels, nil)
		if err != nil {
			return err
		}
		if read == 0 {
			return fmt.Errorf("column %q lacks %d rows", a.name, end-row)
		}
		values := *buffer
		for _, level := range r.levels[:read] {
			if row == rows[0].end {
				rows = rows[1:]
			}
			switch {
			case row < rows[0].start:
			case level == 0:
				a.pushNull()
			default:
				push(values[0])
			}
			values, row = values[level:], row+1
		}
	}
	return nil
}

// peekable lets the page reader take bytes that are in memory already, where a bufio.Reader would copy them.
type peekable struct{ *bytes.Buffer }

func (p peekable) Discard(n int) (int, error) { return len(p.Next(n)), nil }

func (p peekable) Peek(n int) ([]byte, error) {
	if n > p.Len() {
		return p.Bytes(), io.EOF
	}
	return p.Bytes()[:n], nil
}
