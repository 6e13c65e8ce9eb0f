package frame

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/schema"
)

// Files are written with the library's column writers, and not with its pqarrow package. In Arrow v17, pqarrow
// imports Flight, and so links gRPC into the program; marks every time of day as UTC, which readers then take for a
// time with a zone; and drops the error of writing the footer.

const (
	arrowSchemaKey = "ARROW:schema"
	parquetBatch   = 1024
)

var parquetCodec = compress.Codecs.Snappy

// Dictionaries and statistics would each double the time to write, and Snappy recovers most of the size.
var parquetProperties = parquet.NewWriterProperties(
	parquet.WithCompression(parquetCodec),
	parquet.WithDictionaryDefault(false),
	parquet.WithStats(false),
	parquet.WithBatchSize(parquetBatch),
	parquet.WithDataPageSize(64<<10),
)

// groupLimits end a row group at whichever is reached first. A row that is larger has a group to itself.
type groupLimits struct {
	rows  int
	bytes int64
}

var (
	pagedGroups = groupLimits{1 << 12, 4 << 20}  // a page of rows costs the groups that it touches
	largeGroups = groupLimits{1 << 17, 64 << 20} // query engines scan these faster
)

// next is the group that begins at start.
func (l groupLimits) next(f *Frame, start int) span {
	fitting := sort.Search(min(l.rows, f.rows-start), func(n int) bool { return f.bytesOf(span{start, start + n + 1}) > l.bytes })
	return span{start, start + max(fitting, 1)}
}

// ParquetOptions fixes the types of decimal columns, by name, before their values are known.
type ParquetOptions struct {
	Scales map[string]int // digits after the point; by default those of the first batch
	Digits map[string]int // digits in all, 38 by default; up to 18 are faster to query
}

// ParquetWriter writes batches to one file, and keeps none of them. Each batch starts a row group.
type ParquetWriter struct {
	options ParquetOptions
	groups  groupLimits
	sink    stickyWriter
	file    *file.Writer
	columns []Column
	fields  []arrow.Field
	chunks  chunkWriter
	// These go into the footer. They are the first batch's, unless a [Spool] has learnt better since.
	truncated bool
	zone      *time.Location
}

// NewParquetWriter starts a file. It does not close w.
func NewParquetWriter(w io.Writer, options ParquetOptions) *ParquetWriter {
	return &ParquetWriter{options: options, groups: largeGroups, sink: stickyWriter{to: w}}
}

func (s stream) writeParquet(w io.Writer) error {
	p := &ParquetWriter{sink: stickyWriter{to: w}, groups: s.groups}
	if err := p.start(s.head, s.head.arrowFields()); err != nil {
		return err
	}
	if err := s.each(p.Write); err != nil {
		return err
	}
	return p.Close()
}

// Write appends a batch, which may be empty. Its columns must be those of the first.
func (p *ParquetWriter) Write(batch *Frame) (err error) {
	defer catch(&err)
	if p.file == nil {
		if err := p.start(batch, p.declaredFields(batch)); err != nil {
			return err
		}
	}
	if err := p.check(batch); err != nil {
		return err
	}
	for start := 0; start < batch.rows && p.sink.err == nil; {
		rows := p.groups.next(batch, start)
		if err := p.writeRowGroup(batch, rows); err != nil {
			return err
		}
		start = rows.end
	}
	return p.sink.err
}

// Close finishes the file.
func (p *ParquetWriter) Close() (err error) {
	defer catch(&err)
	if p.file == nil {
		return errors.New("a Parquet file needs a batch, even an empty one, to know its columns")
	}
	if p.sink.err != nil {
		return p.sink.err
	}
	if err := p.embedSchema(); err != nil {
		return err
	}
	var footer bytes.Buffer
	out := p.sink.to
	p.sink.to = &footer
	// The library's Close drops the error of FlushWithFooter.
	if err := errors.Join(p.file.FlushWithFooter(), p.file.Close()); err != nil || footer.Len() == 0 {
		return err
	}
	end := footer.Bytes()
	if p.groups == pagedGroups && p.file.NumRowGroups() > indexedAbove {
		if end, err = withIndex(end); err != nil {
			return err
		}
	}
	_, err = out.Write(end)
	return err
}

func (p *ParquetWriter) declaredFields(batch *Frame) []arrow.Field {
	fields := batch.arrowFields()
	for i, c := range batch.columns {
		if c.Type != Decimal {
			continue
		}
		scale, declared := p.options.Scales[c.Name]
		if !declared {
			scale = batch.vectors[i].decimal.scale
		}
		fields[i].Type = &arrow.Decimal128Type{Precision: int32(cmp.Or(p.options.Digits[c.Name], wideDigits)), Scale: int32(scale)}
	}
	return fields
}

