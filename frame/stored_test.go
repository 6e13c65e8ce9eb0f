package frame

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow/go/v17/parquet/file"
	otherparquet "github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"
)

// meteredFile counts what is read of it.
type meteredFile struct {
	data   []byte
	read   int
	broken error
}

func (m *meteredFile) ReadAt(into []byte, offset int64) (int, error) {
	if m.broken != nil {
		return 0, m.broken
	}
	m.read += len(into)
	return bytes.NewReader(m.data).ReadAt(into, offset)
}

func open(t require.TestingT, data []byte) (*Stored, *meteredFile) {
	metered := &meteredFile{data: data}
	s, err := OpenParquet(metered, int64(len(data)))
	require.NoError(t, err)
	return s, metered
}

func store(t require.TestingT, f *Frame) *Stored {
	s, _ := open(t, encode(t, f, Parquet))
	return s
}

// storeInGroups cuts a small table as a large one would be.
func storeInGroups(t require.TestingT, f *Frame, rows int, indexed bool) *Stored {
	var out bytes.Buffer
	rowStream := f.stream()
	rowStream.groups.rows = rows
	require.NoError(t, rowStream.write(&out, WriteOptions{Format: Parquet}))
	data := out.Bytes()
	if s, metered := open(t, data); indexed && s.rows() > 0 {
		start := len(data) - (metered.read - indexTail) - footerTail
		end, err := withIndex(bytes.Clone(data[start:]))
		require.NoError(t, err)
		data = append(data[:start], end...)
	}
	s, _ := open(t, data)
	return s
}

func download(t require.TestingT, s *Stored, selection Selection, format Format) []byte {
	var out bytes.Buffer
	require.NoError(t, s.Write(&out, selection, WriteOptions{Format: format}))
	return out.Bytes()
}

func TestAStoredTableGivesWhatItsFrameDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := anyFrame(t).In(zone(t, rapid.SampledFrom([]string{"UTC", "Asia/Kolkata"}).Draw(t, "zone")))
		s := storeInGroups(t, f, rapid.IntRange(1, 9).Draw(t, "group"), rapid.Bool().Draw(t, "indexed"))
		options := PageOptions{Offset: rapid.IntRange(0, 21).Draw(t, "offset"), Limit: rapid.IntRange(0, 21).Draw(t, "limit")}
		selection := Selection{Offset: options.Offset, Limit: options.Limit}
		rows := inPlace(f.rows)
		if rapid.Bool().Draw(t, "sorted") {
			options.SortBy, options.Descending = rapid.SampledFrom(f.columns).Draw(t, "by").Name, rapid.Bool().Draw(t, "descending")
			order, err := s.Sort(options.SortBy, options.Descending)
			require.NoError(t, err)
			selection.Order, rows = order, order
		}
		want, err := f.Page(options)
		require.NoError(t, err)
		page, err := s.Page(selection)
		require.NoError(t, err)
		require.Equal(t, want, page)
		require.NoError(t, json.Unmarshal(download(t, s, selection, JSON), &page))
		require.Equal(t, marshal(t, want), marshal(t, page))

		wantCSV := string(encode(t, f.take(rows[min(options.Offset, f.rows):][:len(want.Rows)]), CSV))
		require.Equal(t, wantCSV, string(download(t, s, selection, CSV)))
		for format, read := range readers {
			back, err := read(download(t, s, selection, format))
			require.NoError(t, err, format)
			require.Equal(t, want.Rows, whole(back).Rows, format)
			require.Equal(t, f.Zone(), back.Zone(), format)
		}
	})
}

