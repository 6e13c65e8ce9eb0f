package metrics_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/local/pgtest"
	"quern/internal/metrics/metricstest"
	"quern/sqlstep"
)

var (
	firstSeed = flag.Uint64("first-seed", 0, "of the random schemas")
	queries   = flag.Int("queries", 10, "for each of 50 random schemas")
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func open(t testing.TB, script string) *sqlstep.Source {
	source, err := sqlstep.Open(pgtest.Database(t, script), sqlstep.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { _ = source.Close() })
	return source
}

func TestAgreesWithARowByRowEvaluator(t *testing.T) {
	postgres := metricstest.Engine{Clock: "timestamp", Instant: "timestamptz", InstantLiteral: "'%sZ'", Constraints: true}
	var worlds []*metricstest.World
	var statements []string
	for i := range uint64(50) {
		world := metricstest.NewWorld(*firstSeed+i, postgres)
		worlds, statements = append(worlds, world), append(statements, world.Statements...)
	}
	source := open(t, strings.Join(statements, ";\n")+"; ANALYZE")
	withRows := 0
	for _, world := range worlds {
		withRows += world.Check(t, source, *queries)
	}
	assert.Greater(t, withRows, len(worlds)**queries*2/3, "most queries should have rows to compare")
}
