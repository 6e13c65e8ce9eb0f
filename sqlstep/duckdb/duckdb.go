// Package duckdb lets sqlstep query a folder of Parquet files. Import it for its side effect:
//
//	import _ "quern/sqlstep/duckdb"
//
// Then sqlstep.Open("duckdb:///path/to/folder", …) has a table for each TABLE.parquet in the folder, which must not change.
//
// DuckDB runs in a child process: the importing program, started again and taken over by this package's init
// function. The child can read that folder and nothing else, and is killed to cancel a query.
package duckdb

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"quern/fault"
	"quern/frame"
	"quern/internal/jail"
	"quern/sqlstep/internal/engine"
)

func init() {
	if len(os.Args) > 0 && os.Args[0] == childName {
		runChild()
	}
	engine.Register("duckdb", open)
}

const notes = `DuckDB SQL, which is close to PostgreSQL's. Names are not case-sensitive; quote those with spaces as "Unit price".
/ divides exactly and // drops the fraction. Dates: date_trunc('month', d), strftime(d, '%Y-%m'), year(d), date_diff('day', a, b), d + INTERVAL 7 DAY.
Use TRY_CAST(x AS DOUBLE) on text that may not be a number, and median(x), quantile_cont(x, 0.9), ILIKE, QUALIFY and GROUP BY ALL.
Read a JSON column with col->>'key'. Only the listed tables can be read, not files.`

var syntax = engine.Syntax{Postgres: true}

// folder is the engine.Engine of one folder.
type folder struct {
	children *pool
}

func open(source *url.URL, _ engine.Options) (engine.Engine, error) {
	if source.Host != "" || !filepath.IsAbs(source.Path) {
		return nil, fault.New(fault.SourceUnavailable, "write a folder of Parquet files as duckdb:///its/absolute/path")
	}
	return &folder{children: &pool{dir: source.Path}}, nil
}

func (*folder) Dialect() engine.Dialect {
	return engine.Dialect{Name: "duckdb", Notes: notes, Syntax: syntax, InChild: true}
}

func (f *folder) Check(ctx context.Context) (warnings []string, err error) {
	if !jail.CanHideFiles() {
		warnings = append(warnings,
			"this kernel lacks Landlock (Linux 5.13), so only DuckDB's own settings keep a query from reading the server's files")
	}
	_, err = f.Tables(ctx, "")
	return warnings, err
}

func (f *folder) Query(ctx context.Context, q engine.Query) (*frame.Frame, error) {
	sql, arguments, err := bind(q)
	if err != nil {
		return nil, err
	}
	zone, err := engine.LoadZone(q.TimeZone)
	if err != nil {
		return nil, err
	}
	answer, err := f.ask(ctx, q, request{
		SQL: sql, Arguments: arguments, TimeZone: zone.String(), MaxRows: q.MaxRows, MaxBytes: q.MaxBytes, Batches: engine.SpoolOf(q) != nil,
	})
	switch {
	case err != nil:
		return nil, err
	case answer.TooLarge:
		return nil, engine.TooLarge(q)
	case answer.table == nil:
		return nil, fmt.Errorf("read DuckDB's result: %w", errMalformed)
	}
	return answer.table.In(zone), nil
}

func (f *folder) Tables(ctx context.Context, _ string) ([]engine.Table, error) {
	answer, err := f.ask(ctx, engine.WithDefaults(engine.Query{}), request{Catalog: true})
	return answer.Tables, err
}

// ask waits for memory, and again for more as long as the query starves. Each attempt has the whole time limit.
func (f *folder) ask(ctx context.Context, limits engine.Query, question request) (response, error) {
	for wanted := int64(grantStep); ; {
		granted, err := takeGrant(ctx, wanted)
		if err != nil {
			return response{}, err
		}
		answer, err := f.attempt(ctx, limits, question, granted)
		granted.release()
		if err == nil || !granted.starved || wanted == childMemory {
			return answer, err
		}
		wanted = granted.next()
	}
}

func (f *folder) attempt(ctx context.Context, limits engine.Query, question request, granted *grant) (response, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limits.Timeout, engine.TimedOut(limits))
	defer cancel()
	answer, err := f.children.ask(ctx, question, engine.SpoolOf(limits), granted)
	switch {
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return answer, context.Cause(ctx)
	case err == nil && answer.Failure != nil:
		return answer, answer.Failure
	default:
		return answer, err
	}
}

func (*folder) Version(context.Context) (string, error) { return "fixed", nil }

func (f *folder) Close() error {
	f.children.close()
	return nil
}
