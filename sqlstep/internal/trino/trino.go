// Package trino is the engine for Trino. The cluster scans and aggregates, and only the result comes back.
package trino

import (
	"context"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/trinodb/trino-go-client/trino"

	"quern/fault"
	"quern/frame"
	"quern/sqlstep/internal/engine"
)

var syntax engine.Syntax

// Engine is one catalog of a Trino cluster, or one schema of it.
type Engine struct {
	config    trino.Config
	server    *url.URL
	transport *http.Transport
	slots     chan struct{} // one for each query in progress

	connectTimeout time.Duration
	limitDenied    atomic.Bool // so the client alone stops a query that runs too long
}

// Dialect implements engine.Engine.
func (*Engine) Dialect() engine.Dialect {
	return engine.Dialect{Name: "trino", Syntax: syntax, Distributed: true, Notes: "Trino. Write names exactly as listed. Text never converts by itself: " +
		"write DATE '2024-01-31' and CAST(x AS double), never ::. Dividing integers drops the fraction. " +
		"Use date_trunc('month', t), date_add('day', 7, t) and date_diff('day', a, b). GROUP BY takes positions, not output names. " +
		"There is no ILIKE; use lower(). approx_percentile(x, 0.5) is an approximate median. Tables may be huge: filter and aggregate in SQL."}
}

// Close implements engine.Engine.
func (e *Engine) Close() error {
	e.transport.CloseIdleConnections()
	return nil
}

// asSubquery has the coordinator parse and analyse, but not run, a statement in a place where only a query can stand.
const asSubquery = "EXPLAIN (TYPE VALIDATE) SELECT EXISTS ("

// Query implements engine.Engine.
func (e *Engine) Query(ctx context.Context, q engine.Query) (*frame.Frame, error) {
	sql, values, err := syntax.BindSingle(q, placeholder)
	if err != nil {
		return nil, err
	}
	if err := refuseTableFunctions(sql); err != nil {
		return nil, err
	}
	if err := e.analyse(ctx, q); err != nil {
		return nil, err
	}
	q.SQL = sql
	if q.SQL, err = e.inZone(ctx, q); err != nil {
		return nil, err
	}
	return e.run(ctx, q, values)
}

// analyse has the coordinator check q without running it. EXPLAIN takes no parameters, so here alone they are
// written out, by the routine with which the client sends them.
func (e *Engine) analyse(ctx context.Context, q engine.Query) error {
	sql, _, err := syntax.BindSingle(q, func(_ int, value any, _ string) string {
		literal, _ := trino.Serial(argument(value)) // Bind lets through only what it takes
		return " " + literal + " "
	})
	if err == nil {
		q.SQL = asSubquery + sql + "\n)"
		_, err = e.run(ctx, q, nil)
	}
	return err
}

func argument(value any) any {
	if number, ok := value.(json.Number); ok {
		return trino.Numeric(number)
	}
	return value
}

func placeholder(int, any, string) string { return "?" }

// refuseTableFunctions keeps out those such as system.query, which hand any statement to the database behind a catalog.
func refuseTableFunctions(sql string) error {
	tokens := append(syntax.Significant(sql), make([]engine.Token, 3)...)
	for i, token := range tokens[:len(tokens)-3] {
		if token.Is("TABLE") && tokens[i+1].Is("(") && (!tokens[i+2].Is("SEQUENCE") || !tokens[i+3].Is("(")) {
			return engine.Reject("this one calls a table function, which may have side effects")
		}
	}
	return nil
}

