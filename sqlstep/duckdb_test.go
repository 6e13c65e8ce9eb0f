package sqlstep_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/frame"
	"quern/internal/local/pgtest"
	_ "quern/sqlstep/duckdb"
)

func TestDuckDBConforms(t *testing.T) {
	dir, origin := t.TempDir(), open(t, pgtest.Database(t, strings.Join(conformanceData(standardInstants), ";")))
	for name := range tablesByName(t, origin) {
		var file bytes.Buffer
		require.NoError(t, query(t, origin, sql("TABLE "+name)).Write(&file, frame.WriteOptions{Format: frame.Parquet}))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name+".parquet"), file.Bytes(), 0o644))
	}
	marker := filepath.Join(dir, "marker")
	conform(t, subject{
		url: "duckdb://" + dir, month: "date_trunc('month', seen)", monthOfInstant: "date_trunc('month', moment)", fromUnix: "to_timestamp",
		widening: ", CASE WHEN n = 990 THEN 10000000000000000000000::HUGEINT ELSE n END AS huge",
		refused:  []string{"COPY items TO '" + marker + "'", "ATTACH '" + marker + "'", "SELECT * FROM read_blob('" + dir + "/items.parquet')"},
		values:   map[string]string{"[1, NULL], INTERVAL 14 MONTH, TIME '18:00:00'": `[1, null], "P1Y2M", "18:00:00"`},
	})
	assert.NoFileExists(t, marker)
}
