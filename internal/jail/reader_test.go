package jail_test

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"quern/internal/jail"
)

const readerUnderTest = "reader-under-test"

func init() {
	if os.Args[0] != readerUnderTest {
		return
	}
	if err := jail.BecomeReader(1 << 30); err != nil {
		panic(err)
	}
	canary, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	second := func(_ any, err error) error { return err }
	for attempt, err := range map[string]error{
		"read-own":    second(os.ReadFile("own")),
		"read-canary": second(os.ReadFile(canary)),
		"write":       os.WriteFile("own", nil, 0o600),
		"remove":      os.Remove("own"),
		"socket":      second(unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)),
		"program":     unix.Exec("/proc/self/exe", []string{"again", "-test.list=^$"}, nil),
		"signal":      unix.Kill(os.Getpid(), 0),
		"memory":      second(unix.Mmap(-1, 0, 2<<30, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)),
	} {
		fmt.Printf("%s=%t ", attempt, err == nil)
	}
	fmt.Printf("secret=%t", os.Getenv("READER_SECRET") != "")
	os.Exit(0)
}

func TestAReaderCanOnlyReadItsFolder(t *testing.T) {
	dir, canary := t.TempDir(), filepath.Join(t.TempDir(), "canary")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "own"), []byte("x"), 0o600))
	require.NoError(t, os.WriteFile(canary, []byte("x"), 0o600))
	t.Setenv("READER_SECRET", "x")

	var report bytes.Buffer
	exited, err := jail.StartReader(&exec.Cmd{Stdin: strings.NewReader(canary), Stdout: &report, Stderr: &report}, readerUnderTest, dir)
	require.NoError(t, err)
	require.NoError(t, <-exited, report.String())
	assert.ElementsMatch(t,
		strings.Fields("read-own=true read-canary=false write=false remove=false socket=false program=false signal=false memory=false secret=false"),
		strings.Fields(report.String()))
	_, err = os.ReadFile(canary)
	assert.NoError(t, err, "the parent is not confined")
}
