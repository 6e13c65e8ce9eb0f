package sqlstep_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/frame"
	"quern/internal/memory"
	"quern/sqlstep"
)

// spools checks that a large result is the same from a spool as from memory.
func (s subject) spools(t *testing.T, source *sqlstep.Source) {
	budget := memory.New(64 << 20)
	ctx, dir := memory.With(t.Context(), budget, ""), t.TempDir()
	spool := frame.NewSpool(func() (*os.File, error) { return os.CreateTemp(dir, "") })
	small, large, err := source.QueryToSpool(ctx, sql("SELECT n FROM numbers"), spool)
	require.NoError(t, err)
	assert.Equal(t, 1000, small.NumRows())
	assert.Nil(t, large)

	q := sqlstep.Query{MaxRows: 999, TimeZone: "Asia/Tokyo", SQL: "SELECT n, rpad('x', 12000, 'y') AS padding" + s.widening + " FROM numbers ORDER BY n"}
	small, large, err = source.QueryToSpool(ctx, q, spool)
	require.NoError(t, err)
	require.Nil(t, small)
	var want, got bytes.Buffer
	require.NoError(t, query(t, source, q).Write(&want, frame.WriteOptions{}))
	require.NoError(t, large.Write(&got, frame.Selection{}, frame.WriteOptions{}))
	assert.True(t, bytes.Equal(want.Bytes(), got.Bytes()), "%.300s\n%.300s", &want, &got)
	assert.True(t, large.Truncated())

	q.MaxBytes = 10 << 20
	_, _, err = source.QueryToSpool(ctx, q, spool)
	assert.Equal(t, fault.MemoryLimit, fault.From(err, "").Class)
	held, _ := budget.Use()
	assert.LessOrEqual(t, held, budget.Size()/8, "only an idle DuckDB may be kept")
}
