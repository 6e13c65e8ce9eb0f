package frame

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/schema"
)

// ReadParquet decodes a file that this package wrote. It is not meant for hostile bytes.
func ReadParquet(data []byte) (*Frame, error) {
	f, err := readParquet(data)
	if err != nil {
		return nil, fmt.Errorf("unreadable Parquet file: %w", err)
	}
	return f, nil
}

func readParquet(data []byte) (f *Frame, err error) {
	defer catch(&err)
	r, err := file.NewParquetReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	empty, err := embeddedSchema(r)
	if err != nil {
		return nil, err
	}
	b := NewBuilder(empty.columns)
	for i := range empty.columns {
		scale := 0
		if decimal, ok := r.MetaData().Schema.Column(i).LogicalType().(*schema.DecimalLogicalType); ok {
			scale = int(decimal.Scale())
		}
		b.Column(i).expect(int(r.NumRows()))
		for g := range r.NumRowGroups() {
			group := r.RowGroup(g)
			chunk, err := group.Column(i)
			if err != nil {
				return nil, err
			}
			if err := readChunk(b.Column(i), chunk, int(group.NumRows()), scale); err != nil {
				return nil, err
			}
		}
	}
	if f, err = b.Frame(empty.truncated); err != nil {
		return nil, err
	}
	return f.In(empty.zone), nil
}

// embeddedSchema reads the file's Arrow schema, which is a stream with no rows.
func embeddedSchema(r *file.Reader) (*Frame, error) {
	encoded := r.MetaData().KeyValueMetadata().FindValue(arrowSchemaKey)
	if encoded == nil {
		return nil, errors.New("it has no Arrow schema, so another program wrote it")
	}
	stream, err := base64.StdEncoding.DecodeString(*encoded)
	if err != nil {
		return nil, err
	}
	return ReadArrow(stream)
}
