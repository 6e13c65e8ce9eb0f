package duckdb

import "testing"

// LimitResidentMemory lowers the limit for one test, as filling the real one takes seconds.
func LimitResidentMemory(t *testing.T, bytes int64) {
	usual := residentLimit.Swap(bytes)
	t.Cleanup(func() { residentLimit.Store(usual) })
}
