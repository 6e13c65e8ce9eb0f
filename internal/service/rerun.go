package service

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"quern/fault"
	"quern/frame"
	"quern/internal/domain"
	"quern/internal/refusal"
	"quern/internal/store"
)

// ResultFields are the fields of a result's URL that no parameter can be named after.
var ResultFields = []string{"format", "raw"}

// Rerun says how to run a saved analysis.
type Rerun struct {
	Params map[string]json.RawMessage
	// Conversation is one of the caller's own to run it in.
	Conversation string
	// Chart is true unless it says otherwise.
	Chart *bool
}

// RunAnalysis runs a saved analysis on today's data, as the caller and under their database role.
func (s *Service) RunAnalysis(ctx context.Context, caller Caller, name string, rerun Rerun, how Submitting) (Run, error) {
	submission, err := s.prepareRerun(ctx, caller, name, rerun)
	if err != nil {
		return Run{}, err
	}
	return viewed(s.submit(ctx, caller, submission, how))
}

// AnalysisResult is what a program gets of a saved analysis: its last table, or its chart.
type AnalysisResult struct {
	// RunID is set as soon as a run has been accepted, also beside an error.
	RunID    string
	Warnings []domain.Warning
	Table    Download
	Chart    json.RawMessage
}

// AnalysisTable runs a saved analysis and gives its last table. A run that fails is a *fault.Error.
func (s *Service) AnalysisTable(
	ctx context.Context, caller Caller, name string, params map[string]json.RawMessage, wanted TableRequest,
) (AnalysisResult, error) {
	return s.poll(ctx, caller, name, Rerun{Params: params, Chart: new(false)}, func(run store.Run, result *AnalysisResult) (err error) {
		result.Table, err = s.lastTable(ctx, caller, run, wanted)
		result.Table.Name = name
		return err
	})
}

// AnalysisChart runs a saved analysis and gives its chart. A run that fails is a *fault.Error.
func (s *Service) AnalysisChart(ctx context.Context, caller Caller, name string, params map[string]json.RawMessage) (AnalysisResult, error) {
	return s.poll(ctx, caller, name, Rerun{Params: params}, func(run store.Run, result *AnalysisResult) error {
		if run.Chart == nil {
			return invalid("This analysis has no chart. %s", run.ChartNote)
		}
		result.Chart = run.Chart
		return nil
	})
}

// poll runs an analysis for a program, has take pick the result, and then drops the run's tables: a BI tool that polls
// would fill the store with them. The trace stays.
func (s *Service) poll(ctx context.Context, caller Caller, name string, rerun Rerun, take func(store.Run, *AnalysisResult) error) (AnalysisResult, error) {
	submission, err := s.prepareRerun(ctx, caller, name, rerun)
	if err != nil {
		return AnalysisResult{}, err
	}
	// A table that is now empty is a right result, though the answer's placeholders would fail on it.
	submission.Request.Plan.Answer = ""
	run, err := s.submit(ctx, caller, submission, Submitting{Wait: MaxWait})
	result := AnalysisResult{RunID: run.ID, Warnings: run.Warnings}
	switch {
	case err != nil:
		return result, err
	case run.Error != nil:
		err = run.Error
	case run.Status != domain.Succeeded:
		err = refusal.New(refusal.Unfinished, "Run %s is %s, and has no result yet.", run.ID, run.Status)
	default:
		err = take(run, &result)
	}
	if run.Ended() {
		if err := s.store.ExpireResults(ctx, run); err != nil {
			s.log.Warn("could not drop the tables of a rerun", "run", run.ID, "cause", err)
		}
	}
	return result, err
}

func (s *Service) lastTable(ctx context.Context, caller Caller, run store.Run, wanted TableRequest) (Download, error) {
	for _, step := range slices.Backward(run.Steps) {
		if step.Result == nil {
			continue
		}
		// A BI tool would take a cut file for the whole, as only JSON can say that it was cut.
		if step.Result.Truncated && cmp.Or(wanted.Format, frame.JSON) != frame.JSON {
			return Download{}, fault.New(fault.RowLimit, "The result has more than the service plan's %d rows (max_rows).", run.Limits.MaxRows)
		}
		return s.StepResult(ctx, caller, run.ID, step.ID, wanted)
	}
	return Download{}, invalid("No step of this analysis gave a table.")
}

func (s *Service) prepareRerun(ctx context.Context, caller Caller, name string, rerun Rerun) (store.Submission, error) {
	if err := Require(caller, Viewer); err != nil {
		return store.Submission{}, err
	}
	analysis, err := s.store.Analysis(ctx, caller.TenantID, name)
	if err != nil {
		return store.Submission{}, err
	}
	saved := analysis.Definition
	values, err := bindParameters(saved.Parameters, rerun.Params)
	if err != nil {
		return store.Submission{}, err
	}
	request := store.Request{
		Title: saved.Title, Asked: saved.Question, Plan: &saved.Plan, Source: saved.Source, Params: values, ParamTypes: saved.Parameters,
		Chart: cmp.Or(rerun.Chart, new(true)),
	}
	submission, err := s.prepare(ctx, caller, request, rerun.Conversation, originOf(analysis))
	if err != nil {
		return submission, err
	}
	if submission.ConversationID == nil {
		submission.Request.SavedFiles = saved.Files
		return submission, nil
	}
	return submission, s.lendFiles(ctx, caller, *submission.ConversationID, saved.Files)
}

func originOf(analysis store.Analysis) origin {
	from := origin{subject: fmt.Sprintf("Saved analysis %q", analysis.Name), sourceIDs: analysis.Definition.SourceIDs}
	if !analysis.Definition.Ready { // Those are stored before the demo's source, and suit any copy of it.
		from.at = analysis.UpdatedAt
	}
	return from
}

// lendFiles copies an analysis's files into a conversation. One that the conversation has under the same path is left,
// which is how an analysis is run on this month's file.
func (s *Service) lendFiles(ctx context.Context, caller Caller, conversationID string, saved []domain.File) error {
	files := s.filesOf(caller, conversationID)
	for _, file := range saved {
		_, err := files.Stat(ctx, file.Path)
		if refusal.Is(err, refusal.NotFound) {
			err = files.Copy(ctx, file)
		}
		if err != nil {
			return s.counted(ctx, caller, err)
		}
	}
	return nil
}

func bindParameters(declared []Parameter, given map[string]json.RawMessage) (map[string]json.RawMessage, error) {
	values, known := map[string]json.RawMessage{}, []string{}
	for _, parameter := range declared {
		value, isGiven := given[parameter.Name]
		if !isGiven {
			value = parameter.Default
		}
		if value == nil {
			return nil, invalid("Parameter %q (%s) has no default, so it must be given.", parameter.Name, parameter.Type)
		}
		values[parameter.Name], known = value, append(known, parameter.Name)
	}
	for field := range given {
		if !slices.Contains(known, field) {
			return nil, invalid("This analysis has no parameter %q. It takes: %s.", field, cmp.Or(strings.Join(known, ", "), "none"))
		}
	}
	return values, nil
}
