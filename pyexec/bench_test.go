package pyexec

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"quern/frame"
)

// No spare rehearses these lines, and none rehearses anything like the last.
var workloads = []struct{ name, imports, code string }{
	{"groupby", "", "result = df.groupby('region').revenue.agg(['sum', 'mean']).reset_index()"},
	{"ols", "import statsmodels.formula.api as smf", "result = smf.ols('revenue ~ quantity', df).fit().params.to_frame()"},
	{"unrehearsed", "", "result = df.assign(r=df.revenue.rank()).melt('region', ['r', 'revenue']).groupby(['variable', 'region']).value.quantile(.9).unstack()"},
}

func orders(t testing.TB, n int) *frame.Frame {
	random := rand.New(rand.NewPCG(1, 2))
	rows := make([][]any, n)
	for i := range rows {
		rows[i] = []any{fmt.Sprint("region ", random.IntN(8)), random.IntN(20), 100 * random.Float64()}
	}
	table, err := frame.New([]frame.Column{{Name: "region", Type: frame.Text}, {Name: "quantity", Type: frame.Integer}, {Name: "revenue", Type: frame.Float}}, rows)
	require.NoError(t, err)
	return table
}

func inFreshJail(b *testing.B, step Step) {
	session := analysis(b).Session(SessionOptions{})
	defer session.Close()
	if _, err := session.Run(b.Context(), step); err != nil {
		b.Error(err)
	}
}

// unjailed starts a plain Python that does the work, Arrow in and out, once for each call of the returned function.
func unjailed(b *testing.B, imports, code, tablePath string) (step, stop func()) {
	cmd := exec.Command(filepath.Join(analysis(b).options.Runtime, "bin", "python"), "testdata/unjailed.py", imports, code, tablePath)
	cmd.Env, cmd.Stderr = []string{"OPENBLAS_NUM_THREADS=1"}, os.Stderr
	requests, err := cmd.StdinPipe()
	require.NoError(b, err)
	output, err := cmd.StdoutPipe()
	require.NoError(b, err)
	require.NoError(b, cmd.Start())
	replies := bufio.NewReader(output)
	step = func() {
		_, _ = fmt.Fprintln(requests)
		_, err := replies.ReadString('\n')
		require.NoError(b, err)
	}
	return step, func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
}

// BenchmarkFreshJail times a 1,000-row step in a fresh jail, in a warm Python and in a cold one, turn by turn, and
// reports the medians. Each waits for a quiet moment first, as a question from a person would find one.
func BenchmarkFreshJail(b *testing.B) {
	table, tablePath := orders(b, 1000), filepath.Join(b.TempDir(), "orders.arrow")
	file, err := os.Create(tablePath)
	require.NoError(b, err)
	require.NoError(b, table.Write(file, frame.WriteOptions{Format: frame.Arrow}))
	require.NoError(b, file.Close())
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			warm, stop := unjailed(b, w.imports, w.code, tablePath)
			defer stop()
			warm()
			var inJail, inWarm, inCold timings
			for b.Loop() {
				inJail.add(func() { inFreshJail(b, Step{Code: w.code, Inputs: []Input{{Name: "df", Frame: table}}}) })
				inWarm.add(warm)
				if len(inCold) <= len(inJail)/5 {
					inCold.add(func() {
						cold, stop := unjailed(b, w.imports, w.code, tablePath)
						cold()
						stop()
					})
				}
			}
			b.ReportMetric(inJail.median(), "ns/op")
			b.ReportMetric(inJail.median()/inWarm.median(), "jail/warm")
			b.ReportMetric(inCold.median()/inJail.median(), "cold/jail")
		})
	}
}

type timings []float64

func (t *timings) add(work func()) {
	time.Sleep(150 * time.Millisecond)
	began := time.Now()
	work()
	*t = append(*t, float64(time.Since(began)))
}

func (t timings) median() float64 { return slices.Sorted(slices.Values(t))[len(t)/2] }

// BenchmarkSaturated gives the whole cost of a step when no CPU is idle: fork, walls, work and teardown.
func BenchmarkSaturated(b *testing.B) {
	step := Step{Code: workloads[0].code, Inputs: []Input{{Name: "df", Frame: orders(b, 1000)}}}
	inFreshJail(b, step)
	b.SetParallelism(16)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			inFreshJail(b, step)
		}
	})
}

// BenchmarkIdleMemory reports the proportional set size of a jail that has run a step, among as many as there are iterations.
func BenchmarkIdleMemory(b *testing.B) {
	var pids []int
	for b.Loop() {
		a := newAnalyst(b, analysis(b), nil)
		a.succeeds(Step{Code: workloads[1].code, Inputs: []Input{{Name: "df", Frame: orders(b, 1000)}}})
		pids = append(pids, a.box.Pid())
		time.Sleep(150 * time.Millisecond)
	}
	var total float64
	for _, pid := range pids {
		var kilobytes float64
		_, err := fmt.Sscan(procField(pid, "smaps_rollup", "Pss"), &kilobytes)
		require.NoError(b, err)
		total += kilobytes / 1024
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(total/float64(len(pids)), "MB/jail")
}

// BenchmarkLargeResult passes a million rows in and back out.
func BenchmarkLargeResult(b *testing.B) {
	step := Step{Code: "df", Inputs: []Input{{Name: "df", Frame: orders(b, 1_000_000)}}, Limits: Limits{OutputMB: 100}}
	analysis(b)
	b.ReportAllocs()
	for b.Loop() {
		inFreshJail(b, step)
	}
}

// BenchmarkLargeInput passes a million rows into a DataFrame.
func BenchmarkLargeInput(b *testing.B) {
	table := orders(b, 1_000_000)
	for name, input := range map[string]Input{"arrow": {Name: "df", Frame: table}, "parquet": {Name: "df", Parquet: asParquet(b, table)}} {
		b.Run(name, func(b *testing.B) {
			analysis(b)
			for b.Loop() {
				inFreshJail(b, Step{Code: "len(df)", Inputs: []Input{input}})
			}
		})
	}
}
