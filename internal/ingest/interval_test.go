package ingest_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/ingest"
	"quern/sqlstep"
	_ "quern/sqlstep/duckdb"
)

func TestLengthsOfTimeAreIntervalsInAQuery(t *testing.T) {
	const content = `job,spent,fee,day,at,clock,done
a,30:15:00,1.5,2024-03-25,2024-03-25T10:00+01:00,9:05,true
b,0:00:01.5,,,,,
c,-1:30:00,,,,,
d,2000:00:00,,,,,
e,"1 day, 6:00:00",,,,,
f,,,,,,
`
	result, dir, err := read(t, "t.csv", content, ingest.Options{})
	require.NoError(t, err)
	assert.Equal(t, "PT30H15M", result.Tables[0].Preview[0][1])

	source, err := sqlstep.Open("duckdb://"+dir, sqlstep.Options{})
	require.NoError(t, err)
	defer source.Close() //nolint:errcheck // only read
	query := func(sql string) string {
		table, err := source.Query(t.Context(), sqlstep.Query{SQL: sql})
		require.NoError(t, err)
		rows, err := json.Marshal(table.Head(10).Rows)
		require.NoError(t, err)
		return string(rows)
	}
	assert.Equal(t, `[[108900],[1.5],[-5400],[7200000],[108000],[null]]`, query("SELECT epoch(spent) FROM t ORDER BY job"))
	assert.Equal(t, `[["a","PT30H15M",1.5,"2024-03-25","2024-03-25T09:00:00Z","09:05:00",true]]`, query("FROM t WHERE job = 'a'"))
}
