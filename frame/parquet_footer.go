package frame

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/apache/arrow/go/v17/parquet/metadata"
	"github.com/apache/arrow/go/v17/parquet/schema"
)

// A Parquet file ends with its footer, the footer's length, and "PAR1". The footer is a Thrift struct, and decoding
// that of a million rows costs many times more than reading a page of them. So a file of many row groups repeats what
// this package needs as an index, in a last field of the struct. Other readers skip a field that they do not know.
//
//	file  = … other fields, indexField, length, index, uint32(length of index), indexMark, 0, uint32(length of footer), "PAR1"
//	index = length, Arrow schema, counts of groups and columns, then each group's rows and chunks; numbers are uvarints
const (
	parquetMark  = "PAR1"
	footerTail   = 4 + len(parquetMark)
	indexField   = "\x08\xfe\xff\x03" // binary, with the id 32767 that Parquet leaves to extensions
	indexMark    = "quern.index.1"
	indexTail    = 4 + len(indexMark) + 1 + footerTail
	indexedAbove = 4 // row groups
)

// layout says what a Parquet file holds, and where.
type layout struct {
	arrowSchema []byte // an IPC stream with no rows
	groups      []rowGroup
	codec       compress.Compression
	leaves      *schema.Schema // nil in an index, where it follows from arrowSchema
}

type rowGroup struct {
	first, rows int
	chunks      []chunk
}

// chunk is one column of one row group. Its sizes are narrow because a long table has many, and a column holds at most 2 GB.
type chunk struct {
	offset             int64
	size, uncompressed uint32
}

func (l *layout) rows() int {
	if len(l.groups) == 0 {
		return 0
	}
	last := l.groups[len(l.groups)-1]
	return last.first + last.rows
}

func readLayout(r io.ReaderAt, size int64) (layout, error) {
	tail, err := readAt(r, size, size-int64(indexTail), int64(indexTail), nil)
	if err != nil {
		return layout{}, err
	}
	if !bytes.HasSuffix(tail, []byte(parquetMark)) {
		return layout{}, errors.New("it does not end as Parquet does")
	}
	decode, tailSize := decodeFooter, footerTail
	if bytes.HasPrefix(tail[4:], []byte(indexMark)) {
		decode, tailSize = decodeIndex, indexTail
	}
	length := int64(binary.LittleEndian.Uint32(tail[indexTail-tailSize:]))
	encoded, err := readAt(r, size, size-int64(tailSize)-length, length, nil)
	if err != nil {
		return layout{}, err
	}
	return decode(encoded)
}

// readAt reads a range of a file of the given size, into buffer if that has room.
func readAt(r io.ReaderAt, size, offset, length int64, buffer []byte) ([]byte, error) {
	if offset < 0 || length < 0 || length > size-offset {
		return nil, fmt.Errorf("it has %d bytes, and no %d at %d", size, length, offset)
	}
	buffer = reserve(buffer[:0], int(length))[:length]
	if n, err := r.ReadAt(buffer, offset); n < len(buffer) {
		return nil, err
	}
	return buffer, nil
}

func decodeFooter(encoded []byte) (l layout, err error) {
	footer, err := metadata.NewFileMetaData(encoded, nil)
	if err != nil {
		return l, err
	}
	embedded := footer.KeyValueMetadata().FindValue(arrowSchemaKey)
	if embedded == nil {
		return l, errors.New("it has no Arrow schema, so another program wrote it")
	}
	l.leaves = footer.Schema
	for _, group := range footer.RowGroups {
		chunks := make([]chunk, len(group.Columns))
		for i, column := range group.Columns {
			m := column.MetaData
			chunks[i] = chunk{m.DataPageOffset, uint32(m.TotalCompressedSize), uint32(m.TotalUncompressedSize)}
			if m.GetDictionaryPageOffset() > 0 {
				chunks[i].offset = m.GetDictionaryPageOffset()
			}
			l.codec = compress.Compression(m.Codec)
		}
		l.groups = append(l.groups, rowGroup{l.rows(), int(group.NumRows), chunks})
	}
	l.arrowSchema, err = base64.StdEncoding.DecodeString(*embedded)
	return l, err
}

// withIndex adds the index to the end of a file, given from the start of its footer.
func withIndex(end []byte) ([]byte, error) {
	footer := end[:len(end)-footerTail]
	l, err := decodeFooter(footer)
	if err != nil {
		return nil, err
	}
	field := l.encodeIndex()
	field = append(binary.LittleEndian.AppendUint32(field, uint32(len(field))), indexMark...)
	footer = append(footer[:len(footer)-1], indexField...) // over the zero that ends a struct
	footer = append(binary.AppendUvarint(footer, uint64(len(field))), field...)
	footer = append(footer, 0)
	return append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), parquetMark...), nil
}

func (l *layout) encodeIndex() []byte {
	out := append(binary.AppendUvarint(nil, uint64(len(l.arrowSchema))), l.arrowSchema...)
	add := func(numbers ...int64) {
		for _, n := range numbers {
			out = binary.AppendUvarint(out, uint64(n))
		}
	}
	add(int64(len(l.groups)), int64(l.leaves.NumColumns()))
	for _, group := range l.groups {
		add(int64(group.rows))
		for _, c := range group.chunks {
			add(c.offset, int64(c.size), int64(c.uncompressed))
		}
	}
	return out
}

// decodeIndex panics on an index that is cut short, which OpenParquet catches.
func decodeIndex(encoded []byte) (layout, error) {
	next := func() int64 {
		n, size := binary.Uvarint(encoded)
		encoded = encoded[max(size, 1):]
		return int64(n)
	}
	length := next()
	l := layout{arrowSchema: bytes.Clone(encoded[:length]), codec: parquetCodec}
	encoded = encoded[length:]
	groups, width := next(), next()
	if max(groups, width) > int64(len(encoded)) || groups*width > int64(len(encoded)) {
		return l, errors.New("its index is cut short")
	}
	l.groups = make([]rowGroup, 0, groups)
	chunks := make([]chunk, groups*width)
	for g := range groups {
		group := rowGroup{l.rows(), int(next()), chunks[g*width : (g+1)*width]}
		for i := range group.chunks {
			group.chunks[i] = chunk{next(), uint32(next()), uint32(next())}
		}
		l.groups = append(l.groups, group)
	}
	return l, nil
}
