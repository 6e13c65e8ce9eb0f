package pgtest

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// The pool is small and taken in turns, so that a client which relies on its session soon meets another.
const bouncerConfig = `[databases]
* = host=%s port=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = trust
auth_file = users.txt
pool_mode = transaction
default_pool_size = 10
server_round_robin = 1
max_client_conn = 200
log_connections = 0
log_disconnections = 0
`

// Bouncer puts a real PgBouncer, in transaction mode, before the server of a URL from Database or As.
// It returns the same URL through it, which works for that URL's user until the test ends.
func Bouncer(t testing.TB, databaseURL string) string {
	t.Helper()
	onPath, _ := exec.LookPath("pgbouncer")
	address, err := url.Parse(databaseURL)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())

	dir := t.TempDir()
	config := fmt.Appendf(nil, bouncerConfig, address.Hostname(), address.Port(), listener.Addr().(*net.TCPAddr).Port)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "pgbouncer.ini"), config, 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "users.txt"), fmt.Appendf(nil, "%q \"\"\n", address.User.Username()), 0o644))
	log, err := os.Create(filepath.Join(dir, "log"))
	require.NoError(t, err)

	bouncer := exec.Command(cmp.Or(onPath, "/usr/sbin/pgbouncer"), "pgbouncer.ini")
	bouncer.Stdout, bouncer.Stderr, bouncer.SysProcAttr = log, log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	bouncer.Dir = dir
	if os.Geteuid() == 0 { // which PgBouncer refuses to run as
		const nobody = 65534
		require.NoError(t, os.Chmod(filepath.Dir(dir), 0o755))
		require.NoError(t, os.Chmod(dir, 0o755))
		bouncer.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	require.NoError(t, bouncer.Start(), "this test needs PgBouncer: apt-get install pgbouncer")
	t.Cleanup(func() {
		_, _, _ = bouncer.Process.Kill(), bouncer.Wait(), log.Close()
		if output, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("pgbouncer: %s", output[max(len(output)-1500, 0):])
		}
	})

	address.Host = listener.Addr().String()
	require.Eventually(t, func() bool {
		conn, err := net.Dial("tcp", address.Host)
		return err == nil && conn.Close() == nil
	}, time.Minute, 10*time.Millisecond, "PgBouncer did not start")
	return address.String()
}