func TestAnOrderIsFollowedInAnyRoom(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := anyFrame(t)
		s := storeInGroups(t, f, rapid.IntRange(1, 9).Draw(t, "group"), false)
		order, room := rapid.Permutation(inPlace(f.rows)).Draw(t, "order"), rapid.Int64Range(1, 500).Draw(t, "room")
		rows := [][]any{}
		require.NoError(t, s.reader(s.allColumns()).eachInOrder(order, room, func(batch *Frame) error {
			require.True(t, batch.rows == 1 || batch.Bytes() <= room+int64(3*len(f.columns)), "a batch of %d bytes", batch.Bytes())
			rows = append(rows, whole(batch).Rows...)
			return nil
		}))
		require.Equal(t, whole(f.take(order)).Rows, rows)
	})
}

func TestAFileOfTheFirstReleaseOpens(t *testing.T) {
	packed, err := os.ReadFile("testdata/b189804.parquet.gz")
	require.NoError(t, err)
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	require.NoError(t, err)
	data, err := io.ReadAll(unpacked)
	require.NoError(t, err)
	const repeats = 44_000
	want := everyType(t, repeats)
	s, _ := open(t, data)
	require.Len(t, s.groups, 2)
	require.Equal(t, time.UTC, s.Zone())
	require.True(t, bytes.Equal(encode(t, want, JSON), download(t, s, Selection{}, JSON)))

	order, err := s.Sort("n", false)
	require.NoError(t, err)
	page, err := s.Page(Selection{Order: order, Offset: repeats - 1, Limit: 2})
	require.NoError(t, err)
	require.Equal(t, whole(want.take(Order{3*repeats - 1, 0})).Rows, page.Rows)
}

func TestOnlyWhatIsNeededIsRead(t *testing.T) {
	const groups = 20
	data := encode(t, orders(t, groups*pagedGroups.rows), Parquet)
	s, metered := open(t, data)
	require.Less(t, metered.read, 4<<10, "the index")

	page, err := s.Page(Selection{Offset: 50_000, Limit: 50})
	require.NoError(t, err)
	require.Equal(t, []any{int64(50_000), int64(50_049)}, []any{page.Rows[0][0], page.Rows[49][0]})
	require.Less(t, metered.read, 3*len(data)/groups/2, "one group")

	metered.read = 0
	_, err = s.Sort("region", false)
	require.NoError(t, err)
	require.Less(t, metered.read, len(data)/8, "one column")
	require.Equal(t, data, download(t, s, Selection{Local: true}, Parquet))
}

