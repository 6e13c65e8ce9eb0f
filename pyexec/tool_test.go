package pyexec

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/internal/local"
)

func newTool(t *testing.T, script string, limits Limits) Tool {
	runtime, err := local.Install(t.Context(), local.Analysis, os.Stderr)
	require.NoError(t, err)
	return Tool{Runtime: runtime, Script: []byte("import os\nos.mkdir('out')\n" + script), Limits: limits}
}

func TestAToolTurnsFilesIntoFiles(t *testing.T) {
	made, err := newTool(t, "open('out/loud', 'w').write(open('word').read().upper())", Limits{}).Run(t.Context(), map[string][]byte{"word": []byte("quern")})
	require.NoError(t, err)
	assert.Equal(t, map[string][]byte{"loud": []byte("QUERN")}, made)
}

func TestAToolThatFailsNamesTheCause(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	hostFile := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(hostFile, nil, 0o644))
	connect := fmt.Sprintf("import socket\nsocket.create_connection(('127.0.0.1', %d))", listener.Addr().(*net.TCPAddr).Port)

	for _, c := range []struct {
		script string
		limits Limits
		class  fault.Class
		says   string
	}{
		{connect, Limits{}, fault.CodeError, "PermissionError"},
		{fmt.Sprintf("open(%q)", hostFile), Limits{}, fault.CodeError, "FileNotFoundError"},
		{"import time\ntime.sleep(60)", Limits{Timeout: 200 * time.Millisecond}, fault.Timeout, "200ms"},
		{"import time\nheld = b'x' * (200 << 20)\ntime.sleep(20)", Limits{MemoryMB: 32}, fault.MemoryLimit, "32 MB"},
		{"open('out/large', 'wb').write(bytes(2 << 20))", Limits{OutputMB: 1}, fault.OutputLimit, "1 MB"},
	} {
		_, err := newTool(t, c.script, c.limits).Run(t.Context(), nil)
		require.ErrorContains(t, err, c.says)
		assert.Equal(t, c.class, fault.From(err, "").Class, c.script)
	}
}

func TestAToolEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	_, err := newTool(t, "import time\ntime.sleep(600)", Limits{Timeout: time.Hour}).Run(ctx, nil)
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}
