package demo

import (
	"database/sql"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"quern/internal/charting"
	"quern/internal/eval"
	"quern/internal/local"
	"quern/internal/local/pgtest"
	"quern/planner"
	"quern/pyexec"
	"quern/sqlstep"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func openShop(t *testing.T) *sqlstep.Source {
	url, err := Load(t.Context(), pgtest.Server(t), nil)
	require.NoError(t, err)
	shop, err := sqlstep.Open(url, sqlstep.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { _ = shop.Close() })
	return shop
}

func TestTheShopIsSeededAndConsistent(t *testing.T) {
	shop := openShop(t)
	for statement, want := range map[string]string{
		"SELECT concat_ws(' ', count(*), sum(total), min(ordered_at)::date, max(ordered_at)::date) FROM orders":                                     "100601 7618717.06 2023-01-01 2025-12-31",
		"SELECT count(*) FROM orders o JOIN customers c ON c.id = customer_id WHERE ordered_at < signed_up_on":                                      "0",
		"SELECT count(*) FROM orders WHERE total <> (SELECT sum(quantity * unit_price) FROM order_items WHERE order_id = id)":                       "0",
		"SELECT count(*) FROM refunds JOIN orders ON id = order_id WHERE amount > total OR status <> 'completed' OR refunded_on < ordered_at::date": "0",
	} {
		table, err := shop.Query(t.Context(), sqlstep.Query{SQL: statement})
		require.NoError(t, err)
		require.Equal(t, want, table.Text(0, 0), statement)
	}
}

func TestASecondLoadDoesNothingAndTheURLOnlyReads(t *testing.T) {
	openShop(t)
	var progress strings.Builder
	url, err := Load(t.Context(), pgtest.Server(t), &progress)
	require.NoError(t, err)
	require.Empty(t, progress.String())

	db, err := sql.Open("postgres", url)
	require.NoError(t, err)
	defer db.Close() //nolint:errcheck // Nothing was written.
	for _, statement := range []string{"DELETE FROM refunds", "CREATE TABLE public.mine ()"} {
		_, err = db.Exec(statement)
		require.ErrorContains(t, err, "permission denied")
	}
}

func TestReadyPlansRun(t *testing.T) {
	runtime, err := local.Install(t.Context(), local.Analysis, os.Stderr)
	require.NoError(t, err)
	pool, err := pyexec.Start(t.Context(), pyexec.Options{Runtime: runtime, Profile: pyexec.Analysis})
	require.NoError(t, err)
	defer pool.Close()
	sources := []planner.Source{{Name: Name, DB: openShop(t)}}

	plans := Plans()
	require.Greater(t, len(plans), len(FirstPlans))
	for _, pair := range Knowledge().Verified {
		if pair.Plan != nil {
			plans = append(plans, ReadyPlan{Name: pair.Question, Plan: *pair.Plan})
		}
	}
	for _, ready := range plans {
		t.Run(ready.Name, func(t *testing.T) {
			session := pool.Session(pyexec.SessionOptions{})
			defer session.Close()
			outcome := planner.Run(t.Context(), planner.Request{Plan: &ready.Plan, Source: Name, Sources: sources, Sandbox: session})
			require.Nil(t, outcome.Error)
			t.Log(outcome.Answer, outcome.ChartNote)
			require.Empty(t, outcome.Warnings)
			require.NotEmpty(t, outcome.Figures)
			require.NotContains(t, outcome.Answer, "NaN")
			requireDrawnAsAsked(t, outcome)
			if ready.Title != "" {
				require.NotEmpty(t, outcome.Claims, "its words must follow the data")
			}
		})
	}
}

func requireDrawnAsAsked(t *testing.T, outcome planner.Outcome) {
	hints := map[string]*planner.ChartHint{string(outcome.Chart): outcome.Plan.Chart}
	for i, block := range outcome.Blocks {
		if block.Kind == "chart" {
			hints[string(block.Chart)] = &outcome.Plan.Show[i].ChartHint
		}
	}
	for spec, hint := range hints {
		require.Contains(t, spec, `"mark":"`+hint.Mark+`"`)
		at := slices.IndexFunc(outcome.Steps, func(step planner.Step) bool { return step.Name == hint.Step })
		chart, err := charting.Draw(outcome.Steps[at].Table, *hint, "")
		require.NoError(t, err)
		require.Empty(t, chart.Objection)
	}
}

func TestEveryShippedQueryFindsRows(t *testing.T) {
	questions, err := eval.ParseQuestions(Questions)
	require.NoError(t, err)
	var statements []string
	for _, question := range questions {
		statements = append(statements, question.Gold...)
	}
	for _, pair := range Knowledge().Verified {
		if pair.Plan == nil {
			statements = append(statements, pair.SQL)
		}
	}
	shop := openShop(t)
	for _, statement := range statements {
		table, err := shop.Query(t.Context(), sqlstep.Query{SQL: statement})
		require.NoError(t, err, statement)
		require.Positive(t, table.NumRows(), statement)
		require.NotEqual(t, "0", table.Text(0, 0), statement)
	}
}
