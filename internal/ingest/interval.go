package ingest

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"

	"quern/frame"
	"quern/internal/ingest/grid"
)

// writeWithIntervals has write make a table, and copies it to out with Parquet's own INTERVAL type for the columns
// of that type. A frame stores them as text, and Arrow cannot write the type; DuckDB needs it to calculate with them.
func writeWithIntervals(out io.Writer, columns []frame.Column, scratchDir string, write func(io.Writer) error) error {
	if !slices.ContainsFunc(columns, func(c frame.Column) bool { return c.Type == frame.Interval }) {
		return write(out)
	}
	draft, err := grid.ScratchFile(scratchDir)
	if err != nil {
		return err
	}
	defer draft.Close() //nolint:errcheck // scratch
	if err := write(draft); err != nil {
		return err
	}
	size, err := draft.Seek(0, io.SeekCurrent)
	if err == nil {
		err = retypeIntervals(out, io.NewSectionReader(draft, 0, size), columns)
	}
	if err != nil {
		return fmt.Errorf("store a table's intervals: %w", err)
	}
	return nil
}

func retypeIntervals(out io.Writer, draft *io.SectionReader, columns []frame.Column) error {
	file, err := parquet.OpenFile(draft, draft.Size())
	if err != nil {
		return err
	}
	root := retypedRoot{Node: file.Schema(), fields: slices.Clone(file.Schema().Fields())}
	for i, column := range columns {
		if column.Type == frame.Interval {
			root.fields[i] = intervalField{root.fields[i]}
		}
	}
	writer := parquet.NewWriter(out, parquet.NewSchema("schema", root), parquet.Compression(&parquet.Snappy))
	retyping := parquet.RowWriterFunc(func(rows []parquet.Row) (int, error) {
		for _, row := range rows {
			for i, value := range row {
				if columns[i].Type == frame.Interval && !value.IsNull() {
					row[i] = intervalValue(value.String()).Level(0, value.DefinitionLevel(), i)
				}
			}
		}
		return writer.WriteRows(rows)
	})
	for _, group := range file.RowGroups() {
		rows := group.Rows()
		_, err := parquet.CopyRows(retyping, rows)
		if err := errors.Join(err, rows.Close(), writer.Flush()); err != nil {
			return err
		}
	}
	return writer.Close()
}

type retypedRoot struct {
	parquet.Node
	fields []parquet.Field
}

func (r retypedRoot) Fields() []parquet.Field { return r.fields }

type intervalField struct{ parquet.Field }

func (intervalField) Type() parquet.Type { return parquet.IntervalNode().Type() }

// intervalValue turns a frame's PT30H15M into months, days and milliseconds. The milliseconds have no sign and
// hold 49 days, so a negative or longer interval has days too.
func intervalValue(text string) parquet.Value {
	const day = 24 * time.Hour
	length, _ := time.ParseDuration(strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(text, "PT"), "-", "")))
	var days time.Duration
	if strings.Contains(text, "-") {
		length, days = -length, -(length+day-1)/day
	} else if length > 49*day {
		days = length / day
	}
	parts := binary.LittleEndian.AppendUint32(make([]byte, 4, 12), uint32(days))
	return parquet.FixedLenByteArrayValue(binary.LittleEndian.AppendUint32(parts, uint32((length - days*day).Milliseconds())))
}
