package sqlstep_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/frame"
	"quern/internal/local/pgtest"
	"quern/sqlstep"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func open(t testing.TB, url string) *sqlstep.Source {
	t.Helper()
	source, err := sqlstep.Open(url, sqlstep.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, source.Close()) })
	return source
}

func query(t testing.TB, source *sqlstep.Source, q sqlstep.Query) *frame.Frame {
	t.Helper()
	result, err := source.Query(t.Context(), q)
	require.NoError(t, err, q.SQL)
	return result
}

// rows is a query's result as JSON.
func rows(t testing.TB, source *sqlstep.Source, q sqlstep.Query) string {
	t.Helper()
	encoded, err := json.Marshal(query(t, source, q).Head(100).Rows)
	require.NoError(t, err)
	return string(encoded)
}

// failure runs a query that must fail with one of the classes.
func failure(t testing.TB, source *sqlstep.Source, q sqlstep.Query, classes ...fault.Class) error {
	t.Helper()
	_, err := source.Query(t.Context(), q)
	require.Error(t, err, "accepted: %s", q.SQL)
	require.Contains(t, classes, fault.From(err, "").Class, "%s: %v", q.SQL, err)
	return err
}

func sql(text string) sqlstep.Query { return sqlstep.Query{SQL: text} }
