package e2e

import (
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"quern/internal/apitest"
	"quern/internal/local/pgtest"
)

type object = apitest.Object

const (
	operatorKey = "operator-key-of-the-tests"
	post        = http.MethodPost
)

var (
	sql    = apitest.SQL
	python = apitest.Python
	plan   = apitest.Plan
	nap    = python("nap", "import time; time.sleep(25)")
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// quern is one replica, which can be started again after it has ended. Its embedded client is the operator.
type quern struct {
	apitest.Client
	t       *testing.T
	program string
	dir     string
	env     []string
	flags   []string
	process *exec.Cmd
	exited  chan struct{}
}

func newQuern(t *testing.T, env ...string) *quern {
	// The private database of a test run as root belongs to another user, who cannot enter t.TempDir.
	dir, err := os.MkdirTemp("", "quern-e2e-")
	require.NoError(t, err)
	require.NoError(t, os.Chmod(dir, 0o755))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())

	q := &quern{Client: apitest.New(t, "http://"+listener.Addr().String(), operatorKey), t: t, program: "../bin/quern", dir: dir}
	for _, variable := range os.Environ() {
		if strings.HasPrefix(variable, "QUERN_CACHE_DIR=") || !strings.HasPrefix(variable, "QUERN_") && !strings.HasPrefix(variable, "OPENAI_") {
			q.env = append(q.env, variable)
		}
	}
	q.env = append(append(q.env, "QUERN_ADMIN_KEY="+operatorKey, "QUERN_LOCAL_MODEL=off", "QUERN_DATA_DIR="+q.path("data")), env...)
	t.Cleanup(func() {
		q.stop(syscall.SIGTERM)
		if log := q.log(); t.Failed() {
			t.Log(log[max(0, len(log)-4000):])
		}
		_ = os.RemoveAll(dir)
	})
	return q
}

func (q *quern) path(name string) string { return filepath.Join(q.dir, name) }

func (q *quern) command(args ...string) *exec.Cmd {
	command := exec.Command(q.program, args...)
	command.Env = q.env
	return command
}

func (q *quern) launch() *quern {
	log, err := os.OpenFile(q.path("log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	require.NoError(q.t, err)
	defer func() { _ = log.Close() }()
	process := q.command(append([]string{"serve", "--addr", strings.TrimPrefix(q.BaseURL, "http://")}, q.flags...)...)
	process.Stdout, process.Stderr = log, log
	require.NoError(q.t, process.Start(), "run `make build` first")
	exited := make(chan struct{})
	q.process, q.exited = process, exited
	go func() {
		_ = process.Wait()
		close(exited)
	}()
	return q
}

func (q *quern) ready() *quern {
	q.Until("it is ready", func() bool {
		select {
		case <-q.exited:
			q.t.Fatal("quern has exited")
		default:
		}
		reply, err := q.Try(http.MethodGet, "/readyz", nil)
		return err == nil && reply.Status == http.StatusOK
	})
	return q
}

func (q *quern) start() *quern { return q.launch().ready() }

func (q *quern) stop(signal syscall.Signal) {
	if q.process != nil {
		_ = q.process.Process.Signal(signal)
		<-q.exited
	}
}

func (q *quern) log() string {
	text, _ := os.ReadFile(q.path("log"))
	return string(text)
}

func (q *quern) metrics() string { return string(q.Get("/metrics").OK().Body) }

func readAll(t *testing.T, response *http.Response) string {
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(body)
}
