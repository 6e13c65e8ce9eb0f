package ingest

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"quern/internal/ingest/grid"
)

const maxPageBytes = 256 << 20

// inspectParquet checks that every page of a file can be read, and describes its table.
func inspectParquet(content *io.SectionReader, limits grid.Options) (described verdict, err error) {
	defer func() {
		// The library panics on some malformed schemas and pages.
		if failure := recover(); failure != nil {
			err = fmt.Errorf("%v", failure)
		}
	}()
	file, err := parquet.OpenFile(content, content.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return described, err
	}
	if leaves := len(file.Schema().Columns()); leaves > limits.MaxColumns {
		return described, limits.TooWide()
	} else if leaves == 0 {
		return described, grid.Unreadable("it has no columns")
	}
	if err := checkPageSizes(content, file.Metadata(), limits); err != nil {
		return described, err
	}
	if err := readAllPages(file); err != nil {
		return described, err
	}
	first, err := parquetHead(file)
	if err != nil {
		return described, err
	}
	table := Table{Columns: first.Columns(), RowCount: file.NumRows(), Preview: preview(first)}
	return verdict{Table: table, Warnings: durationWarnings(file)}, nil
}

var durationUnits = map[string]string{
	"timedelta64[s]": "seconds", "timedelta64[ms]": "milliseconds", "timedelta64[us]": "microseconds", "timedelta64[ns]": "nanoseconds",
}

// durationWarnings names the columns that pandas wrote as bare counts, for lack of a duration type in Parquet.
func durationWarnings(file *parquet.File) []Warning {
	var written struct {
		Columns []struct {
			Name string `json:"field_name"`
			Type string `json:"numpy_type"`
		}
	}
	metadata, _ := file.Lookup("pandas")
	_ = json.Unmarshal([]byte(metadata), &written) // Other writers leave none.
	var warn warnings
	for _, column := range written.Columns {
		if unit := durationUnits[column.Type]; unit != "" && file.Root().Column(column.Name) != nil {
			warn.aboutColumn("UNIT_REMOVED", column.Name, 0, "Column %q holds durations, which read as whole numbers of %s.", column.Name, unit)
		}
	}
	return warn.list
}

// checkPageSizes reads only the pages' headers, which say how much memory unpacking them will take.
func checkPageSizes(content *io.SectionReader, metadata *format.FileMetaData, limits grid.Options) error {
	room := limits.MaxUnpackedBytes
	for _, group := range metadata.RowGroups {
		for _, chunk := range group.Columns {
			start := chunk.MetaData.DataPageOffset
			if dictionary := chunk.MetaData.DictionaryPageOffset; dictionary > 0 {
				start = dictionary
			}
			pages := bufio.NewReader(io.NewSectionReader(content, start, chunk.MetaData.TotalCompressedSize))
			for _, err := pages.Peek(1); err == nil; _, err = pages.Peek(1) {
				size, err := skipPage(pages)
				if err != nil {
					return err
				}
				if room -= size; room < 0 {
					return limits.TooLargeUnpacked()
				}
			}
		}
	}
	return nil
}

// skipPage gives a page's unpacked size, counting a byte at least for each value.
func skipPage(pages *bufio.Reader) (size int64, err error) {
	var header format.PageHeader
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(pages)).Decode(&header); err != nil {
		return 0, err
	}
	values := max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues, header.DictionaryPageHeader.V.NumValues)
	if size = int64(max(header.UncompressedPageSize, values, 64)); size > maxPageBytes || values > maxPageBytes/8 {
		return 0, grid.TooLarge("it has a page of more than %d MB; write it with smaller pages or row groups", maxPageBytes>>20)
	}
	_, err = pages.Discard(int(header.CompressedPageSize))
	return size, err
}

func readAllPages(file *parquet.File) error {
	var total int64
	for _, group := range file.RowGroups() {
		total += group.NumRows()
		for _, chunk := range group.ColumnChunks() {
			if rows, err := countRows(chunk.Pages()); err != nil {
				return err
			} else if rows != group.NumRows() {
				return fmt.Errorf("a column has %d of %d rows", rows, group.NumRows())
			}
		}
	}
	if total != file.NumRows() {
		return fmt.Errorf("it has %d of %d rows", total, file.NumRows())
	}
	return nil
}

func countRows(pages parquet.Pages) (rows int64, err error) {
	defer pages.Close() //nolint:errcheck // only read
	for {
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return 0, err
		}
		rows += page.NumRows()
		parquet.Release(page)
	}
}
