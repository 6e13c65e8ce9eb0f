package e2e

import (
	"bytes"
	"io"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/chartspec"
	"quern/fault"
	"quern/frame"
	"quern/internal/local"
	"quern/internal/local/pgtest"
	"quern/internal/modeltest"
	"quern/migrations"
	"quern/planner"
	"quern/pyexec"
	"quern/sqlstep"
	"quern/web"
)

// This file is a program that was written against the first release's exported names, and it passes at that commit,
// b189804. If a change breaks it, mend the change.

var (
	_ planner.Sandbox  = (*pyexec.Session)(nil)
	_ pyexec.FileStore = planner.Request{}.Files
	_ []pyexec.File    = planner.Step{}.Files
	_                  = map[planner.ChartHint]chartspec.Hint{}
	_                  = map[chartspec.Hint]planner.Metric{}
	_                  = map[planner.Metric]planner.Join{}
	_                  = map[planner.VerifiedPair]bool{}
	_                  = web.Options{Store: nil, Worker: nil, Logger: slog.Default(), CORSOrigins: nil, TrustedProxies: nil}
)

func TestAProgramOfTheFirstReleaseStillWorks(t *testing.T) {
	ctx := t.Context()
	db, err := sqlstep.Open(pgtest.Database(t, `CREATE TABLE orders AS
		SELECT * FROM (VALUES ('north', DATE '2024-03-02', 9000.50), ('south', '2024-03-30', 551), ('south', '2023-01-01', 1)) o (region, day, total)`),
		sqlstep.Options{})
	require.NoError(t, err)
	defer func() { _ = db.Close() }()
	runtime, err := local.Install(ctx, local.Env(pyexec.Analysis), io.Discard)
	require.NoError(t, err)
	pool, err := pyexec.Start(ctx, pyexec.Options{Runtime: runtime, Profile: pyexec.Analysis})
	require.NoError(t, err)
	defer pool.Close()
	session := pool.Session(pyexec.SessionOptions{})
	defer session.Close()
	knowledge, err := planner.ParseKnowledge([]byte("metrics: [{name: revenue, sql: sum(total)}]"))
	require.NoError(t, err)

	model := modeltest.New(t)
	model.Script(planner.Plan{
		Steps: []planner.PlanStep{
			{Name: "regions", Kind: "sql", Code: "SELECT region, sum(total) AS revenue FROM orders WHERE day >= :since GROUP BY 1 ORDER BY 2 DESC"},
			{Name: "all_regions", Kind: "python", Code: "{'revenue': float(regions.revenue.sum())}", Inputs: []string{"regions"}},
		},
		Answer: "{{regions.region}} leads, of {{all_regions.revenue|$,.2f}}.",
		Chart:  &planner.ChartHint{Step: "regions", Mark: "bar", X: "region", Y: "revenue"},
	})
	var regions *frame.Frame
	request := planner.Request{
		Question: "Which region leads?", Params: map[string]any{"since": sqlstep.Date("2024-01-01")},
		Model:   planner.NewModel(planner.ModelOptions{BaseURL: model.URL, Name: modeltest.Name}),
		Sources: []planner.Source{{Name: "shop", DB: db, Knowledge: knowledge}},
		Sandbox: session, Profile: pyexec.Analysis, Skills: planner.BuiltinSkills(),
		Limits: planner.Limits{MaxRows: 100, QueryTimeout: time.Minute, Code: pyexec.Limits{Timeout: time.Minute}},
		OnEvent: func(event planner.Event) error {
			if event.Step != nil && event.Step.Name == "regions" {
				regions = event.Step.Table
			}
			return nil
		},
	}
	outcome := planner.Run(ctx, request)
	require.Equal(t, planner.Succeeded, outcome.Status, "%v", outcome.Error)
	assert.Equal(t, "north leads, of $9,551.50.", outcome.Answer)
	assert.Contains(t, string(outcome.Chart), `"bar"`)

	request.Question, request.Model, request.Plan = "", nil, outcome.Plan
	assert.Equal(t, outcome.Answer, planner.Run(ctx, request).Answer)

	var parquet bytes.Buffer
	require.NoError(t, regions.Write(&parquet, frame.WriteOptions{Format: frame.Parquet}))
	counted, err := session.Run(ctx, pyexec.Step{Kind: "python", Code: "len(stored)", Inputs: []pyexec.Input{{Name: "stored", Parquet: parquet.Bytes()}}})
	require.NoError(t, err)
	assert.Equal(t, "2", counted.Table.Text(0, 0))
	stored, err := frame.ReadParquet(parquet.Bytes())
	require.NoError(t, err)
	page, err := stored.Page(frame.PageOptions{Limit: 1, SortBy: "revenue"})
	require.NoError(t, err)
	assert.Equal(t, "south", page.Rows[0][0])
	chart, err := chartspec.Build(stored, chartspec.Hint{Title: "Regions"})
	require.NoError(t, err)
	assert.Contains(t, string(chart.Spec), "Regions")

	_, err = db.Query(ctx, sqlstep.Query{SQL: "SELECT 1/0"})
	assert.Equal(t, fault.SQLError, fault.From(err, fault.Interrupted).Class)
	_, err = migrations.Files.ReadFile("0001_tenants.sql")
	assert.NoError(t, err)
}
