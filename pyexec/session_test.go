package pyexec

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"quern/fault"
	"quern/frame"
)

func TestALostJailIsAnnouncedOnce(t *testing.T) {
	a := newAnalyst(t, analysis(t), nil)
	assert.False(t, a.Live())
	assert.False(t, a.succeeds(Step{Code: "kept = 1"}).Restarted)
	assert.True(t, a.Live())

	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err := a.Run(ctx, Step{Code: "while True: pass"})
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.False(t, a.Live())
	assert.True(t, a.fails(Step{Code: "kept"}, fault.CodeError, "NameError").Restarted)
	assert.False(t, a.succeeds(Step{Code: "1"}).Restarted)

	time.AfterFunc(400*time.Millisecond, a.Release)
	a.fails(Step{Code: "import time; time.sleep(20)"}, fault.Interrupted, "shut down")
	assert.True(t, a.succeeds(Step{Code: "1"}).Restarted)
	a.Close()
	a.fails(Step{Code: "1"}, fault.SandboxUnavailable, "closed")

	moved := analyst{analysis(t).Session(SessionOptions{Restarted: true}), t}
	defer moved.Close()
	assert.True(t, moved.succeeds(Step{Code: "1"}).Restarted)
}

func TestAJailIsStoppedBetweenSteps(t *testing.T) {
	a := newAnalyst(t, analysis(t), nil)
	a.succeeds(Step{Code: "import threading\ndef spin():\n    while True: pass\nthread = threading.Thread(target=spin); thread.start()"})
	assert.Eventually(t, func() bool { return statusOf(a.box.Pid(), "State") == "T" }, 5*time.Second, time.Millisecond)
	assert.Equal(t, `[[true]]`, a.rows("thread.is_alive()"))
}

func TestFilesFollowTheStore(t *testing.T) {
	store := memoryStore{"in/a.txt": "one", "same.txt": "same", "gone.txt": "x"}
	a := newAnalyst(t, analysis(t), store)
	outcome := a.fails(Step{Code: `import os
open('in/a.txt', 'a').write(' two'); open('new.txt', 'w').write('new'); os.remove('gone.txt'); os.chmod('new.txt', 0)
os.symlink('/etc/passwd', 'link'); os.symlink('/tmp', 'dir'); open('bad\n', 'w').close(); 1 / 0`}, fault.CodeError, "ZeroDivisionError")
	assert.Equal(t, []string{"in/a.txt", "new.txt"}, pathsOf(outcome.Files))
	assert.Equal(t, memoryStore{"in/a.txt": "one two", "same.txt": "same", "new.txt": "new"}, store)

	store["same.txt"], store["link"], store["dir/b.txt"] = "uploaded", "plain", "b"
	delete(store, "new.txt")
	assert.Equal(t, `[["uploaded"],["plain"],["[]"],["False"]]`,
		a.rows("[open('same.txt').read(), open('link').read(), str(os.listdir('/tmp')), str(os.path.exists('new.txt'))]"))

	a.fails(Step{Code: "open('in/a.txt', 'w').write('half'); os._exit(1)"}, fault.CodeError, "exit status 1")
	outcome = a.succeeds(Step{Code: "open('in/a.txt').read()"})
	assert.Equal(t, `[["one two"]]`, rowsOf(t, outcome.Table), "a killed step changes no file")
	assert.Empty(t, outcome.Files)
}

func TestFilesThatWouldFloodTheStoreAreRefused(t *testing.T) {
	store := memoryStore{}
	a := newAnalyst(t, analysis(t), store)
	a.fails(Step{Code: "open('hole', 'w').truncate(1 << 40)"}, fault.OutputLimit, "disk limit of 256 MB")
	a.fails(Step{Code: "for n in range(1001): open(str(n), 'w').close()"}, fault.OutputLimit, "1000 files")
	assert.Empty(t, store)
}

func TestSkillsAreReadOnlyAndLastOneStep(t *testing.T) {
	a := newAnalyst(t, analysis(t), nil)
	skills := map[string]fs.FS{"tidy": fstest.MapFS{"scripts/tidy.py": {Data: []byte("answer = 42")}}}
	outcome := a.succeeds(Step{Code: "import sys; sys.path.append('/skills/tidy/scripts'); import tidy; tidy.answer", Skills: skills})
	assert.Equal(t, `[[42]]`, rowsOf(t, outcome.Table))
	a.fails(Step{Code: "open(tidy.__file__, 'w')", Skills: skills}, fault.CodeError, "Read-only")
	a.fails(Step{Code: "open(tidy.__file__)"}, fault.CodeError, "FileNotFoundError")
	a.fails(Step{Code: "1", Skills: map[string]fs.FS{"../work": skills["tidy"]}}, fault.CodeError, "name of a skill")
}

func TestConcurrentSessionsGetTheirOwnData(t *testing.T) {
	pool := analysis(t)
	var clients errgroup.Group
	for client := range 32 {
		input := Input{Name: "df", Frame: oneColumn(t, frame.Integer, client)}
		clients.Go(func() error {
			session := pool.Session(SessionOptions{})
			defer session.Close()
			outcome, err := session.Run(t.Context(), Step{Code: "print(df.v[0]); df", Inputs: []Input{input}})
			if err == nil && (outcome.Stdout != fmt.Sprintln(client) || outcome.Table.Value(0, 0) != int64(client)) {
				return fmt.Errorf("client %d got %q", client, outcome.Stdout)
			}
			return err
		})
	}
	require.NoError(t, clients.Wait())
}

func TestEndedJailsLeaveNoDescriptors(t *testing.T) {
	pool := analysis(t)
	descriptors := func() int {
		open, err := os.ReadDir("/proc/self/fd")
		require.NoError(t, err)
		return len(open)
	}
	const slack = 40 // for spares that are being replaced
	before := descriptors()
	for i := range 2 * slack {
		session := pool.Session(SessionOptions{})
		// Some of these are cancelled while their jail is being made, and some while it runs.
		ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i)*250*time.Microsecond)
		_, _ = session.Run(ctx, Step{Code: []string{"1", "1 / 0", "import os; os._exit(1)", "while True: pass"}[i%4]})
		cancel()
		session.Close()
	}
	assert.Eventually(t, func() bool { return descriptors() < before+slack }, 10*time.Second, 10*time.Millisecond)
}
