package pyexec

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"quern/fault"
	"quern/frame"
)

func TestLimits(t *testing.T) {
	t.Parallel()
	t.Log(analysis(t).Describe())
	checkLimits(t, analysis(t))
}

func checkLimits(t *testing.T, pool *Pool) {
	a := newAnalyst(t, pool, nil)
	small := Limits{MemoryMB: 100}
	outcome := a.succeeds(Step{Code: "int(np.ones(80 << 20, 'u1').sum())", Limits: small})
	assert.InDelta(t, 80<<20, outcome.PeakMemoryBytes, 40<<20)
	a.fails(Step{Code: "np.ones(140 << 20, 'u1').sum()", Limits: small}, fault.MemoryLimit, "100 MB")
	a.fails(Step{Code: "import mmap\nm = mmap.mmap(-1, 140 << 20)\nfor at in range(0, len(m), 4096): m[at] = 1", Limits: small}, fault.MemoryLimit, "100 MB")
	a.fails(Step{Code: "np.ones(1 << 46)", Limits: small}, fault.MemoryLimit, "100 MB")
	a.succeeds(Step{Code: "held = np.ones(140 << 20, 'u1')", Limits: Limits{MemoryMB: 200}})
	assert.Greater(t, a.MemoryBytes(), int64(140<<20))
	a.fails(Step{Code: "1", Limits: small}, fault.MemoryLimit, "100 MB")

	outcome = a.fails(Step{Code: "print('began', end='')\nwhile True: pass", Limits: Limits{Timeout: 700 * time.Millisecond}}, fault.Timeout, "0.7 s")
	assert.Equal(t, "began", outcome.Stdout)

	const threads = "import threading, time\nfor _ in range(20): threading.Thread(target=time.sleep, args=[9]).start()"
	a.fails(Step{Code: threads, Limits: Limits{Processes: 8}}, fault.CodeError, "can't start new thread")
	a.Release()

	const spin = `import threading, time
def work():
    while time.perf_counter() - wall < 1: np.sort(np.random.rand(200_000))
threads = [threading.Thread(target=work) for _ in range(3)]
wall, cpu = time.perf_counter(), time.process_time()
[t.start() for t in threads]; [t.join() for t in threads]
(time.process_time() - cpu) / (time.perf_counter() - wall) < 1.25`
	assert.Equal(t, `[[true]]`, a.rows(spin), "one core")

	a.fails(Step{Code: "open('/tmp/big', 'wb').write(bytes(3 << 20))", Limits: Limits{DiskMB: 2}}, fault.OutputLimit, "disk limit of 2 MB")
	a.succeeds(Step{Code: "open('/tmp/big', 'wb').write(bytes(3 << 20))", Limits: Limits{DiskMB: 4}})
}

func TestOutputLimitCoversPrintingAndTheTable(t *testing.T) {
	a := newAnalyst(t, analysis(t), nil)
	one := Limits{OutputMB: 1}
	outcome := a.fails(Step{Code: "while True: print('x' * 999)", Limits: one}, fault.OutputLimit, "1 MB")
	assert.Contains(t, outcome.Stdout, "bytes omitted")
	a.fails(Step{Code: "kept = np.ones(200_000); kept", Limits: one}, fault.OutputLimit, "1.5 MB, more than the output limit of 1 MB")
	a.fails(Step{Code: "print('x' * 600_000); kept[:75_000]", Limits: one}, fault.OutputLimit, "1 MB")
	a.fails(Step{Code: "np.ones((4_000_000, 2))", Limits: Limits{MemoryMB: 100}}, fault.OutputLimit, "output limit of 10 MB")
	a.fails(Step{Code: "range(10**10)"}, fault.OutputLimit, "output limit of 10 MB")
	assert.InDelta(t, 600_000, a.succeeds(Step{Code: "kept[:75_000]", Limits: one}).OutputBytes, 1000)
}

func TestInputsCountAgainstMemory(t *testing.T) {
	wide := Input{Name: "df", Frame: oneColumn(t, frame.Text, strings.Repeat("x", 3<<20))}
	newAnalyst(t, analysis(t), nil).fails(Step{Code: "1", Inputs: []Input{wide}, Limits: Limits{MemoryMB: 2}}, fault.MemoryLimit, "inputs take 3 MB")
}

func TestStreamsAreKeptApartAndSurviveTampering(t *testing.T) {
	a := newAnalyst(t, analysis(t), nil)
	outcome := a.succeeds(Step{Code: "import os, sys\nprint('FIRST', 'é' * 10**6, 'LAST'); os.write(2, b'a\\xff\\0')\nkept = os.dup(1); sys.stdout.close()"})
	assert.Regexp(t, `^FIRST é+\n\[… \d+ bytes omitted …\]\né+ LAST\n$`, outcome.Stdout)
	assert.Equal(t, "a\uFFFD\uFFFD", outcome.Stderr)
	assert.Equal(t, "again \\ud800\n", a.succeeds(Step{Code: "print('again', '\\ud800')"}).Stdout)
}