func TestOtherReadersSkipTheIndex(t *testing.T) {
	rows := (indexedAbove + 1) * pagedGroups.rows
	data := encode(t, orders(t, rows), Parquet)
	require.Contains(t, string(data[len(data)-indexTail:]), indexMark)
	first, err := file.NewParquetReader(bytes.NewReader(data))
	require.NoError(t, err)
	second, err := otherparquet.OpenFile(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	require.Equal(t, []int64{int64(rows), int64(rows)}, []int64{first.NumRows(), second.NumRows()})
}

func longCells(t require.TestingT, rows, size int) *Frame {
	b := NewBuilder([]Column{{"n", Integer}, {"body", Text}})
	for i := range rows {
		b.Column(0).Int(int64(i * 7919 % rows))
		b.Column(1).Text(strings.Repeat(fmt.Sprintf("%07d ", i), size/8))
	}
	f, err := b.Frame(false)
	require.NoError(t, err)
	return f
}

func TestGroupsAreBoundedInBytes(t *testing.T) {
	for size, groups := range map[int]int{4 << 20: 6, 1 << 20: 2} {
		require.Len(t, store(t, longCells(t, 6, size)).groups, groups)
	}
}

func TestRowsStopAtASize(t *testing.T) {
	f := longCells(t, 10, 1000)
	s := store(t, f)
	const rowBytes = len(`[0,""],`) + 1000
	for room, rows := range map[int]int{rowBytes - 1: 0, rowBytes: 1, 4*rowBytes - 1: 3, 1 << 20: 8} {
		want := f.Head(rows)
		require.Equal(t, want, f.HeadWithin(8, int64(room)))
		require.Equal(t, want, f.Head(8).Within(int64(room)))
		page, err := s.Page(Selection{Limit: 8, MaxBytes: int64(room)})
		require.NoError(t, err)
		require.Equal(t, want, page)
	}
}

// heapGauge notes the most live memory that it sees, at some of the writes to it.
type heapGauge struct {
	idle, peak int64
	unseen     int
}

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func newHeapGauge() *heapGauge {
	runtime.GC() // pools empty on the second
	return &heapGauge{idle: liveBytes()}
}

func (g *heapGauge) Write(b []byte) (int, error) {
	if g.unseen -= len(b); g.unseen < 0 {
		g.peak, g.unseen = max(g.peak, liveBytes()-g.idle), 4<<20
	}
	return len(b), nil
}

func TestAWriteHoldsNoMoreThanItSaid(t *testing.T) {
	for _, s := range []*Stored{store(t, longCells(t, 200_000, 200)), store(t, longCells(t, 10, 4<<20))} {
		order, err := s.Sort("n", true)
		require.NoError(t, err)
		for _, format := range []Format{JSON, CSV, Arrow, Parquet} {
			for _, selection := range []Selection{{}, {Order: order}, {Order: order, Limit: 5}} {
				gauge := newHeapGauge()
				require.NoError(t, s.Write(gauge, selection, WriteOptions{Format: format}))
				require.LessOrEqual(t, gauge.peak, s.WriteMemory(selection, format)+64<<10, "%s, sorted: %t", format, selection.Order != nil)
			}
		}
		f, err := s.Frame()
		require.NoError(t, err)
		require.InDelta(t, 1.25, float64(s.FrameMemory())/float64(f.Bytes()), 0.25)
		require.Less(t, s.SortMemory("n"), f.Bytes()/5)
	}
}

func TestAWorkbookFollowsTheOrder(t *testing.T) {
	s := storeInGroups(t, column(t, Text, "b", nil, "C", "a"), 1, false)
	order, err := s.Sort("v", true)
	require.NoError(t, err)
	for offset, want := range map[int][][]string{0: {{"v"}, {"C"}, {"b"}, {"a"}}, 9: {{"v"}}} {
		book, err := excelize.OpenReader(bytes.NewReader(download(t, s, Selection{Order: order, Offset: offset}, XLSX)))
		require.NoError(t, err)
		rows, err := book.GetRows(sheetName)
		require.NoError(t, err)
		require.Equal(t, want, rows)
	}
}

func TestAStoredTableRefusesBeforeItWrites(t *testing.T) {
	cells := make([]any, 3*batchBytes/1000)
	for i := range cells {
		cells[i] = strings.Repeat("x", 1000)
	}
	s := store(t, column(t, Text, append(cells, strings.Repeat("x", 40_000))...))
	var out bytes.Buffer
	require.ErrorContains(t, s.Write(&out, Selection{}, WriteOptions{Format: XLSX}), fmt.Sprintf("row %d of column", s.NumRows()))
	require.ErrorContains(t, s.Write(&out, Selection{Offset: -1}, WriteOptions{}), "must not be negative")
	require.ErrorContains(t, s.Write(&out, Selection{Order: Order{0}}, WriteOptions{}), "the order has 1 rows")
	require.ErrorContains(t, s.Write(&out, Selection{}, WriteOptions{Format: "xml"}), "unknown format")
	require.Zero(t, out.Len())
	_, err := s.Sort("nope", false)
	require.ErrorContains(t, err, `cannot sort by "nope"`)
}

func TestAFailedReadEndsTheWork(t *testing.T) {
	s, metered := open(t, encode(t, orders(t, 3), Parquet))
	metered.broken = errors.New("the store has gone")
	for _, format := range []Format{JSON, CSV, Arrow, Parquet, XLSX} {
		require.ErrorIs(t, s.Write(io.Discard, Selection{}, WriteOptions{Format: format}), metered.broken, format)
	}
	_, err := OpenParquet(metered, int64(len(metered.data)))
	require.ErrorIs(t, err, metered.broken)
}
