package pyexec

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/frame"
	"quern/internal/local"
)

// Loading Python takes seconds, so the tests share one pool of each kind.
var (
	analysis  = sharedPool(local.Analysis, Options{})
	workspace = sharedPool(local.Workspace, Options{Profile: Workspace, Spares: 1})
	started   sync.Map
)

func TestMain(m *testing.M) {
	if runtime := os.Getenv(hostVariable); runtime != "" {
		actAsHost(runtime)
	}
	code := m.Run()
	for pool := range started.Range {
		pool.(*Pool).Close()
	}
	os.Exit(code)
}

func sharedPool(env local.Env, options Options) func(testing.TB) *Pool {
	start := sync.OnceValues(func() (pool *Pool, err error) {
		if options.Runtime, err = local.Install(context.Background(), env, os.Stderr); err != nil {
			return nil, err
		}
		if pool, err = Start(context.Background(), options); err == nil {
			started.Store(pool, true)
		}
		return pool, err
	})
	return func(t testing.TB) *Pool {
		pool, err := start()
		require.NoError(t, err)
		return pool
	}
}

// analyst runs steps in one session and checks how they end.
type analyst struct {
	*Session
	t testing.TB
}

func newAnalyst(t testing.TB, pool *Pool, files FileStore) analyst {
	session := pool.Session(SessionOptions{Files: files})
	t.Cleanup(session.Close)
	return analyst{session, t}
}

func (a analyst) succeeds(step Step) Outcome {
	a.t.Helper()
	outcome, err := a.Run(a.t.Context(), step)
	require.NoError(a.t, err, "%s\n%s", step.Code, outcome.Stderr)
	return outcome
}

// rows gives the table of a Python step as JSON.
func (a analyst) rows(code string, inputs ...Input) string {
	a.t.Helper()
	return rowsOf(a.t, a.succeeds(Step{Code: code, Inputs: inputs}).Table)
}

func (a analyst) fails(step Step, class fault.Class, mention string) Outcome {
	a.t.Helper()
	outcome, err := a.Run(a.t.Context(), step)
	var failure *fault.Error
	require.ErrorAs(a.t, err, &failure, step.Code)
	require.Equal(a.t, class, failure.Class, "%s\n%s", step.Code, failure.Message)
	require.Contains(a.t, failure.Message, mention, step.Code)
	return outcome
}

func rowsOf(t testing.TB, table *frame.Frame) string {
	t.Helper()
	require.NotNil(t, table)
	text, err := json.Marshal(table.Head(table.NumRows()).Rows)
	require.NoError(t, err)
	return string(text)
}

func oneColumn(t testing.TB, kind frame.Type, values ...any) *frame.Frame {
	rows := make([][]any, len(values))
	for i, value := range values {
		rows[i] = []any{value}
	}
	table, err := frame.New([]frame.Column{{Name: "v", Type: kind}}, rows)
	require.NoError(t, err)
	return table
}

func asParquet(t testing.TB, table *frame.Frame) []byte {
	var encoded bytes.Buffer
	require.NoError(t, table.Write(&encoded, frame.WriteOptions{Format: frame.Parquet}))
	return encoded.Bytes()
}

func asStored(t testing.TB, table *frame.Frame) *frame.Stored {
	encoded := asParquet(t, table)
	stored, err := frame.OpenParquet(bytes.NewReader(encoded), int64(len(encoded)))
	require.NoError(t, err)
	return stored
}

// memoryStore is a FileStore of paths and contents.
type memoryStore map[string]string

func (s memoryStore) file(path string) File {
	return File{ID: path, Path: path, Size: int64(len(s[path])), SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(s[path])))}
}

func (s memoryStore) List(context.Context) (files []File, _ error) {
	for path := range s {
		files = append(files, s.file(path))
	}
	return files, nil
}

func (s memoryStore) Open(_ context.Context, path string) (io.ReadCloser, error) {
	content, ok := s[path]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return io.NopCloser(bytes.NewBufferString(content)), nil
}

func (s memoryStore) Save(_ context.Context, path string, content io.Reader) (File, error) {
	data, err := io.ReadAll(content)
	s[path] = string(data)
	return s.file(path), err
}

func (s memoryStore) Remove(_ context.Context, path string) error {
	delete(s, path)
	return nil
}

func pathsOf(files []File) (paths []string) {
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	return paths
}
