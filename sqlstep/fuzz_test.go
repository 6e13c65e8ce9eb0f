package sqlstep_test

import (
	"regexp"
	"strings"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v6"
	"github.com/stretchr/testify/require"

	"quern/sqlstep"
	"quern/sqlstep/internal/engine"
	"quern/sqlstep/internal/pgguard"
)

func addSQLSeeds(f *testing.F) {
	for _, seed := range []string{
		"SELECT a.b, (c).d, f(1)::int FROM t a WHERE x = :x; -- end", "WITH w AS (DELETE FROM t RETURNING 1) TABLE w", "SELECT 1 INTO t",
		"(SELECT 1 FOR UPDATE) UNION VALUES (2)", "EXPLAIN (ANALYZE) SELECT 1", "SELECT * FROM crosstab('SELECT 1'::text) t(a int)",
		"SELECT $a$ :x $a$, E'\\'', `b`, \"c\" /* /* */ */, a[1:x] # :", "SELECT 1 --\r; DELETE FROM t", "'", "/*", ":",
	} {
		f.Add(seed)
	}
}

var writingNode = regexp.MustCompile(`[{,]"((Insert|Update|Delete|Merge|Create\w*|Drop\w*|Alter\w*|Copy|Do|Call|Lock|Transaction|VariableSet)Stmt|intoClause|lockingClause)":`)

// FuzzPostgresGuard holds the guard to a second reading of the same text: the parser's JSON.
func FuzzPostgresGuard(f *testing.F) {
	addSQLSeeds(f)
	f.Fuzz(func(t *testing.T, text string) {
		checked, err := pgguard.Inspect(text)
		if err != nil {
			return
		}
		tree, err := pg.ParseToJSON(text)
		require.NoError(t, err)
		require.Equal(t, 1, strings.Count(tree, `{"stmt":`))
		require.NotRegexp(t, writingNode, tree)
		if strings.Contains(tree, `{"FuncCall":`) {
			require.NotEmpty(t, checked.Names)
		}
	})
}

// FuzzBind checks that binding changes nothing but parameters, in every dialect.
func FuzzBind(f *testing.F) {
	addSQLSeeds(f)
	f.Fuzz(func(t *testing.T, text string) {
		for _, syntax := range []engine.Syntax{{}, {Postgres: true}, {MySQL: true}} {
			bound, _, err := syntax.Bind(text, map[string]any{"x": 1}, func(int, any, string) string { return ":x" })
			if err == nil {
				require.Equal(t, strings.ReplaceAll(text, " :x", ":x"), strings.ReplaceAll(bound, " :x", ":x"))
				require.Subset(t, []string{"x"}, syntax.Parameters(text))
			}
			syntax.Locate(text).Relations()
			if single, err := syntax.SingleQuery(text); err == nil {
				require.True(t, strings.HasPrefix(text, single))
			}
		}
	})
}

func FuzzRedact(f *testing.F) {
	f.Add("a@b/c?d#e")
	f.Add("?pass=")
	f.Fuzz(func(t *testing.T, around string) {
		password := around + "sesame" + around
		require.NotContains(t, sqlstep.Redact("postgres://user:"+password+"@host/db"), "sesame")
	})
}
