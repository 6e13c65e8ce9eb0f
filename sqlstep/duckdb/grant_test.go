package duckdb_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/memory"
	"quern/sqlstep"
)

func TestAQueryThatOutgrowsItsGrantWaitsForALargerOne(t *testing.T) {
	source, _ := shop(t)
	budget := memory.New(512 << 20)
	ctx := memory.With(t.Context(), budget, "")
	release, err := memory.Take(ctx, 300<<20)
	require.NoError(t, err)
	done := make(chan string)
	go func() {
		result, err := source.Query(ctx, sqlstep.Query{SQL: "SELECT sum(length(t)) FROM (SELECT DISTINCT i || repeat('x', 1000) AS t FROM range(100000, 300000) r(i))"})
		if err != nil {
			done <- err.Error()
			return
		}
		done <- result.Text(0, 0)
	}()
	require.Eventually(t, func() bool {
		held, waiting := budget.Use()
		return waiting == 1 && held == 300<<20
	}, time.Minute, 10*time.Millisecond)
	assert.Empty(t, children(t), "a query that waits holds no child")
	release()
	assert.Equal(t, "201200000", <-done)
	require.NoError(t, source.Close())
	held, _ := budget.Use()
	assert.Zero(t, held)
}
