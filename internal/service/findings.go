package service

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"quern/fault"
	"quern/frame"
	"quern/internal/delivery"
	"quern/internal/domain"
	"quern/internal/refusal"
	"quern/internal/report"
	"quern/internal/store"
	"quern/planner"
)

// finding is what came of running a schedule's subject.
type finding struct {
	// document is nil if there is nothing to send.
	document *report.Document
	// checked says that this is an alert. Its state is then empty if all is well, and alert words any other.
	checked      bool
	state, alert string
	// detail is for the history.
	detail string
}

// isNews reports whether a check is to be sent.
func isNews(attempt store.Attempt, state string) bool {
	return attempt.Cause == store.AsTest || state != "" && state != attempt.Schedule.AlertState
}

// look runs a schedule's subject as its owner. Its error is permanent unless the same run could work later.
func (s *Service) look(ctx context.Context, owner Caller, attempt store.Attempt) (found finding, err error) {
	switch sends := attempt.Schedule.Definition; {
	case sends.Unusual != nil:
		found, err = s.watchMetric(ctx, owner, attempt)
	case sends.When != "":
		found, err = s.checkCondition(ctx, owner, attempt)
	default:
		found, err = s.wholeDocument(ctx, owner, sends)
	}
	if err == nil && found.document != nil {
		err = s.checkAuthors(ctx, owner, attempt.Schedule, *found.document)
	}
	if refusal.In(err) != nil && !refusal.Is(err, refusal.TooMany) {
		err = delivery.Permanent("%w", err)
	}
	return found, err
}

// checkAuthors keeps an author from getting rows that their database role hides, by editing what someone else sends them.
// It comes after the run, so that no edit can fall between the two.
func (s *Service) checkAuthors(ctx context.Context, owner Caller, schedule store.Schedule, document report.Document) error {
	analyses := []string{schedule.Definition.Analysis}
	for _, part := range document.Parts {
		analyses = append(analyses, part.Analysis)
	}
	changed, err := s.store.ChangedByOtherRoles(ctx, schedule, analyses, owner.DatabaseRole)
	if err != nil || len(changed) == 0 {
		return err
	}
	return delivery.Permanent("Nothing was sent, as %q has changed, and its author has another database role than this schedule's owner. "+
		"Check it, and save the schedule again.", changed[0])
}

func (s *Service) wholeDocument(ctx context.Context, owner Caller, sends store.ScheduleDefinition) (finding, error) {
	run, name, link := s.analysisDocument, sends.Analysis, s.link("analyses", sends.Analysis)
	if sends.Report != "" {
		run, name, link = s.reportDocument, sends.Report, withFilters(s.link("reports", sends.Report), sends.Params)
	}
	// Parts are handed over a few at a time, so that none spends its wait in the queue.
	document, err := run(ctx, owner, name, Viewing{Params: sends.Params, Fresh: true, AtOnce: 2})
	if err != nil {
		return finding{}, err
	}
	document.Link = link
	return finding{document: &document}, checkWhole(document)
}

func withFilters(link string, params map[string]json.RawMessage) string {
	query := url.Values{}
	for parameter, value := range params {
		text := string(value)
		_ = json.Unmarshal(value, &text) // Numbers and booleans read as their JSON does.
		query.Set(parameter, text)
	}
	if link == "" || len(query) == 0 {
		return link
	}
	return link + "?" + query.Encode()
}

// checkWhole keeps a document from being sent with a hole in it.
func checkWhole(document report.Document) error {
	if len(document.Parts) == 0 {
		return delivery.Permanent("Nothing was sent, as the report has no parts.")
	}
	failed := document.Failed()
	if len(failed) == 0 {
		return nil
	}
	passing := []fault.Class{fault.SourceUnavailable, fault.SandboxUnavailable, fault.Interrupted, fault.Timeout}
	lasting := slices.IndexFunc(failed, func(part report.Part) bool { return !slices.Contains(passing, part.Class) })
	part := failed[max(lasting, 0)]
	err := fmt.Errorf("nothing was sent, as “%s” failed. %s", part.Title, part.Error)
	if lasting >= 0 {
		return delivery.Permanent("%w", err)
	}
	return err
}

