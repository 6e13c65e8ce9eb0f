package service

import (
	"context"
	"time"

	"quern/internal/domain"
	"quern/internal/store"
)

// Event is a numbered moment of a run.
type Event struct {
	Seq int
	// Name is "run", "step", "turn" or "notice", and says what Payload is.
	Name    string
	Payload any
}

// Notice is the payload that says what a run is waiting for. An empty Text says that the wait is over.
type Notice struct {
	Text string `json:"text"`
}

// Feed is the events of one run.
type Feed struct {
	service *Service
	caller  Caller
	runID   string
	after   int
}

// RunEvents opens the events of a run that the caller may read, after the one with that number.
func (s *Service) RunEvents(ctx context.Context, caller Caller, runID string, after int) (*Feed, error) {
	if err := Require(caller, Viewer); err != nil {
		return nil, err
	}
	progress, err := s.store.RunProgress(ctx, caller, runID)
	return &Feed{service: s, caller: caller, runID: progress.RunID, after: after}, err
}

// Follow passes events to send as they are committed, until the run has ended, the server stops or send fails.
// When nothing has happened for as long as quiet, it sends no events, by which a door learns that its client has gone.
func (f *Feed) Follow(ctx context.Context, quiet time.Duration, send func([]Event) error) error {
	watch := f.service.worker.Watch(f.runID)
	defer watch.Close()
	for news := true; ; {
		var events []Event
		var ended bool
		if news {
			var err error
			if events, ended, err = f.next(ctx); err != nil {
				return err
			}
		}
		if err := send(events); err != nil || ended {
			return err
		}
		select {
		case <-watch.News():
			news = true
		case <-time.After(quiet):
			news = false
		case <-f.service.waiting.Done():
			// The runs that the server interrupted have just got their last event.
			events, _, _ := f.next(ctx)
			return send(events)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// next asks whether the run has ended before it reads the events, so that the last of them is never missed.
func (f *Feed) next(ctx context.Context) (events []Event, ended bool, err error) {
	progress, err := f.service.store.RunProgress(ctx, f.caller, f.runID)
	if err != nil || progress.LastEvent <= f.after {
		return nil, progress.Ended, err
	}
	stored, err := f.service.store.Events(ctx, f.caller.TenantID, f.runID, f.after)
	if err != nil {
		return nil, false, err
	}
	ended = progress.Ended
	for _, one := range stored {
		event, err := f.render(ctx, one)
		if err != nil {
			return nil, false, err
		}
		events = append(events, event)
		f.after, ended = one.Seq, ended || one.Kind == store.RunEnded
	}
	return events, ended, nil
}

func (f *Feed) render(ctx context.Context, event store.Event) (Event, error) {
	switch event.Kind {
	case store.StepStarted, store.StepEnded:
		return Event{Seq: event.Seq, Name: "step", Payload: event.Step}, nil
	case store.TurnTaken:
		return Event{Seq: event.Seq, Name: "turn", Payload: event.Turn}, nil
	case store.Noticed:
		return Event{Seq: event.Seq, Name: "notice", Payload: Notice{Text: event.Notice}}, nil
	}
	run, err := f.service.store.Run(ctx, f.caller, f.runID)
	if event.Kind == store.RunStarted {
		run.Outcome, run.FinishedAt, run.Notice = domain.Outcome{Status: domain.Running}, nil, ""
	}
	return Event{Seq: event.Seq, Name: "run", Payload: viewRun(run)}, err
}
