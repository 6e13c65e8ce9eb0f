package service

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"quern/fault"
	"quern/internal/domain"
	"quern/internal/refusal"
	"quern/internal/store"
)

// RunRequest is a question, or a plan as JSON.
type RunRequest struct {
	Question, Title, Asked, Source, Conversation, Effort, Replaces string
	Plan                                                           *json.RawMessage
	Params                                                         map[string]json.RawMessage
	Chart                                                          *bool
	Attachments                                                    []string
	UseModel                                                       bool `json:"use_model"`
}

// Submitting says how a caller starts a run.
type Submitting struct {
	// Wait is how long to wait for the run's end, up to MaxWait.
	Wait time.Duration
	// A request that repeats an IdempotencyKey gets the earlier run, provided that its Fingerprint is the same too.
	IdempotencyKey, Fingerprint string
}

// CreateRun accepts a question or a plan.
func (s *Service) CreateRun(ctx context.Context, caller Caller, asked RunRequest, how Submitting) (Run, error) {
	submission, err := s.prepareRun(ctx, caller, asked)
	if err != nil {
		return Run{}, err
	}
	return viewed(s.submit(ctx, caller, submission, how))
}

func (s *Service) prepareRun(ctx context.Context, caller Caller, asked RunRequest) (store.Submission, error) {
	if err := Require(caller, Analyst); err != nil {
		return store.Submission{}, err
	}
	request, err := asked.stored()
	if err != nil {
		return store.Submission{}, err
	}
	submission, err := s.prepare(ctx, caller, request, asked.Conversation, origin{})
	if err != nil {
		return store.Submission{}, err
	}
	if err := s.placeInConversation(ctx, caller, &submission, asked); err != nil {
		return store.Submission{}, err
	}
	submission.Request.TokensSpent = s.passesSpentTokens(ctx, caller, submission.Request)
	return submission, nil
}

func (r RunRequest) stored() (request store.Request, err error) {
	request = store.Request{Question: strings.TrimSpace(r.Question), Title: r.Title, Params: r.Params, Source: r.Source, Chart: r.Chart, Effort: r.Effort}
	request.UseModel = r.UseModel
	if (request.Question == "") == (r.Plan == nil) {
		return request, invalid(`Give either a "question" or a "plan".`)
	}
	if r.Plan != nil {
		request.Asked = strings.TrimSpace(r.Asked)
		request.Plan, err = readPlan(*r.Plan)
	}
	return request, err
}

func readPlan(text json.RawMessage) (*domain.Plan, error) {
	plan, err := domain.ParsePlan(text)
	if err := cmp.Or(err, checkLocale(plan.Locale)); err != nil {
		return nil, invalid("The plan is wrong: %v", err)
	}
	return &plan, nil
}

// placeInConversation finds the files that a request attaches, and the run that it replaces.
func (s *Service) placeInConversation(ctx context.Context, caller Caller, submission *store.Submission, asked RunRequest) error {
	if submission.ConversationID == nil && (len(asked.Attachments) > 0 || asked.Replaces != "") {
		return invalid(`"attachments" and "replaces" need a "conversation".`)
	}
	for _, path := range asked.Attachments {
		file, err := s.filesOf(caller, *submission.ConversationID).Stat(ctx, path)
		if err != nil {
			return err
		}
		submission.Request.Attachments = append(submission.Request.Attachments, file)
	}
	if asked.Replaces == "" {
		return nil
	}
	run, err := s.ownRun(ctx, caller, asked.Replaces)
	if err != nil {
		return err
	}
	if conversationOf(run) != *submission.ConversationID || !run.Ended() || run.Status == domain.Succeeded {
		return invalid("Only a run of the same conversation that ended without an answer can be replaced.")
	}
	submission.Request.Replaces = &run.ID
	return nil
}

func conversationOf(run store.Run) string {
	if run.ConversationID == nil {
		return ""
	}
	return *run.ConversationID
}

// ContinueRun picks up a cancelled or failed run in a new one. The model does so, unless the run was the caller's own
// plan and there is either nothing to mend or no model to mend it: then that plan runs again.
func (s *Service) ContinueRun(ctx context.Context, caller Caller, id string, how Submitting) (Run, error) {
	run, err := s.ownRun(ctx, caller, id)
	if err != nil {
		return Run{}, err
	}
	if run.Status != domain.Cancelled && run.Status != domain.Failed {
		return Run{}, refusal.New(refusal.Conflict, "Only a cancelled or failed run can be continued, and this one is %s.", run.Status)
	}
	request := run.Request
	request.Continues, request.Replaces, request.Transient, request.TokensSpent = &run.ID, nil, false, false
	needsMending := run.Error != nil && (run.Error.Class.Repairable() || run.Error.Class == fault.PlanFailure)
	if request.Plan == nil || needsMending && s.runtimes.ModelAvailability(caller.Limits.Model).Available {
		request.Question, request.Plan = cmp.Or(request.Topic(), "Finish what these steps set out to do."), nil
	}
	return viewed(s.submit(ctx, caller, store.Submission{Request: request, ConversationID: run.ConversationID}, how))
}

