package frame

import (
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
