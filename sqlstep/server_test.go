package sqlstep_test

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// freePort is a port on loopback on which nothing listens.
func freePort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	_, port, err := net.SplitHostPort(listener.Addr().String())
	require.NoError(t, err)
	return port
}

// startServer runs a program until the test ends, and shows the end of its output if the test fails.
func startServer(t *testing.T, program string, arguments ...string) {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	server := exec.Command(program, arguments...)
	server.Dir, server.Stdout, server.Stderr = filepath.Dir(log.Name()), log, log
	server.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		_, _, _ = server.Process.Kill(), server.Wait(), log.Close()
		if output, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("%s: %s", program, output[max(len(output)-1500, 0):])
		}
	})
}

func awaitServer(t *testing.T, ready func() bool) {
	t.Helper()
	require.Eventually(t, ready, 5*time.Minute, 100*time.Millisecond, "the server did not start")
}