// EditStep runs one of the caller's runs again, with new code in the step that has the id.
func (s *Service) EditStep(ctx context.Context, caller Caller, runID, stepID, code string, how Submitting) (Run, error) {
	run, err := s.ownRun(ctx, caller, runID)
	if err != nil {
		return Run{}, err
	}
	plan, err := domain.EditedPlan(run.Outcome, run.Request.Plan, stepID, code)
	if errors.Is(err, domain.ErrNoSuchStep) {
		return Run{}, refusal.New(refusal.NotFound, "There is no step %q in run %q.", stepID, runID)
	} else if err != nil {
		return Run{}, invalid("The edit is wrong: %v", err)
	}
	was, step := run.Request, stepByID(run.Steps, stepID)
	request := store.Request{
		Plan: &plan, Source: was.Source, Params: was.Params, ParamTypes: was.ParamTypes, Chart: was.Chart, SavedFiles: was.SavedFiles,
		Title: fmt.Sprintf("Edited: %.190s", cmp.Or(step.Purpose, step.Name)), Asked: cmp.Or(was.Question, was.Asked), EditedStep: step.Name,
	}
	if run.Chart != nil {
		request.Chart = new(true)
	}
	submission, err := s.prepare(ctx, caller, request, conversationOf(run), origin{subject: "The edited run", sourceIDs: was.SourceIDs, at: run.CreatedAt})
	if err != nil {
		return Run{}, err
	}
	return viewed(s.submit(ctx, caller, submission, how))
}

func stepByID(steps []domain.Step, id string) domain.Step {
	for _, step := range steps {
		if step.ID == id {
			return step
		}
	}
	return domain.Step{}
}

func (s *Service) submit(ctx context.Context, caller Caller, submission store.Submission, how Submitting) (store.Run, error) {
	if how.IdempotencyKey != "" {
		submission.IdempotencyKey, submission.Fingerprint = &how.IdempotencyKey, how.Fingerprint
	}
	id, err := s.enqueue(ctx, caller, submission)
	if err != nil {
		return store.Run{}, err
	}
	return s.await(ctx, caller, id, how.Wait)
}

// enqueue is the one way into the queue, so every run is held to the tenant's quotas.
func (s *Service) enqueue(ctx context.Context, caller Caller, submission store.Submission) (id string, err error) {
	ctx = context.WithoutCancel(ctx) // Whoever asked must learn whether the run was accepted.
	limits := caller.Limits
	if caller.ScheduleID != "" { // Schedules have limits of their own, and must not use up those that would turn an analyst away.
		limits.QueuedRuns, limits.RequestsPerMinute = nil, nil
	}
	submission.Afford = func(meter store.Meter) error { return afford(ctx, meter, limits, submission.Request) }
	id, err = s.worker.Submit(ctx, caller, submission)
	return id, s.counted(ctx, caller, err)
}

// afford refuses a run that a quota does not allow. Only a question needs tokens, and a transient run needs no room.
func afford(ctx context.Context, meter store.Meter, limits store.Limits, request store.Request) error {
	if !request.Transient {
		if err := meter.CheckRoom(ctx, limits); err != nil {
			return err
		}
	}
	if most := limits.QueuedRuns; most != nil {
		queued, err := meter.QueuedRuns(ctx)
		if err != nil {
			return err
		}
		if queued >= *most {
			return &refusal.Error{Reason: refusal.TooMany, Limit: "queued_runs", ResetsAt: time.Now().Add(5 * time.Second),
				Message: fmt.Sprintf("The team has %d runs waiting, which is the service plan's limit (queued_runs). Try again when some have ended.", queued)}
		}
	}
	if quota := limits.TokensPerMonth; quota != nil && request.NeedsModel() {
		used, err := meter.TokensThisMonth(ctx)
		if err != nil {
			return err
		}
		if used >= *quota {
			year, month, _ := time.Now().UTC().Date()
			nextMonth := time.Date(year, month+1, 1, 0, 0, 0, 0, time.UTC)
			return store.Spent(fmt.Sprintf("The quota of %d model tokens a month", *quota), "tokens_per_month", nextMonth)
		}
	}
	if rate := limits.RequestsPerMinute; rate != nil {
		return meter.SpendRequest(ctx, *rate)
	}
	return nil
}
