// Package review looks for the signs of a plausible wrong result.
//
// Every dialect is read with PostgreSQL's parser, after a rewriting that moves no token. The tree then says where a
// clause lies, and probes are cut from the original text, so they are in the source's own dialect.
package review

import (
	"context"
	"maps"
	"sync"
	"time"

	"quern/frame"
	"quern/sqlstep/internal/engine"
)

// Finding is a reason to doubt a result.
type Finding struct {
	Code           string
	Message        string
	PrivateMessage string // the same without stored values
	Mendable       bool   // a better query could remove the doubt
}

const (
	budget       = 5 * time.Second
	probeTimeout = 2 * time.Second
	maxProbes    = 16
)

type reviewer struct {
	*statement
	source engine.Engine
	query  engine.Query
	result *frame.Frame
	tables func() []engine.Table
	probes int
}

// Run reviews the result of q. It calls catalog only if the query gives it cause.
func Run(ctx context.Context, source engine.Engine, q engine.Query, result *frame.Frame, catalog func(context.Context) ([]engine.Table, error)) []Finding {
	parsed, ok := parse(q.SQL, source.Dialect().Syntax, q.Params)
	if !ok || result == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, source.Dialect().Allow(budget))
	defer cancel()
	r := &reviewer{statement: parsed, source: source, query: q, result: result}
	r.tables = sync.OnceValue(func() []engine.Table {
		tables, _ := catalog(ctx) // without it, less is checked
		return tables
	})
	if foundNothing(result) {
		return r.nearValues(ctx)
	}
	return append(r.fanOuts(ctx), r.incompletePeriod(ctx)...)
}

// probe runs a query for one row, with the reviewed query's role, time zone and parameters, and any more that are given.
func (r *reviewer) probe(ctx context.Context, sql string, more map[string]any) (*frame.Frame, error) {
	if r.probes++; r.probes > maxProbes {
		return nil, context.Canceled
	}
	params := map[string]any{}
	maps.Copy(params, r.query.Params)
	maps.Copy(params, more)
	timeout := r.source.Dialect().Allow(probeTimeout)
	return r.source.Query(ctx, engine.Query{
		SQL: sql, Params: params, Role: r.query.Role, TimeZone: r.query.TimeZone, MaxRows: 1, MaxBytes: 1 << 20, Timeout: timeout,
	})
}
