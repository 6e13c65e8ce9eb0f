package executor

import (
	"context"

	"quern/fault"
	"quern/frame"
	"quern/internal/causes"
	"quern/internal/domain"
	"quern/internal/memory"
	"quern/internal/metrics"
	"quern/sqlstep"
)

const unfinishedPeriod = "UNFINISHED_PERIOD"

func init() {
	handlers[domain.KindExplain] = handler{
		run: runExplain, review: reviewExplain, asMeant: sqlAsMeant, advise: adviseOnMetrics,
		fixedColumns: func(*domain.Step) bool { return true },
	}
}

// runExplain scans once in a run for all the views of one question, so that their figures agree.
func runExplain(ctx context.Context, x *Executor, step *domain.Step) (err error) {
	explanation := x.explanationOf(step)
	if explanation == nil {
		if explanation, err = x.explain(ctx, step); err != nil {
			return err
		}
		x.ledger.explanations.Store(questionOf(step), explanation)
	}
	scan := explanation.Scan
	step.Code, step.Values, step.Definitions = scan.SQL, scan.Values, &scan.Definitions
	if step.Table, err = explanation.Table(step.Query.View); err != nil {
		return err
	}
	if step.Query.View == "" {
		step.Stdout = explanation.Verdict()
	}
	return nil
}

func questionOf(step *domain.Step) string {
	return step.Source + "\n" + domain.Text(domain.PlanStep{Query: new(causes.Question(*step.Query))})
}

// explanationOf is nil unless this run has explained the step's question.
func (x *Executor) explanationOf(step *domain.Step) *causes.Explanation {
	known, _ := x.ledger.explanations.Load(questionOf(step))
	explanation, _ := known.(*causes.Explanation)
	return explanation
}

func (x *Executor) explain(ctx context.Context, step *domain.Step) (*causes.Explanation, error) {
	source, model, options, err := x.metricsOf(ctx, step)
	if err != nil {
		return nil, err
	}
	query := func(ctx context.Context, statement metrics.Statement, use func(*frame.Frame) error) error {
		defer func() { step.Table, step.Stored = nil, nil }()
		if err := x.runStatement(ctx, source, step, statement); err != nil {
			return err
		}
		return lendToSearch(ctx, step, use)
	}
	explanation, err := causes.Explain(ctx, causes.Source{Model: model, Options: options, Query: query}, *step.Query)
	if _, isSources := x.ledger.privateErrors[step]; err != nil && !isSources && ctx.Err() == nil {
		return nil, x.refuse(step, fault.From(err, fault.SQLError))
	}
	return explanation, err
}

// lendToSearch waits for the memory of a step's whole table and of a search through it.
func lendToSearch(ctx context.Context, step *domain.Step, use func(*frame.Frame) error) (err error) {
	table, bytes := step.Table, int64(0)
	if table == nil {
		bytes = step.Stored.FrameMemory() + causes.BytesPerRow*int64(step.Stored.NumRows())
	} else {
		bytes = table.Bytes() + causes.BytesPerRow*int64(table.NumRows())
	}
	release, err := memory.Take(ctx, bytes)
	if err != nil {
		return err
	}
	defer release()
	if table == nil {
		if table, err = step.Stored.Frame(); err != nil {
			return unreadable(step, err)
		}
	}
	return use(table)
}

// reviewExplain speaks of the causes only, so that a report has each warning once.
func reviewExplain(ctx context.Context, x *Executor, step *domain.Step) (findings []sqlstep.Finding) {
	explanation, source := x.explanationOf(step), x.SourceOf(step)
	if explanation == nil || source == nil || step.Query.View != "" {
		return nil
	}
	if message := explanation.Unfinished(); message != "" {
		findings = append(findings, sqlstep.Finding{Code: unfinishedPeriod, Message: message, PrivateMessage: "The period is unfinished."})
	}
	return append(findings, x.doubts(ctx, source, explanation.Scan.Statement)...)
}
