package pyexec

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/internal/jail"
	"quern/internal/local"
)

// hostVariable makes the test binary a program that holds a jail and waits to be killed.
const hostVariable = "PYEXEC_TEST_HOST"

func actAsHost(runtime string) {
	pool, err := Start(context.Background(), Options{Runtime: runtime, Spares: 1})
	if err != nil {
		panic(err)
	}
	session := pool.Session(SessionOptions{})
	if _, err := session.Run(context.Background(), Step{Code: "1"}); err != nil {
		panic(err)
	}
	fmt.Println(session.box.Pid())
	_, _ = os.Stdin.Read(make([]byte, 1))
	os.Exit(1)
}

func statusOf(pid int, key string) string { return procField(pid, "status", key) }

func procField(pid int, file, key string) string {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	if found := regexp.MustCompile(`(?m)^` + key + `:\s+(\S+)`).FindSubmatch(status); found != nil {
		return string(found[1])
	}
	return ""
}

func parentOf(pid int) int {
	parent, _ := strconv.Atoi(statusOf(pid, "PPid"))
	return parent
}

func requireGone(t *testing.T, pids ...int) {
	for _, pid := range pids {
		require.Eventually(t, func() bool { state := statusOf(pid, "State"); return state == "" || state == "Z" }, 10*time.Second, time.Millisecond)
	}
}

// cgroupsOf lists the folders of the pool's cgroups that a jail is in.
func cgroupsOf(pid int) (dirs []string) {
	membership, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cgroup", pid))
	for _, line := range regexp.MustCompile(`(?m)^\d+:([^:]*):(.*quern-jails-\w+)/`).FindAllStringSubmatch(string(membership), -1) {
		dirs = append(dirs, filepath.Join("/sys/fs/cgroup", line[1], line[2]))
	}
	return dirs
}

func TestNothingOutlivesAKilledHost(t *testing.T) {
	t.Parallel()
	host := exec.Command("/proc/self/exe")
	host.Env, host.Stderr = []string{hostVariable + "=" + analysis(t).options.Runtime}, os.Stderr
	_, err := host.StdinPipe()
	require.NoError(t, err)
	output, err := host.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, host.Start())
	var jailed int
	_, err = fmt.Fscan(bufio.NewReader(output), &jailed)
	require.NoError(t, err)
	zygote, cgroups := parentOf(jailed), cgroupsOf(jailed)
	alive := newAnalyst(t, analysis(t), nil)
	alive.succeeds(Step{Code: "kept = 1"})
	assert.Len(t, cgroups, len(cgroupsOf(alive.box.Pid())))

	require.NoError(t, host.Process.Kill())
	_ = host.Wait()
	requireGone(t, jailed, zygote)
	if next, err := jail.OpenCgroups(); err == nil {
		next.Close()
	}
	for _, dir := range cgroups {
		assert.NoDirExists(t, dir)
	}
	assert.Equal(t, `[[1]]`, alive.rows("kept"), "the sweep spares a living pool")
}

// The pool of this test has no cgroup. Run as root, the test repeats itself as an ordinary user.
func TestAsAnOrdinaryUserWithoutCgroups(t *testing.T) {
	t.Parallel()
	const runtimeVariable = "PYEXEC_TEST_RUNTIME"
	runtime := os.Getenv(runtimeVariable)
	if runtime == "" {
		var err error
		runtime, err = local.Install(t.Context(), local.Workspace, os.Stderr)
		require.NoError(t, err)
	}
	if os.Geteuid() == 0 {
		again := exec.Command("/proc/self/exe", "-test.run=^"+t.Name()+"$")
		again.Env, again.Dir = []string{runtimeVariable + "=" + runtime, "PATH=/nonexistent"}, "/"
		again.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 4242, Gid: 4242}}
		output, err := again.CombinedOutput()
		require.NoError(t, err, string(output))
		return
	}
	for profile, check := range map[Profile]func(*testing.T, *Pool){Analysis: checkLimits, Workspace: checkProcessTreeLimits} {
		t.Run(string(profile), func(t *testing.T) {
			t.Parallel()
			pool, err := Start(t.Context(), Options{Runtime: runtime, Profile: profile, Spares: 1, noCgroups: true})
			require.NoError(t, err)
			defer pool.Close()
			assert.Contains(t, pool.Describe(), "rlimit")
			checkWalls(t, pool)
			check(t, pool)
		})
	}
}

func TestADeadZygoteIsReplaced(t *testing.T) {
	t.Parallel()
	pool, err := Start(t.Context(), Options{Runtime: analysis(t).options.Runtime, Spares: 1})
	require.NoError(t, err)
	defer pool.Close()
	idle, busy := newAnalyst(t, pool, nil), newAnalyst(t, pool, nil)
	idle.succeeds(Step{Code: "kept = 1"})
	busy.succeeds(Step{Code: "import time"})
	jails := []int{idle.box.Pid(), busy.box.Pid()}
	zygote, cgroups := parentOf(jails[0]), cgroupsOf(jails[0])

	time.AfterFunc(time.Second, func() { _ = syscall.Kill(zygote, syscall.SIGKILL) })
	busy.fails(Step{Code: "time.sleep(20)"}, fault.Interrupted, "shut down")
	requireGone(t, jails...)
	assert.True(t, idle.fails(Step{Code: "kept"}, fault.CodeError, "NameError").Restarted)

	last := idle.box.Pid()
	pool.Close()
	requireGone(t, last)
	for _, dir := range cgroups {
		assert.NoDirExists(t, dir)
	}
	idle.fails(Step{Code: "1"}, fault.SandboxUnavailable, "shut down")
}

func TestAMissingRuntimeIsExplained(t *testing.T) {
	_, err := Start(t.Context(), Options{Runtime: t.TempDir()})
	assert.Equal(t, fault.SandboxUnavailable, fault.From(err, "").Class)
	assert.ErrorContains(t, err, "there is no Python in")
}

func TestAJailThatIsNotYetKnownToBeDeadIsWorthAnother(t *testing.T) {
	t.Parallel()
	a := newAnalyst(t, analysis(t), nil)
	a.succeeds(Step{Code: "1"})
	time.AfterFunc(50*time.Millisecond, a.box.Kill)
	step := execution{box: a.box}
	assert.ErrorIs(t, step.abandon(t.Context(), fmt.Errorf("set a limit: %w", syscall.ESRCH)), errStillborn)
}
