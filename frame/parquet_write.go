package frame

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/metadata"
	"github.com/apache/arrow/go/v17/parquet/schema"
)

const (
	arrowSchemaKey = "ARROW:schema"
	rowGroupRows   = 1 << 17
	parquetBatch   = 4096
)

// Dictionaries and statistics would each double the time to write, and Snappy recovers most of the size.
var parquetProperties = parquet.NewWriterProperties(
	parquet.WithCompression(compress.Codecs.Snappy),
	parquet.WithDictionaryDefault(false),
	parquet.WithStats(false),
	parquet.WithBatchSize(parquetBatch),
	parquet.WithDataPageSize(128<<10),
)

// reusingSnappy spares an allocation for every page, half of all that writing needs: the library offers
// a buffer by its capacity, and Snappy looks only at its length.
type reusingSnappy struct{ compress.Codec }

func (s reusingSnappy) EncodeLevel(dst, src []byte, _ int) []byte {
	return s.Encode(dst[:cap(dst)], src)
}

func init() {
	if codec, err := compress.GetCodec(compress.Codecs.Snappy); err == nil {
		compress.RegisterCodec(compress.Codecs.Snappy, reusingSnappy{codec})
	}
}

// ParquetOptions fixes the types of decimal columns, by name, before their values are known.
type ParquetOptions struct {
	Scales map[string]int // digits after the point; by default those of the first batch
	Digits map[string]int // digits in all, 38 by default; up to 18 are faster to query
}

// ParquetWriter writes batches to one file, and keeps none of them. Each batch starts a row group.
type ParquetWriter struct {
	options ParquetOptions
	sink    stickyWriter
	file    *file.Writer
	columns []Column
	fields  []arrow.Field
	chunks  chunkWriter
}

// NewParquetWriter starts a file. It does not close w.
func NewParquetWriter(w io.Writer, options ParquetOptions) *ParquetWriter {
	return &ParquetWriter{options: options, sink: stickyWriter{to: w}}
}

func (f *Frame) writeParquet(w io.Writer) error {
	p := NewParquetWriter(w, ParquetOptions{})
	if err := p.start(f, f.arrowFields()); err != nil {
		return err
	}
	if err := p.Write(f); err != nil {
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
	for start := 0; start < batch.rows && p.sink.err == nil; start += rowGroupRows {
		if err := p.writeRowGroup(batch, start, min(start+rowGroupRows, batch.rows)); err != nil {
			return err
		}
	}
	return p.sink.err
}

// Close finishes the file.
func (p *ParquetWriter) Close() (err error) {
	defer catch(&err)
	if p.file == nil {
		return errors.New("a Parquet file needs a batch, even an empty one, to know its columns")
	}
	// The library's Close drops this error.
	if err := p.file.FlushWithFooter(); err != nil {
		return err
	}
	return cmp.Or(p.file.Close(), p.sink.err)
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
	nodes := make(schema.FieldList, len(fields))
	for i, field := range fields {
		logical, physical, size := parquetType(field.Type)
		if nodes[i], err = schema.NewPrimitiveNodeLogical(field.Name, parquet.Repetitions.Optional, logical, physical, size, -1); err != nil {
			return fmt.Errorf("column %q: %w", field.Name, err)
		}
	}
	var embedded bytes.Buffer
	if err := ipc.NewWriter(&embedded, ipc.WithSchema(batch.arrowSchema(fields))).Close(); err != nil {
		return err
	}
	pairs := metadata.NewKeyValueMetadata()
	if err := pairs.Append(arrowSchemaKey, base64.StdEncoding.EncodeToString(embedded.Bytes())); err != nil {
		return err
	}
	root := schema.MustGroup(schema.NewGroupNode("schema", parquet.Repetitions.Required, nodes, -1))
	p.columns, p.fields = batch.columns, fields
	p.file = file.NewParquetWriter(&p.sink, root, file.WithWriterProps(parquetProperties), file.WithWriteMetadata(pairs))
	return nil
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

func (p *ParquetWriter) writeRowGroup(batch *Frame, start, end int) error {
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
		for from := start; from < end; from += parquetBatch {
			if err := p.chunks.write(chunk, v, scale, from, min(from+parquetBatch, end)); err != nil {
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
