package service

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"

	"quern/fault"
	"quern/frame"
	"quern/internal/domain"
	"quern/internal/refusal"
	"quern/internal/runner"
	"quern/internal/store"
)

// Poll is a program's request for a saved analysis's last table, or for its chart.
type Poll struct {
	Params map[string]json.RawMessage
	Chart  bool
	Table  TableRequest
	// Has lists the versions of the result that the program holds already.
	Has []string
}

// PollResult is the answer to a Poll.
type PollResult struct {
	// RunID is set as soon as a run has been accepted, also beside an error.
	RunID    string
	Warnings []domain.Warning
	// Version and ComputedAt are set if the result may be served again.
	Version    string
	ComputedAt time.Time
	// Unchanged says that the program has this version, and is given neither Table nor Chart.
	Unchanged bool
	Table     Download
	Chart     json.RawMessage
}

// PollAnalysis runs a saved analysis for a program, unless a result within its maximum age is there or on its way.
// A run that fails is a *fault.Error. If ctx ends, a run that nobody else waits for is cancelled.
func (s *Service) PollAnalysis(ctx context.Context, caller Caller, name string, poll Poll) (PollResult, error) {
	analysis, err := s.analysis(ctx, caller, name)
	if err != nil {
		return PollResult{}, err
	}
	submission, err := s.prepareRerun(ctx, caller, analysis, Rerun{Params: poll.Params})
	if err != nil {
		return PollResult{}, err
	}
	// A table that is now empty is a right result, though the answer's placeholders would fail on it.
	submission.Request.Plan, submission.Request.WrittenFor = new(domain.WithoutWords(*submission.Request.Plan)), nil
	submission.Request.Chart = &poll.Chart
	submission.Poll = &store.Poll{Analysis: name, MaxAgeSeconds: analysis.Definition.MaxAgeSeconds}
	result, err := s.poll(ctx, caller, submission, poll)
	result.Table.Name = name
	return result, err
}

func (s *Service) poll(ctx context.Context, caller Caller, submission store.Submission, poll Poll) (result PollResult, err error) {
	held := &heldResult{scratch: s.scratch}
	defer func() {
		if result.Table.Write == nil {
			held.close()
		}
	}()
	var run store.Run
	if submission.Poll.MaxAgeSeconds > 0 {
		run, err = s.sharedRun(ctx, caller, submission)
	} else {
		run, err = s.transientRun(ctx, caller, submission, held)
	}
	result = PollResult{RunID: run.ID, Warnings: run.Warnings}
	if err := cmp.Or(err, checkPolled(run, poll)); err != nil {
		return result, err
	}
	if submission.Poll.MaxAgeSeconds > 0 {
		result.Version, result.ComputedAt = versionOf([]any{run.ID, poll.Table}), *run.FinishedAt
		result.Unchanged = slices.Contains(poll.Has, result.Version)
	}
	switch {
	case result.Unchanged:
	case poll.Chart:
		result.Chart = run.Chart
	default:
		result.Table, err = s.lastTable(ctx, caller, run, held, poll.Table)
	}
	return result, err
}

// transientRun runs on this replica, and leaves its table with held: a program that polls would fill the store with them.
func (s *Service) transientRun(ctx context.Context, caller Caller, submission store.Submission, held *heldResult) (store.Run, error) {
	defer s.worker.Receive(&submission, held)()
	run, err := s.runPoll(ctx, caller, submission)
	if err == nil && run.Status == domain.Succeeded {
		run.Outcome = held.finalOutcome()
	} else {
		run.Warnings = nil // The stored run says that its results have expired, but it never had any.
	}
	return run, err
}

// sharedRun gives every request that would get the same result the same run, on whichever replica.
func (s *Service) sharedRun(ctx context.Context, caller Caller, submission store.Submission) (run store.Run, err error) {
	if submission.Poll.ShareKey, err = shareKey(caller, submission); err != nil {
		return run, err
	}
	if found, err := s.store.SharedRun(ctx, caller.TenantID, submission.Poll.ShareKey); err != nil || found != nil && found.Ended() {
		return *cmp.Or(found, &run), err
	}
	// A run that was joined is cancelled if the last who waited for it on another replica leaves.
	for range 3 {
		run, err = s.runPoll(ctx, caller, submission)
		if err != nil || run.Status != domain.Cancelled || ctx.Err() != nil {
			break
		}
	}
	return run, err
}

// shareKey covers all that a poll's result depends on, apart from the data.
func shareKey(caller Caller, submission store.Submission) (string, error) {
	request := submission.Request
	arguments, err := runner.Arguments(request)
	request.Params = nil // The same values can be spelt in several ways.
	return versionOf([]any{
		submission.Poll.Analysis, submission.Poll.MaxAgeSeconds, request, arguments, request.SourceState, caller.DatabaseRole, caller.Limits,
	}), err
}

func (s *Service) runPoll(ctx context.Context, caller Caller, submission store.Submission) (store.Run, error) {
	id, err := s.enqueue(ctx, caller, submission)
	if err != nil {
		return store.Run{}, err
	}
	waiting, stop := s.waitFor(ctx, MaxWait)
	defer stop()
	run, err := s.worker.AwaitPolled(waiting, caller.TenantID, id)
	if err == nil && !run.Ended() && !s.worker.Watched(id) {
		err = s.worker.Cancel(context.WithoutCancel(ctx), run)
	}
	return run, err
}

func checkPolled(run store.Run, poll Poll) error {
	switch {
	case run.Error != nil:
		return run.Error
	case run.Status != domain.Succeeded:
		return refusal.New(refusal.Unfinished, "Run %s is %s, and gave no result in time.", run.ID, run.Status)
	case poll.Chart && run.Chart == nil:
		return invalid("This analysis has no chart. %s", run.ChartNote)
	}
	return nil
}

func (s *Service) lastTable(ctx context.Context, caller Caller, run store.Run, held *heldResult, wanted TableRequest) (Download, error) {
	var last *domain.Step
	for _, step := range run.Steps {
		if step.Result != nil {
			last = &step
		}
	}
	if last == nil {
		return Download{}, invalid("No step of this analysis gave a table.")
	}
	// A BI tool would take a cut file for the whole, as only JSON can say that it was cut.
	if last.Result.Truncated && cmp.Or(wanted.Format, frame.JSON) != frame.JSON {
		return Download{}, fault.New(fault.RowLimit, "The result has more than the service plan's %d rows (max_rows).", run.Limits.MaxRows)
	}
	if !run.Request.Transient {
		// A download may outlast the stored table, so it reads a copy.
		if err := s.copyTable(ctx, caller, *last, held); err != nil {
			return Download{}, err
		}
	}
	table, err := held.open()
	if err != nil {
		return Download{}, fmt.Errorf("open the table of step %s: %w", last.Name, err)
	}
	download, err := s.download(s.budgeted(context.WithoutCancel(ctx), caller), last.ID, table, wanted)
	if write := download.Write; err == nil {
		download.Write = func(to io.Writer) error {
			defer held.close()
			return write(to)
		}
	}
	return download, err
}

func (s *Service) copyTable(ctx context.Context, caller Caller, step domain.Step, held *heldResult) error {
	result, err := s.store.StepResult(ctx, caller.TenantID, step.ID)
	if err != nil {
		return err
	}
	return held.Table(step, func(to io.Writer) error {
		_, err := io.CopyBuffer(to, s.store.ReadResult(ctx, result), make([]byte, min(result.Size, 1<<20)))
		return err
	})
}
