package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"quern/fault"
	"quern/frame"
	"quern/internal/domain"
	"quern/internal/metrics"
	"quern/internal/period"
	"quern/internal/store"
	"quern/sqlstep"
)

const (
	benchRows = 100
	benchWait = 10 * time.Second
)

// bench is a source with knowledge that has not been saved, on which definitions are tried as the caller.
type bench struct {
	db        *sqlstep.Source
	catalog   *sqlstep.Catalog
	model     *metrics.Model
	knowledge domain.Knowledge
	calendar  period.Calendar
	caller    Caller
}

// openBench fails if the source cannot be read. Call release even after an error.
func (s *Service) openBench(ctx context.Context, caller Caller, source store.Source, knowledge domain.Knowledge) (b bench, release func(), err error) {
	db, release, err := s.sources.Acquire(ctx, source)
	if err != nil {
		return b, release, err
	}
	model, catalog, err := metrics.Open(ctx, db, caller.DatabaseRole, knowledge)
	if err != nil {
		return b, release, err
	}
	zone, err := domain.LoadZone(knowledge.TimeZone)
	if knowledge.TimeZone == "" {
		zone, err = db.TimeZone(ctx, caller.DatabaseRole)
	}
	if err != nil {
		return b, release, err
	}
	calendar := period.At(time.Now(), zone, knowledge.FiscalYearStart)
	return bench{db: db, catalog: catalog, model: model, knowledge: knowledge, calendar: calendar, caller: caller}, release, nil
}

// spendRequest counts the reading of rows on a bench as a run is counted.
func (s *Service) spendRequest(ctx context.Context, caller Caller) error {
	rate := caller.Limits.RequestsPerMinute
	if rate == nil {
		return nil
	}
	return s.counted(ctx, caller, s.store.SpendRequest(ctx, caller.TenantID, *rate))
}

func (b bench) query(ctx context.Context, sql string, values domain.Values) (*frame.Frame, error) {
	limits := b.caller.Limits
	allowed := time.Duration(*cmp.Or(limits.QueryTimeoutSeconds, &limits.TimeoutSeconds) * float64(time.Second))
	return b.db.Query(ctx, sqlstep.Query{
		SQL: sql, Params: values, Role: b.caller.DatabaseRole, TimeZone: b.knowledge.TimeZone,
		MaxRows: min(benchRows, limits.MaxRows), MaxBytes: 4 << 20, Timeout: min(allowed, benchWait),
	})
}

// try gives what is wrong with a definition, if anything is. The error is a failure of the source itself.
func (b bench) try(ctx context.Context, trial metrics.Trial) (problem string, err error) {
	result, err := b.query(ctx, trial.SQL, nil)
	switch {
	case isOfTheQuery(err):
		return trial.What + " does not run: " + fault.From(err, fault.SQLError).Message, nil
	case err == nil && result.NumRows() != trial.Rows:
		return trial.What + ": " + trial.Otherwise, nil
	}
	return "", err
}

func isOfTheQuery(err error) bool {
	failure, ok := errors.AsType[*fault.Error](err)
	return ok && failure.Class.Repairable()
}

// compiledPart is all of the knowledge that decides whether its definitions run. It is nil if there are none.
func compiledPart(k domain.Knowledge) []any {
	compiled := slices.DeleteFunc(slices.Clone(k.Metrics), func(metric domain.Metric) bool { return !domain.IsCompiled(metric) })
	keys := slices.DeleteFunc(slices.Clone(k.Tables), func(table domain.TableNote) bool { return len(table.PrimaryKey) == 0 })
	if len(compiled)+len(k.Dimensions)+len(keys) == 0 {
		return nil
	}
	return []any{compiled, k.Dimensions, keys, k.Joins}
}

// checkDefinitions refuses knowledge with a compiled metric or a dimension that does not run on the source. A source
// that is down holds up only a change to those.
func (s *Service) checkDefinitions(ctx context.Context, caller Caller, source store.Source, knowledge domain.Knowledge) error {
	part := compiledPart(knowledge)
	if part == nil {
		return nil
	}
	problems, err := s.definitionProblems(s.budgeted(ctx, caller), caller, source, knowledge)
	switch {
	case len(problems) > 0:
		return invalid("The knowledge is wrong: %s", strings.Join(problems, "\n"))
	case err != nil && versionOf(part) != versionOf(compiledPart(domain.Knowledge(source.Knowledge))):
		cause := fault.From(err, fault.SourceUnavailable)
		return fault.New(cause.Class, "Nothing was saved, as the metrics and dimensions could not be tried on the source: %s", cause.Message)
	}
	return nil
}

func (s *Service) definitionProblems(ctx context.Context, caller Caller, source store.Source, knowledge domain.Knowledge) (problems []string, err error) {
	const enough = 10
	b, release, err := s.openBench(ctx, caller, source, knowledge)
	defer release()
	if err != nil {
		return nil, err
	}
	trials, uncompiled := b.model.Trials(b.calendar)
	for _, problem := range uncompiled[:min(len(uncompiled), enough)] {
		problems = append(problems, problem.Error())
	}
	for i := 0; i < len(trials) && len(problems) < enough; i++ {
		problem, err := b.try(ctx, trials[i])
		if err != nil {
			return problems, err
		}
		if problem != "" {
			problems = append(problems, problem)
		}
	}
	return problems, nil
}
