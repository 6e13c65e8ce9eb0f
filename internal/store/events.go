package store

import (
	"context"
	"errors"

	"github.com/lib/pq"

	"quern/internal/domain"
)

// EventKind says what happened in a run.
type EventKind string

// The kinds of event.
const (
	RunStarted  EventKind = "run_started"
	StepStarted EventKind = "step_started"
	StepEnded   EventKind = "step_ended"
	TurnTaken   EventKind = "turn"
	Noticed     EventKind = "notice"
	RunEnded    EventKind = "run_ended"
)

// Event is a numbered moment of a run. It refers to its step, so that output and rows are stored once.
type Event struct {
	Seq    int
	Kind   EventKind
	Step   *domain.Step
	Turn   *domain.Turn
	Notice string
}

// Events reads a run's events that follow the one numbered after. The caller's right to the run has been checked.
func (s *Store) Events(ctx context.Context, tenantID, runID string, after int) ([]Event, error) {
	type row struct {
		Seq        int
		Kind       EventKind
		Step, Turn any
		Notice     string
	}
	rows, err := all[row](ctx, s.db, "a run's events", `
		SELECT e.seq, e.kind, `+stepWithPreview+` AS step, e.turn, coalesce(e.notice, '') AS notice FROM events e LEFT JOIN steps s ON s.id = e.step_id
		WHERE e.tenant_id = $1 AND e.run_id = $2 AND e.seq > $3::bigint ORDER BY e.seq`, tenantID, runID, after)
	if err != nil {
		return nil, err
	}
	events := make([]Event, len(rows))
	for i, row := range rows {
		event := Event{Seq: row.Seq, Kind: row.Kind, Notice: row.Notice}
		var step storedStep
		if err := errors.Join(scanJSON(row.Step, &step), scanJSON(row.Turn, &event.Turn)); err != nil {
			return nil, failed("decode an event", err)
		}
		if row.Step != nil {
			event.Step = new(step.step())
		}
		if event.Kind == StepStarted {
			event.Step = asStarted(event.Step)
		}
		events[i] = event
	}
	return events, nil
}

func asStarted(step *domain.Step) *domain.Step {
	return &domain.Step{
		ID: step.ID, Name: step.Name, Kind: step.Kind, Purpose: step.Purpose, Code: step.Code, Source: step.Source, SourceID: step.SourceID,
		Query: step.Query, Inputs: step.Inputs, Files: step.Files[:0], Status: domain.Running, StartedAt: step.StartedAt,
	}
}

// Progress is how far a run has come. It says nothing of what the run holds.
type Progress struct {
	RunID     string `db:"id"`
	LastEvent int    `db:"last_event"`
	Ended     bool
}

// ProgressOf looks at many runs in one statement. A run that is gone counts as ended.
func (s *Store) ProgressOf(ctx context.Context, runIDs []string) ([]Progress, error) {
	return all[Progress](ctx, s.db, "the progress of runs", `
		SELECT id, coalesce(last_event, -1) AS last_event, finished_at IS NOT NULL OR last_event IS NULL AS ended
		FROM unnest($1::uuid[]) given (id) LEFT JOIN runs USING (id)`, pq.StringArray(runIDs))
}
