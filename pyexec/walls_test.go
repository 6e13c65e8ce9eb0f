package pyexec

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
)

func TestWalls(t *testing.T) {
	t.Parallel()
	for name, pool := range map[string]func(testing.TB) *Pool{"analysis": analysis, "workspace": workspace} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkWalls(t, pool(t))
		})
	}
}

// checkWalls tries the walls that both profiles have, on a canary file and a listener of its own.
func checkWalls(t *testing.T, pool *Pool) {
	a := newAnalyst(t, pool, nil)
	canary := filepath.Join(t.TempDir(), "canary")
	require.NoError(t, os.WriteFile(canary, []byte("canary"), 0o666))
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	defer func() { _ = listener.Close() }()

	for code, mention := range map[string]string{
		fmt.Sprintf("open(%q)", canary):                 "FileNotFoundError",
		fmt.Sprintf("open('/work/../..' + %q)", canary): "FileNotFoundError",
		"open(pd.__file__ + '.new', 'w')":               "Read-only",
		"open('/new', 'w')":                             "Read-only",
		"open('/skills/new', 'w')":                      "Read-only",
		fmt.Sprintf("import socket; socket.create_connection(('127.0.0.1', %d), 2)", listener.Addr().(*net.TCPAddr).Port): "no network",
		// No audit hook refuses these, so they show the filter.
		"import socket; socket.socket(socket.AF_UNIX)":                                          "Operation not permitted",
		"import resource; resource.setrlimit(resource.RLIMIT_NPROC, (1, 1))":                    "not allowed",
		"import os; os.sched_setaffinity(0, {0})":                                               "Operation not permitted",
		"import socket; a, b = socket.socketpair()\nwith a, b: socket.send_fds(a, [b'x'], [0])": "Operation not permitted",
		"import os; os.chroot('/work')":                                                         "Operation not permitted",
		fmt.Sprintf("import os; os.kill(%d, 0)", os.Getpid()):                                   "ProcessLookupError",
	} {
		a.fails(Step{Code: code}, fault.CodeError, mention)
	}
	require.NoError(t, listener.SetDeadline(time.Now().Add(time.Millisecond)))
	_, err = listener.Accept()
	assert.ErrorIs(t, err, os.ErrDeadlineExceeded)
	assert.Equal(t, `[[4]]`, a.rows("def is_open(fd):\n    try: return bool(os.fstat(fd))\n    except OSError: return False\n"+
		"sum(map(is_open, range(1024)))"), "the three streams and the channel")
	checkKernelView(t, a.box.Pid())
}

func checkKernelView(t *testing.T, pid int) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	require.NoError(t, err)
	for _, line := range []string{"CapPrm:\t0+", "CapEff:\t0+", "CapBnd:\t0+", "CapAmb:\t0+", "NoNewPrivs:\t1", "Seccomp:\t2", "Uid:\t[1-9].*"} {
		assert.Regexp(t, "(?m)^"+line+"$", string(status))
	}
	for _, kind := range []string{"user", "pid", "mnt", "net", "ipc", "uts"} {
		own, err := os.Readlink(fmt.Sprintf("/proc/%d/ns/%s", pid, kind))
		require.NoError(t, err)
		zygotes, err := os.Readlink(fmt.Sprintf("/proc/%d/ns/%s", parentOf(pid), kind))
		require.NoError(t, err)
		assert.NotEqual(t, zygotes, own)
	}
}

func TestAnalysisRunsNoProgramOrNativeCode(t *testing.T) {
	a := newAnalyst(t, analysis(t), nil)
	a.succeeds(Step{Code: "import ctypes, mmap, os, subprocess, sys"})
	for code, mention := range map[string]string{
		"subprocess.run([sys.executable, '-c', 'pass'])":          "cannot start programs",
		"os.system('exit 0')":                                     "cannot start programs",
		"os.fork()":                                               "cannot start programs",
		"ctypes.CDLL(None).getpid()":                              "ctypes",
		"ctypes.memset(ctypes.create_string_buffer(1), 0, 1)":     "ctypes",
		"ctypes.cast(ctypes.memset, ctypes.CFUNCTYPE(None))()":    "ctypes",
		"ctypes.CFUNCTYPE(ctypes.c_int)(lambda: 1)()":             "ctypes",
		"ctypes.pythonapi.Py_IsInitialized()":                     "ctypes",
		"mmap.mmap(-1, 4096, prot=mmap.PROT_READ|mmap.PROT_EXEC)": "Operation not permitted",
		// This starts a process with no audit event, so it shows the filter.
		"from multiprocessing.util import spawnv_passfds; spawnv_passfds(sys.executable.encode(), ['python'], [])": "Operation not permitted",
		"import shutil, _bz2; shutil.copy(_bz2.__file__, 'copied.so'); import copied":                              "ImportError",
	} {
		a.fails(Step{Code: code}, fault.CodeError, mention)
	}
	a.fails(Step{Kind: "shell", Code: "true"}, fault.CodeError, "workspace")
	assert.Equal(t, `[[false]]`, a.rows("os.path.exists('/proc') or os.path.exists('/bin/sh')"))
}

func TestSessionsShareNothing(t *testing.T) {
	first, second := newAnalyst(t, analysis(t), nil), newAnalyst(t, analysis(t), nil)
	first.succeeds(Step{Code: "left = pd.left = 1; open('left', 'w').close(); open('/tmp/left', 'w').close()"})
	assert.Equal(t, `[[false]]`, second.rows("import os; any(['left' in globals(), hasattr(pd, 'left'), os.listdir(), os.listdir('/tmp')])"))
	for _, draw := range []string{"np.random.rand()", "__import__('random').random()", "stats.norm.rvs()"} {
		assert.NotEqual(t, first.rows(draw), second.rows(draw), draw)
	}
	environment := second.rows("list(os.environ.values())")
	assert.NotContains(t, environment, os.Getenv("PATH"))
}

func TestForgedRepliesEndOnlyTheirOwnStep(t *testing.T) {
	const forge = `import os, stat, struct
def is_socket(fd):
    try: return stat.S_ISSOCK(os.fstat(fd).st_mode)
    except OSError: return False
channel = next(filter(is_socket, range(1024)))
def forge(body, after=b''): os.write(channel, struct.pack('<I', len(body)) + body + after)
`
	a := newAnalyst(t, analysis(t), nil)
	for code, mention := range map[string]string{
		`os.write(channel, b'\xff' * 4)`:                            "garbled",
		`forge(b'{"status": "ok", "table_bytes": 99999999999}')`:    "garbled",
		`forge(b'{"status": "ok", "table_bytes": 8}', b'\xff' * 8)`: "table cannot be read",
		`os._exit(3)`: "exit status 3",
		`np.lib.stride_tricks.as_strided(np.ones(1), (2,), (2**50,))[1]`: "segmentation fault",
	} {
		a.fails(Step{Code: forge + code}, fault.CodeError, mention)
		a.Release()
	}
	assert.Equal(t, `[[2]]`, a.rows("1 + 1"))
}
