package service

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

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
	// Part says that the run fills a part of a report. Its tables are kept for a day, and the caller gets an earlier one
	// that is within the analysis's maximum age, unless they want it Fresh.
	Part, Fresh bool
}

// RunAnalysis runs a saved analysis on today's data, as the caller and under their database role.
func (s *Service) RunAnalysis(ctx context.Context, caller Caller, name string, rerun Rerun, how Submitting) (Run, error) {
	analysis, err := s.analysis(ctx, caller, name)
	if err != nil {
		return Run{}, err
	}
	submission, err := s.prepareRerun(ctx, caller, analysis, rerun)
	if err != nil {
		return Run{}, err
	}
	return viewed(s.submit(ctx, caller, submission, how))
}

// RewordAnalysis runs a saved analysis and has the model word its answer with conditions. The analysis stays as it is
// until its owner has read the new words and saves the run.
func (s *Service) RewordAnalysis(ctx context.Context, caller Caller, name string, rerun Rerun, how Submitting) (Run, error) {
	if err := Require(caller, Analyst); err != nil {
		return Run{}, err
	}
	analysis, err := s.analysis(ctx, caller, name)
	if err != nil {
		return Run{}, err
	}
	if err := requireOwner(caller, analysis.Owner, "Saved analysis", name); err != nil {
		return Run{}, err
	}
	submission, err := s.prepareRerun(ctx, caller, analysis, rerun)
	if err != nil {
		return Run{}, err
	}
	submission.Request.Reword, submission.Request.Chart = true, nil // Its plan must keep the charts that it has, and gain none.
	return viewed(s.submit(ctx, caller, submission, how))
}

func (s *Service) prepareRerun(ctx context.Context, caller Caller, analysis store.Analysis, rerun Rerun) (store.Submission, error) {
	saved := analysis.Definition
	values, err := bindParameters(saved.Parameters, rerun.Params)
	if err != nil {
		return store.Submission{}, err
	}
	request := store.Request{
		Title: saved.Title, Asked: saved.Question, Plan: &saved.Plan, Source: saved.Source, Params: values, ParamTypes: saved.Parameters,
		Chart: cmp.Or(rerun.Chart, new(true)), WrittenFor: saved.WrittenFor,
	}
	if len(saved.Plan.Show) > 0 && *request.Chart {
		request.Chart = nil // Its author has chosen what to show, so no further chart is guessed.
	}
	submission, err := s.prepare(ctx, caller, request, rerun.Conversation, originOf(analysis))
	if err != nil {
		return submission, err
	}
	if submission.ConversationID == nil {
		submission.Request.SavedFiles = saved.Files
		if rerun.Part {
			err = asPart(caller, analysis, &submission, rerun.Fresh)
		}
		return submission, err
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