func (e *Engine) run(ctx context.Context, q engine.Query, values []any) (*frame.Frame, error) {
	if q.Role != "" {
		return nil, engine.NoRoles("Trino")
	}
	select {
	case e.slots <- struct{}{}:
		defer func() { <-e.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	result, err := e.attempt(ctx, q, values)
	if errors.Is(err, errLimitDenied) {
		e.limitDenied.Store(true)
		return e.attempt(ctx, q, values)
	}
	return result, err
}

// timeLimit is the session property that has the cluster stop a query. Access control such as Ranger's may forbid it.
const timeLimit = "query_max_run_time"

var errLimitDenied = errors.New("the cluster does not let this user set " + timeLimit)

func (e *Engine) attempt(ctx context.Context, q engine.Query, values []any) (*frame.Frame, error) {
	zone, err := engine.LoadZone(q.TimeZone)
	if err != nil {
		return nil, err
	}
	properties, patience := map[string]string{}, q.Timeout
	if !e.limitDenied.Load() {
		properties[timeLimit], patience = fmt.Sprintf("%dms", max(q.Timeout.Milliseconds(), 1)), q.Timeout+engine.Grace
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	progress := &tracker{next: e.transport, zone: zone, silence: time.AfterFunc(e.connectTimeout, cancel)}
	defer progress.silence.Stop()
	result, err := e.fetch(ctx, q, values, properties, progress)
	if err != nil || result.Truncated() {
		progress.abort()
	}
	switch {
	case err == nil:
		return result.In(zone), nil
	case ctx.Err() != nil && progress.last.Load() != nil:
		return nil, engine.TimedOut(q)
	case ctx.Err() != nil:
		return nil, e.classify(q, context.DeadlineExceeded)
	case len(properties) > 0 && strings.Contains(err.Error(), "Cannot set system session property "+timeLimit):
		return nil, errLimitDenied
	default:
		return nil, e.classify(q, err)
	}
}

func (e *Engine) fetch(ctx context.Context, q engine.Query, values []any, properties map[string]string, transport http.RoundTripper) (*frame.Frame, error) {
	config := e.config
	config.HTTPClient, config.SessionProperties = &http.Client{Transport: transport}, properties
	connector, err := trino.NewConnector(&config)
	if err != nil {
		return nil, err
	}
	conn, err := connector.Connect(ctx) // it holds no socket
	if err != nil {
		return nil, err
	}
	statement, err := conn.(driver.ConnPrepareContext).PrepareContext(ctx, q.SQL)
	if err != nil {
		return nil, err
	}
	defer statement.Close() //nolint:errcheck // It only stops the client's goroutines.
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	arguments := engine.Numbered(values)
	for i, value := range values {
		arguments[i].Value = argument(value)
	}
	rows, err := statement.(driver.StmtQueryContext).QueryContext(ctx, arguments)
	if err != nil {
		return nil, err
	}
	return engine.Collect(q, fieldsOf(rows), rows.Next)
}

var (
	linePrefix  = regexp.MustCompile(`^line \d+:\d+: `)
	unavailable = []string{"SERVER_STARTING_UP", "SERVER_SHUTTING_DOWN", "NO_NODES_AVAILABLE", "QUERY_QUEUE_FULL"}
	missing     = []string{"TABLE_NOT_FOUND", "COLUMN_NOT_FOUND", "SCHEMA_NOT_FOUND", "PERMISSION_DENIED"}
)

func (e *Engine) classify(q engine.Query, err error) error {
	if _, known := errors.AsType[*fault.Error](err); known || err == nil {
		return err
	}
	refusal, ok := errors.AsType[*trino.ErrTrino](err)
	switch {
	case errors.Is(err, trino.ErrQueryCancelled):
		return fault.New(fault.SQLError, "the query was cancelled on the cluster")
	case !ok || slices.Contains(unavailable, refusal.ErrorName):
		password, _ := e.server.User.Password()
		return engine.Unavailable(e.server.Host, password, err)
	case refusal.ErrorName == "EXCEEDED_TIME_LIMIT":
		return engine.TimedOut(q)
	}
	message := linePrefix.ReplaceAllString(refusal.Message, "")
	failure := &engine.Error{Stale: slices.Contains(missing, refusal.ErrorName)}
	if sql, analysing := strings.CutPrefix(q.SQL, asSubquery); analysing {
		message += engine.Position(strings.TrimSuffix(sql, "\n)"), offset(q.SQL, refusal.ErrorLocation)-len(asSubquery))
		failure.Private = message
	}
	failure.Fault = fault.New(fault.SQLError, "%.1500s", message)
	return failure
}

// offset counts the characters up to a location, from 1.
func offset(sql string, at trino.ErrorLocation) int {
	lines := strings.SplitAfter(sql, "\n")
	return len([]rune(strings.Join(lines[:min(max(at.LineNumber-1, 0), len(lines))], ""))) + at.ColumnNumber
}
