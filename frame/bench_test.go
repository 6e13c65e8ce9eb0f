package frame

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// orders appends eight columns in the forms that a database driver gives.
func orders(t require.TestingT, rows int) *Frame {
	b := NewBuilder([]Column{
		{"id", Integer}, {"customer", Integer}, {"amount", Decimal}, {"score", Float},
		{"paid", Boolean}, {"region", Text}, {"day", Date}, {"at", TimestampTZ},
	})
	regions := []string{"north", "south", "east", "west"}
	var amount []byte
	for i := range int64(rows) {
		at := time.Unix(1.7e9+61*i, 0).UTC()
		amount = appendScaled(amount[:0], i*7919%100000, 2)
		b.Column(0).Int(i)
		if i%11 == 0 {
			b.Column(1).Null()
		} else {
			b.Column(1).Int(i * 31 % 5000)
		}
		b.Column(2).Bytes(amount)
		b.Column(3).Float(float64(i) / 7)
		b.Column(4).Bool(i%3 == 0)
		b.Column(5).Text(regions[i*i%7%4])
		b.Column(6).Time(at)
		b.Column(7).Time(at)
	}
	f, err := b.Frame(false)
	require.NoError(t, err)
	return f
}

func BenchmarkFrame(b *testing.B) {
	for _, rows := range []int{1, 1000, 1_000_000} {
		f := orders(b, rows)
		run := func(name string, work func() error) {
			b.Run(fmt.Sprintf("%s/%d", name, rows), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					require.NoError(b, work())
				}
			})
		}
		run("build", func() error { orders(b, rows); return nil })
		run("sort", func() error { _, err := f.Page(PageOptions{Limit: 100, SortBy: "amount"}); return err })
		for _, format := range []Format{JSON, CSV, Arrow, Parquet} {
			run("write-"+string(format), func() error { return f.Write(io.Discard, WriteOptions{Format: format}) })
		}
		for format, read := range readers {
			data := encode(b, f, format)
			run("read-"+string(format), func() error { _, err := read(data); return err })
		}
	}
}

// BenchmarkStoredPage opens a table and writes a page of it. The metric is its time over that of a table of 1,000 rows.
func BenchmarkStoredPage(b *testing.B) {
	for name, table := range map[string]func(rows int) *Frame{
		"orders": func(rows int) *Frame { return orders(b, rows) },
		"text":   func(rows int) *Frame { return longCells(b, rows, 200) },
	} {
		small, large := encode(b, table(1000), Parquet), encode(b, table(1_000_000), Parquet)
		b.Run(name, func(b *testing.B) {
			var took [2]time.Duration
			for turn := 0; b.Loop(); turn++ {
				for i, data := range [][]byte{small, large} {
					started := time.Now()
					s, _ := open(b, data)
					require.NoError(b, s.Write(io.Discard, Selection{Offset: turn * 7919 * 50 % s.NumRows(), Limit: 50}, WriteOptions{}))
					took[i] += time.Since(started)
				}
			}
			b.ReportMetric(float64(took[1])/float64(took[0]), "x-small-table")
		})
	}
}

func BenchmarkStoredSort(b *testing.B) {
	s := store(b, orders(b, 1_000_000))
	order, err := s.Sort("amount", true)
	require.NoError(b, err)
	for name, work := range map[string]func() error{
		"sort": func() error { _, err := s.Sort("amount", true); return err },
		"page": func() error {
			return s.Write(io.Discard, Selection{Order: order, Offset: 500_000, Limit: 50}, WriteOptions{})
		},
		"csv": func() error { return s.Write(io.Discard, Selection{Order: order}, WriteOptions{Format: CSV}) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, work())
			}
		})
	}
}

// BenchmarkStoredDownload reports the most live memory that a download of 1M rows holds, and of 10M beside that.
func BenchmarkStoredDownload(b *testing.B) {
	million := orders(b, 1_000_000)
	repeated := func(times int) []byte {
		var out bytes.Buffer
		rows := million.stream()
		rows.each = func(yield func(*Frame) error) (err error) {
			for range times {
				err = errors.Join(err, yield(million))
			}
			return err
		}
		require.NoError(b, rows.write(&out, WriteOptions{Format: Parquet}))
		return out.Bytes()
	}
	files := [][]byte{repeated(1), repeated(10)}
	for _, format := range []Format{JSON, CSV, Arrow, Parquet} {
		b.Run(string(format), func(b *testing.B) {
			var peaks [2]float64
			for b.Loop() {
				for i, data := range files {
					gauge := newHeapGauge()
					s, _ := open(b, data)
					require.NoError(b, s.Write(gauge, Selection{}, WriteOptions{Format: format}))
					peaks[i] = float64(gauge.peak)
				}
			}
			b.ReportMetric(peaks[0]/(1<<20), "MB-for-1M")
			b.ReportMetric(peaks[1]/peaks[0], "x-for-10M")
		})
	}
}
