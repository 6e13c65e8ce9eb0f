package executor

import (
	"context"
	"slices"
	"time"

	"quern/fault"
	"quern/frame"
	"quern/internal/domain"
	"quern/internal/memory"
	"quern/internal/metrics"
	"quern/internal/period"
	"quern/sqlstep"
)

func init() {
	handlers[domain.KindMetrics] = handler{
		run: runMetrics, review: reviewMetrics, asMeant: sqlAsMeant, advise: adviseOnMetrics,
		fixedColumns: func(*domain.Step) bool { return true },
	}
}

func runMetrics(ctx context.Context, x *Executor, step *domain.Step) error {
	source, model, options, err := x.metricsOf(ctx, step)
	if err != nil {
		return err
	}
	statement, err := model.Compile(*step.Query, options)
	if err != nil {
		return x.refuse(step, fault.From(err, fault.SQLError))
	}
	return x.runStatement(ctx, source, step, statement)
}

// MetricSQL is the query for a metric's total. It is empty if there is none that runs without values.
func (x *Executor) MetricSQL(ctx context.Context, source *Source, name string) string {
	model, err := modelOf(ctx, source)
	if err != nil {
		return ""
	}
	statement, err := model.Compile(domain.Query{Metrics: []string{name}}, x.metricOptions(source, x.Zone(ctx, source)))
	if err != nil || len(statement.Values) > 0 {
		return ""
	}
	return statement.SQL
}

// metricsOf gives what a running step's query is compiled with: the definitions over all that the source's role may read.
func (x *Executor) metricsOf(ctx context.Context, step *domain.Step) (*Source, *metrics.Model, metrics.Options, error) {
	source, err := x.openSource(step)
	if err != nil {
		return nil, nil, metrics.Options{}, err
	}
	model, err := modelOf(ctx, source)
	if err != nil {
		return nil, nil, metrics.Options{}, err
	}
	return source, model, x.metricOptions(source, x.Zone(ctx, source)), nil
}

func modelOf(ctx context.Context, source *Source) (*metrics.Model, error) {
	model, _, err := metrics.Open(ctx, source.DB, source.Role, source.Knowledge)
	return model, err
}

// metricOptions takes a nil zone for UTC: the knowledge then names a wrong one, which the query will report.
func (x *Executor) metricOptions(source *Source, zone *time.Location) metrics.Options {
	if zone == nil {
		zone = time.UTC
	}
	return metrics.Options{Calendar: period.At(time.Now(), zone, source.Knowledge.FiscalYearStart), Params: x.config.Params}
}

// runStatement runs compiled SQL as any other, and records it as the step's code.
func (x *Executor) runStatement(ctx context.Context, source *Source, step *domain.Step, statement metrics.Statement) error {
	step.Code, step.Values, step.Definitions = statement.SQL, statement.Values, &statement.Definitions
	return x.runQuery(ctx, source, step)
}

const doubtsWait = 5 * time.Second

// reviewMetrics does not guess at fan-outs from the SQL. Only a key that was declared wrongly can cause one, so it tests those.
func reviewMetrics(ctx context.Context, x *Executor, step *domain.Step) []sqlstep.Finding {
	findings := slices.DeleteFunc(reviewSQL(ctx, x, step), func(f sqlstep.Finding) bool { return f.Code == "JOIN_FANOUT" })
	source := x.SourceOf(step)
	if source == nil || source.DB == nil || len(source.Knowledge.Joins)+len(source.Knowledge.Tables) == 0 && step.Query.Compare == "" {
		return findings
	}
	model, err := modelOf(ctx, source)
	if err != nil {
		return findings
	}
	statement, _ := model.Compile(*step.Query, x.metricOptions(source, zoneOfTable(step))) // A review reports only what it could check.
	return append(findings, slices.DeleteFunc(x.doubts(ctx, source, statement), func(doubt sqlstep.Finding) bool {
		return slices.ContainsFunc(findings, func(known sqlstep.Finding) bool { return known.Code == doubt.Code })
	})...)
}

// doubts tests what a statement takes for granted.
func (x *Executor) doubts(ctx context.Context, source *Source, statement metrics.Statement) []sqlstep.Finding {
	ctx, cancel := memory.WithTimeout(ctx, doubtsWait)
	defer cancel()
	return statement.Doubts(func(sql string) *frame.Frame {
		result, _ := source.DB.Query(ctx, x.query(source, sql))
		return result
	})
}

func adviseOnMetrics(_ context.Context, _ *Executor, failed *domain.Step) string {
	if failed.Error.Class != fault.SQLError {
		return ""
	}
	return `You cannot change the definitions. Mend the "query", or if metrics cannot answer this, write a SQL step that follows them.`
}