// checkCondition decides on the very tables that it sends.
func (s *Service) checkCondition(ctx context.Context, owner Caller, attempt store.Attempt) (finding, error) {
	sends := attempt.Schedule.Definition
	analysis, err := s.analysis(ctx, owner, sends.Analysis)
	if err != nil {
		return finding{}, err
	}
	submission, err := s.prepareRerun(ctx, owner, analysis, Rerun{Params: sends.Params})
	if err != nil {
		return finding{}, err
	}
	run, part, err := s.runScheduled(ctx, owner, submission)
	if err != nil {
		return finding{}, err
	}
	document := report.New(analysis.Definition.Title, "", part)
	// Words that name a row fail on an empty table, which is just what "len s > 0" finds when all is well.
	if !stepsWorked(run) {
		return finding{}, checkWhole(document)
	}
	found, err := s.decide(ctx, owner, sends.When, run)
	if err != nil || !isNews(attempt, found.state) {
		return found, err
	}
	if found.state != "" {
		found.alert = cmp.Or(part.Lead(), document.Title)
	}
	if part.Error != "" {
		// An alert that a table is empty must not be lost for want of words, so it goes with the table alone.
		run.Status, run.Error = domain.Succeeded, nil
		run.Warnings = append(run.Warnings, domain.Warning{Code: "NO_WORDS", Message: "The answer could not be worded. " + part.Error})
		if part, err = s.partOf(ctx, owner, run); err != nil {
			return found, err
		}
	}
	part.Analysis = analysis.Name
	document = report.New(document.Title, "", part)
	document.Note, document.Link = found.detail, s.link("analyses", analysis.Name)
	found.document = &document
	return found, nil
}

func stepsWorked(run store.Run) bool {
	return run.Status == domain.Succeeded || run.Status == domain.Failed && run.Error.Class == fault.PlanFailure &&
		len(run.Steps) == len(run.Request.Plan.Steps) &&
		!slices.ContainsFunc(run.Steps, func(step domain.Step) bool { return step.Status != domain.Succeeded })
}

func (s *Service) decide(ctx context.Context, owner Caller, condition string, run store.Run) (finding, error) {
	holds, cells, err := planner.Holds(s.budgeted(ctx, owner), condition, run.Steps, func(ctx context.Context, stepID string) (*frame.Stored, error) {
		_, table, err := s.openResult(ctx, owner, run.ID, stepID)
		return table, err
	})
	if err != nil {
		return finding{}, delivery.Permanent("the condition could not be decided: %w", err)
	}
	found, verb := finding{checked: true}, "does not hold"
	if holds {
		found.state, verb = "true", "holds"
	}
	var values []string
	for _, cell := range cells {
		name := cell.Step + "." + cell.Column
		if cell.Count {
			name = "len " + cell.Step
		} else if cell.Row != 0 {
			name += fmt.Sprintf("[%d]", cell.Row)
		}
		values = append(values, name+" is "+cell.Text)
	}
	found.detail = strings.TrimSuffix(fmt.Sprintf("The condition “%s” %s: %s", condition, verb, strings.Join(values, ", ")), ": ") + "."
	return found, nil
}

// runScheduled waits for a run, and cancels it if ctx ends first. A run that fails is no error: its part holds the cause.
func (s *Service) runScheduled(ctx context.Context, owner Caller, submission store.Submission) (store.Run, report.Part, error) {
	run, err := s.submit(ctx, owner, submission, Submitting{Wait: MaxWait})
	if err == nil && !run.Ended() {
		err = errors.Join(errors.New("the run did not end in time"), s.worker.Cancel(context.WithoutCancel(ctx), run))
	}
	if err != nil {
		return run, report.Part{}, err
	}
	part, err := s.partOf(ctx, owner, run)
	return run, part, err
}
