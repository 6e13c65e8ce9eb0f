package frame

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var readers = map[Format]func([]byte) (*Frame, error){Arrow: ReadArrow, Parquet: ReadParquet}

func requireRoundTrips(t require.TestingT, f *Frame) {
	for format, read := range readers {
		back, err := read(encode(t, f, format))
		require.NoError(t, err, format)
		require.Equal(t, string(encode(t, f, JSON)), string(encode(t, back, JSON)), format)
		require.Equal(t, string(encode(t, f, CSV)), string(encode(t, back, CSV)), format)
	}
}

func TestArrowAndParquetRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { requireRoundTrips(t, anyFrame(t)) })
}

func TestRoundTripAcrossPagesAndRowGroups(t *testing.T) {
	requireRoundTrips(t, orders(t, (indexedAbove+1)*pagedGroups.rows+parquetBatch+3))
}

func TestRoundTripWithNoColumns(t *testing.T) {
	f, err := New(nil, nil)
	require.NoError(t, err)
	requireRoundTrips(t, f)
}

func TestJSONKeepsEveryValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := anyFrame(t)
		for _, encoded := range []string{marshal(t, whole(f)), string(encode(t, f, JSON))} {
			var page Page
			require.NoError(t, json.Unmarshal([]byte(encoded), &page))
			require.Equal(t, whole(f), page)

			rebuilt, err := New(page.Columns, page.Rows)
			require.NoError(t, err)
			require.Equal(t, page.Rows, whole(rebuilt).Rows)
		}
	})
}

func TestRawCSVKeepsEveryCell(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := anyFrame(t)
		var out bytes.Buffer
		require.NoError(t, f.Write(&out, WriteOptions{Format: CSV, Raw: true}))
		records, err := csv.NewReader(&out).ReadAll()
		require.NoError(t, err)
		require.Len(t, records, f.NumRows()+1)
		for row, record := range records[1:] {
			for i, cell := range record {
				require.Equal(t, strings.ReplaceAll(f.Text(row, i), "\r\n", "\n"), cell) // as Go's reader does
			}
		}
	})
}

func TestParquetWriterJoinsBatches(t *testing.T) {
	for _, digits := range []int{0, 12} {
		var out bytes.Buffer
		w := NewParquetWriter(&out, ParquetOptions{Scales: map[string]int{"v": 3}, Digits: map[string]int{"v": digits}})
		require.NoError(t, w.Write(column(t, Decimal)))
		require.NoError(t, w.Write(column(t, Decimal, "1", nil)))
		require.NoError(t, w.Write(column(t, Decimal, "-2.125")))
		require.ErrorContains(t, w.Write(column(t, Decimal, "0.0001")), "does not fit")
		require.ErrorContains(t, w.Write(column(t, Text, "x")), "a batch has columns")
		require.NoError(t, w.Close())
		f, err := ReadParquet(out.Bytes())
		require.NoError(t, err)
		require.Equal(t, "v\n1.000\n\"\"\n-2.125\n", string(encode(t, f, CSV)))
	}
}

type fullDisk struct{}

var errFull = errors.New("disk full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestWriteReportsFailure(t *testing.T) {
	for _, format := range []Format{JSON, CSV, Arrow, Parquet, XLSX} {
		require.NotEmpty(t, format.ContentType())
		require.ErrorContains(t, orders(t, 3).Write(fullDisk{}, WriteOptions{Format: format}), errFull.Error(), format)
	}
	require.ErrorContains(t, orders(t, 3).Write(fullDisk{}, WriteOptions{Format: "xml"}), `unknown format "xml"`)
}

func TestReadParquetRefusesOtherBytes(t *testing.T) {
	good := encode(t, orders(t, 3), Parquet)
	for _, data := range [][]byte{nil, []byte("PAR1"), good[:len(good)-9]} {
		_, err := ReadParquet(data)
		require.ErrorContains(t, err, "unreadable Parquet file")
	}
}
