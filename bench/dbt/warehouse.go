package main

import (
	"bytes"
	"context"
	"database/sql"
	"embed"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	_ "github.com/lib/pq" // the driver
	"go.yaml.in/yaml/v3"

	"quern/internal/demo"
	"quern/internal/domain"
	"quern/internal/local"
	"quern/internal/period"
	"quern/sqlstep"
)

//go:embed project ask_metricflow.py queries.yaml
var files embed.FS

// warehouse is the demo shop in a PostgreSQL of its own, with the models that dbt built on it.
type warehouse struct {
	dir, tools string
	server     *local.PostgresServer
	source     *sqlstep.Source
	catalog    *sqlstep.Catalog
}

func (w *warehouse) build(ctx context.Context) (err error) {
	if w.tools, err = local.Install(ctx, "dbt", os.Stderr); err != nil {
		return err
	}
	if w.dir, err = os.MkdirTemp("", "quern-dbt-"); err != nil {
		return err
	}
	if err := os.Chmod(w.dir, 0o755); err != nil { // root's PostgreSQL runs as another user
		return err
	}
	if err := os.CopyFS(w.dir, files); err != nil {
		return err
	}
	if w.server, err = local.StartPostgres(ctx, local.PostgresOptions{Dir: filepath.Join(w.dir, "postgres"), Progress: os.Stderr}); err != nil {
		return err
	}
	readerURL, err := demo.Load(ctx, w.server, os.Stderr)
	if err != nil {
		return err
	}
	if err := w.runDBT(ctx); err != nil {
		return err
	}
	if err := w.openModels(ctx); err != nil {
		return fmt.Errorf("let the demo's reader see the models: %w", err)
	}
	if w.source, err = sqlstep.Open(readerURL, sqlstep.Options{Trusted: true}); err != nil {
		return err
	}
	w.catalog, err = w.source.Catalog(ctx, "")
	return err
}

// tool is a program of the pinned environment. It gets none of the user's variables, and no leave to report home.
func (w *warehouse) tool(ctx context.Context, name string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, filepath.Join(w.tools, "bin", name), args...)
	command.Env = []string{"HOME=" + w.dir, "DO_NOT_TRACK=1", "DBT_SEND_ANONYMOUS_USAGE_STATS=false"}
	command.Dir, command.Stderr = filepath.Join(w.dir, "project"), os.Stderr
	return command
}

func (w *warehouse) runDBT(ctx context.Context) error {
	owner, err := url.Parse(w.server.URL(demo.Name))
	if err != nil {
		return err
	}
	password, _ := owner.User.Password()
	fmt.Fprintln(os.Stderr, "Running dbt build")
	command := w.tool(ctx, "dbt", "build", "--quiet", "--no-use-colors")
	command.Env = append(command.Env, "PGHOST="+owner.Hostname(), "PGPORT="+owner.Port(), "PGUSER="+owner.User.Username(), "PGPASSWORD="+password)
	command.Stdout = os.Stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("dbt build: %w", err)
	}
	return nil
}

// openModels also vacuums, so that no side's first read pays for that.
func (w *warehouse) openModels(ctx context.Context) error {
	db, err := sql.Open("postgres", w.server.URL(demo.Name))
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	if _, err := db.ExecContext(ctx, "GRANT USAGE ON SCHEMA marts TO PUBLIC; GRANT SELECT ON ALL TABLES IN SCHEMA marts TO PUBLIC"); err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, "VACUUM")
	return err
}

func (w *warehouse) target(file string) string {
	return filepath.Join(w.dir, "project", "target", file)
}

func (w *warehouse) close() {
	if w.source != nil {
		_ = w.source.Close()
	}
	if w.server != nil {
		_ = w.server.Stop()
	}
	_ = os.RemoveAll(w.dir)
}

// query is an entry of queries.yaml.
type query struct {
	domain.Query `yaml:",inline"`
	DBT          struct{ By, Where []string }
}

func readQueries() (queries []query, err error) {
	text, err := files.ReadFile("queries.yaml")
	if err == nil {
		err = yaml.Unmarshal(text, &queries)
	}
	return queries, err
}

// groupsInDBT gives MetricFlow's names for the groups, in the same order.
func (q query) groupsInDBT() []string {
	by, fields := slices.Clone(q.By), q.DBT.By
	for i, name := range by {
		if _, isPeriod := period.ParseGrain(name); isPeriod {
			by[i] = "metric_time__" + name
		} else {
			by[i], fields = fields[0], fields[1:]
		}
	}
	return by
}

// written is MetricFlow's SQL for a query, and the median time that it took to write.
type written struct {
	SQL     string
	Seconds float64
	columns []string // its names for the query's groups and metrics
}

func (w *warehouse) askMetricFlow(ctx context.Context, queries []query) (answers []written, err error) {
	var asked []map[string]any
	for _, q := range queries {
		asked = append(asked, map[string]any{
			"metrics": q.Metrics, "by": q.groupsInDBT(), "where": q.DBT.Where, "from": q.From, "until": q.Until, "order": q.Order, "limit": q.Limit,
		})
	}
	input, err := json.Marshal(asked)
	if err != nil {
		return nil, err
	}
	fmt.Fprintln(os.Stderr, "Asking MetricFlow for its SQL")
	command := w.tool(ctx, "python", filepath.Join(w.dir, "ask_metricflow.py"), w.target(""))
	command.Stdin = bytes.NewReader(input)
	output, err := command.Output()
	if err == nil {
		err = json.Unmarshal(output, &answers)
	}
	if err != nil {
		return nil, fmt.Errorf("ask MetricFlow: %w", err)
	}
	for i, q := range queries {
		answers[i].columns = slices.Concat(q.groupsInDBT(), q.Metrics)
	}
	return answers, nil
}
