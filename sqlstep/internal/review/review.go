// Package review looks for the signs of a plausible wrong result.
//
// Every dialect is read with PostgreSQL's parser, after a rewriting that moves no token. The tree then says where a
// clause lies, and probes are cut from the original text, so they are in the source's own dialect.
package review

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"quern/frame"
	"quern/internal/memory"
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

// Result is the table under review.
type Result struct {
	Head *frame.Frame // at least its first two rows
	Each func(ctx context.Context, yield func(batch *frame.Frame) error) error
}

type reviewer struct {
	*statement
	source engine.Engine
	query  engine.Query
	result Result
	tables func() []engine.Table
	probes int
}

// Run reviews the result of q. It calls catalog only if the query gives it cause.
func Run(ctx context.Context, source engine.Engine, q engine.Query, result Result, catalog func(context.Context) ([]engine.Table, error)) []Finding {
	ctx, cancel := memory.WithTimeout(ctx, source.Dialect().Allow(budget))
	defer cancel()
	findings := rowSecurity(ctx, source, q)
	if !invitesDoubt(source.Dialect().Syntax.Significant(q.SQL), result.Head) {
		return findings
	}
	parsed, ok := parse(q.SQL, source.Dialect().Syntax, q.Params)
	if !ok {
		return findings
	}
	r := &reviewer{statement: parsed, source: source, query: q, result: result}
	r.tables = sync.OnceValue(func() []engine.Table {
		tables, _ := catalog(ctx) // without it, less is checked
		return tables
	})
	if foundNothing(result.Head) {
		return slices.Concat(findings, r.unrelatedJoins(), r.nearValues(ctx))
	}
	return slices.Concat(findings, r.unrelatedJoins(), r.fanOuts(ctx), r.incompletePeriod(ctx))
}

// invitesDoubt rules out most queries by their tokens, which cost far less than a tree. Without a JOIN, an empty result needs a text
// to have filtered by, and any other an aggregate over groups or over more than one table.
func invitesDoubt(tokens []engine.Token, result *frame.Frame) bool {
	has := func(texts ...string) func(engine.Token) bool {
		return func(t engine.Token) bool { return t.Is(texts...) }
	}
	if slices.ContainsFunc(tokens, has("JOIN")) {
		return true
	}
	if foundNothing(result) {
		return slices.ContainsFunc(tokens, func(t engine.Token) bool { return t.Kind == engine.String || t.Is(":") })
	}
	from := slices.IndexFunc(tokens, has("FROM"))
	return from >= 0 && slices.ContainsFunc(tokens, has("SUM", "AVG", "COUNT")) && slices.ContainsFunc(tokens[from:], has(",", "GROUP"))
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