func (p *ParquetWriter) start(batch *Frame, fields []arrow.Field) (err error) {
	defer catch(&err)
	leaves, err := parquetSchema(fields)
	if err != nil {
		return err
	}
	p.columns, p.fields, p.truncated, p.zone = batch.columns, fields, batch.truncated, batch.zone
	p.file = file.NewParquetWriter(&p.sink, leaves.Root(), file.WithWriterProps(parquetProperties))
	return nil
}

// embedSchema keeps what Parquet's own schema cannot say.
func (p *ParquetWriter) embedSchema() error {
	var embedded bytes.Buffer
	whole := Frame{truncated: p.truncated, zone: p.zone}
	if err := ipc.NewWriter(&embedded, ipc.WithSchema(whole.arrowSchema(p.fields))).Close(); err != nil {
		return err
	}
	return p.file.AppendKeyValueMetadata(arrowSchemaKey, base64.StdEncoding.EncodeToString(embedded.Bytes()))
}

func parquetSchema(fields []arrow.Field) (*schema.Schema, error) {
	nodes := make(schema.FieldList, len(fields))
	for i, field := range fields {
		logical, physical, size := parquetType(field.Type)
		node, err := schema.NewPrimitiveNodeLogical(field.Name, parquet.Repetitions.Optional, logical, physical, size, -1)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", field.Name, err)
		}
		nodes[i] = node
	}
	return schema.NewSchema(schema.MustGroup(schema.NewGroupNode("schema", parquet.Repetitions.Required, nodes, -1))), nil
}

func parquetType(dataType arrow.DataType) (logical schema.LogicalType, physical parquet.Type, size int) {
	switch t := dataType.(type) {
	case *arrow.Int64Type:
		return schema.NoLogicalType{}, parquet.Types.Int64, -1
	case *arrow.Float64Type:
		return schema.NoLogicalType{}, parquet.Types.Double, -1
	case *arrow.BooleanType:
		return schema.NoLogicalType{}, parquet.Types.Boolean, -1
	case *arrow.BinaryType:
		return schema.NoLogicalType{}, parquet.Types.ByteArray, -1
	case *arrow.Date32Type:
		return schema.DateLogicalType{}, parquet.Types.Int32, -1
	case *arrow.TimestampType:
		return schema.NewTimestampLogicalType(t.TimeZone != "", schema.TimeUnitMicros), parquet.Types.Int64, -1
	case *arrow.Time64Type:
		return schema.NewTimeLogicalType(false, schema.TimeUnitMicros), parquet.Types.Int64, -1
	case *arrow.Decimal128Type:
		if t.Precision <= narrowDigits {
			return schema.NewDecimalLogicalType(t.Precision, t.Scale), parquet.Types.Int64, -1
		}
		return schema.NewDecimalLogicalType(t.Precision, t.Scale), parquet.Types.FixedLenByteArray, arrow.Decimal128SizeBytes
	default:
		return schema.StringLogicalType{}, parquet.Types.ByteArray, -1
	}
}

func (p *ParquetWriter) check(batch *Frame) error {
	if !slices.Equal(batch.columns, p.columns) {
		return fmt.Errorf("a batch has columns %v, and the file has %v", batch.columns, p.columns)
	}
	for i, field := range p.fields {
		t, shape := field.Type, batch.vectors[i].decimal
		if t, ok := t.(*arrow.Decimal128Type); ok && (shape.special || shape.scale > int(t.Scale) || shape.whole > int(t.Precision-t.Scale)) {
			return fmt.Errorf("column %q has a value that does not fit %s", field.Name, t)
		}
	}
	return nil
}

func (p *ParquetWriter) writeRowGroup(batch *Frame, rows span) error {
	group := p.file.AppendRowGroup()
	for i, v := range batch.vectors {
		chunk, err := group.NextColumn()
		if err != nil {
			return err
		}
		scale := 0
		if t, ok := p.fields[i].Type.(*arrow.Decimal128Type); ok {
			scale = int(t.Scale)
		}
		for from := rows.start; from < rows.end; from += parquetBatch {
			if err := p.chunks.write(chunk, v, scale, from, min(from+parquetBatch, rows.end)); err != nil {
				return fmt.Errorf("column %q: %w", p.columns[i].Name, err)
			}
		}
	}
	return group.Close()
}

// stickyWriter keeps the first error, because the Parquet library panics on some and drops others.
type stickyWriter struct {
	to  io.Writer
	err error
}

func (s *stickyWriter) Write(b []byte) (int, error) {
	if s.err == nil {
		_, s.err = s.to.Write(b)
	}
	return len(b), nil
}
