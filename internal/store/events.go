package store

import (
	"context"

	"quern/planner"
)

// EventKind says what happened in a run.
type EventKind string

// The kinds of event.
const (
	RunStarted  EventKind = "run_started"
	StepStarted EventKind = "step_started"
	StepEnded   EventKind = "step_ended"
	TurnTaken   EventKind = "turn"
	RunEnded    EventKind = "run_ended"
)

// Event is a numbered moment of a run. It refers to its step, so that output and rows are stored once.
type Event struct {
	Seq  int
	Kind EventKind
	Step *planner.Step
	Turn *planner.Turn
}

// Events reads a run's events that follow the one numbered after. The caller's right to the run has been checked.
func (s *Store) Events(ctx context.Context, runID string, after int) ([]Event, error) {
	var rows []struct {
		Seq        int
		Kind       EventKind
		Step, Turn any
	}
	err := s.db.SelectContext(ctx, &rows, `
		SELECT e.seq, e.kind, s.body AS step, e.turn FROM events e LEFT JOIN steps s ON s.id = e.step_id
		WHERE e.run_id = $1 AND e.seq > $2::bigint ORDER BY e.seq`, runID, after)
	if err != nil {
		return nil, err
	}
	events := make([]Event, len(rows))
	for i, row := range rows {
		event := Event{Seq: row.Seq, Kind: row.Kind}
		if err := scanJSON(row.Step, &event.Step); err != nil {
			return nil, err
		}
		if err := scanJSON(row.Turn, &event.Turn); err != nil {
			return nil, err
		}
		if event.Kind == StepStarted {
			event.Step = asStarted(event.Step)
		}
		events[i] = event
	}
	return events, nil
}

func asStarted(step *planner.Step) *planner.Step {
	return &planner.Step{
		ID: step.ID, Name: step.Name, Kind: step.Kind, Purpose: step.Purpose, Code: step.Code, Source: step.Source,
		Inputs: step.Inputs, Files: step.Files[:0], Status: planner.Running, StartedAt: step.StartedAt,
	}
}
