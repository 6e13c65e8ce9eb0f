package ingest_test

import (
	"archive/zip"
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/metrics"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"quern/internal/ingest"
)

// BenchmarkRead reads 20 MB and then 200 MB in each format, and reports the larger file's cost as a multiple of the smaller's.
func BenchmarkRead(b *testing.B) {
	for _, format := range []string{"csv", "jsonl", "xlsx"} {
		var firstSeconds, firstPeak float64
		for _, megabytes := range []int64{20, 200} {
			b.Run(fmt.Sprintf("%s/%dMB", format, megabytes), func(b *testing.B) {
				path := writeOrders(b, format, megabytes<<20)
				b.SetBytes(megabytes << 20)
				peak, before := watchHeap(), cpuSeconds()
				for b.Loop() {
					_, err := ingest.Read(b.Context(), path, "orders", b.TempDir(), ingest.Options{MaxBytes: 256 << 20})
					require.NoError(b, err)
				}
				seconds, peakMB := (cpuSeconds()-before)/float64(b.N), peak()
				if firstSeconds == 0 {
					firstSeconds, firstPeak = seconds, peakMB
				}
				b.ReportMetric(seconds, "cpu-s")
				b.ReportMetric(peakMB, "peak-heap-MB")
				b.ReportMetric(seconds/firstSeconds, "x-time")
				b.ReportMetric(peakMB/firstPeak, "x-memory")
			})
		}
	}
}

// cpuSeconds is steadier than the clock on a busy machine.
func cpuSeconds() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

// watchHeap samples the heap until the returned function is called, which gives its peak in MB.
func watchHeap() func() float64 {
	runtime.GC()
	peak := make(chan float64)
	go func() {
		sample, most := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}, uint64(0)
		for {
			metrics.Read(sample)
			most = max(most, sample[0].Value.Uint64())
			select {
			case peak <- float64(most) / (1 << 20):
				return
			case <-time.After(5 * time.Millisecond):
			}
		}
	}()
	return func() float64 { return <-peak }
}

var orderRows = map[string][2]string{
	"csv":   {"id,customer,day,amount,share,note\n", "%d,Customer %d,%02d/%02d/2024,\"%d,%03d.50\",0.%06d,%x\n"},
	"jsonl": {"", `{"id":%d,"customer":"Customer %d","day":"%02d/%02d/2024","amount":%d%03d.5,"share":0.%06d,"note":"%x"}` + "\n"},
	"xlsx": {"<worksheet><sheetData>", `<row><c><v>%d</v></c><c t="str"><v>Customer %d</v></c><c s="1"><v>4%02d%02d</v></c>` +
		`<c><v>%d%03d.5</v></c><c><v>0.%06d</v></c><c t="str"><v>%x</v></c></row>`},
}

func writeOrders(b *testing.B, format string, size int64) string {
	file, err := os.Create(filepath.Join(b.TempDir(), "orders"))
	require.NoError(b, err)
	var sheet io.Writer = file
	archive := zip.NewWriter(file)
	if format == "xlsx" {
		for name, content := range workbookParts("", "") {
			part, _ := archive.Create(name)
			_, _ = io.WriteString(part, content)
		}
		sheet, _ = archive.Create("xl/s.xml")
	}
	out, random := bufio.NewWriter(sheet), rand.New(rand.NewPCG(1, 2))
	_, _ = out.WriteString(orderRows[format][0])
	for id, written := 0, int64(0); written < size; id++ {
		_, _ = fmt.Fprintf(out, orderRows[format][1], id, random.IntN(50_000), 1+random.IntN(28), 1+random.IntN(12),
			1+random.IntN(99), random.IntN(1000), random.IntN(1e6), random.Uint64())
		if id%1000 == 0 {
			written, _ = file.Seek(0, io.SeekCurrent)
		}
	}
	require.NoError(b, out.Flush())
	if format == "xlsx" {
		_, _ = io.WriteString(sheet, "</sheetData></worksheet>")
		require.NoError(b, archive.Close())
	}
	require.NoError(b, file.Close())
	return file.Name()
}
