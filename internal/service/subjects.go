package service

import (
	"cmp"
	"context"
	"slices"
	"time"

	"quern/internal/domain"
	"quern/internal/refusal"
	"quern/internal/store"
	"quern/planner"
)

// checkSchedule fills in a definition's time zone, which is by default its source's, and gives its first time.
func (s *Service) checkSchedule(ctx context.Context, caller Caller, wanted *store.ScheduleDefinition) (time.Time, error) {
	sourceName, err := s.checkSubject(ctx, caller, *wanted)
	if refusal.Is(err, refusal.NotFound) {
		return time.Time{}, invalid("%v", err) // The address of the request is right, and its body is not.
	} else if err != nil {
		return time.Time{}, err
	}
	if wanted.TimeZone == "" {
		source, _ := s.store.Source(ctx, caller.TenantID, sourceName) // Not every analysis has one.
		wanted.TimeZone = cmp.Or(source.Knowledge.TimeZone, "UTC")
	}
	times, err := checkTimes(caller.Limits, wanted.Cron, wanted.TimeZone)
	if err != nil {
		return time.Time{}, err
	}
	return times.Next(time.Now()), nil
}

// checkSubject refuses what no delivery could run, and names the source that it chiefly reads.
func (s *Service) checkSubject(ctx context.Context, caller Caller, wanted store.ScheduleDefinition) (source string, err error) {
	switch report, analysis, metric := wanted.Report != "", wanted.Analysis != "", wanted.Unusual != nil; {
	case wanted.When != "" && !analysis:
		return "", invalid(`"when" is a condition on the tables of one "analysis".`)
	case report && !analysis && !metric:
		return s.checkScheduledReport(ctx, caller, wanted)
	case analysis && !report && !metric:
		return s.checkScheduledAnalysis(ctx, caller, wanted)
	case metric && !report && !analysis:
		return wanted.Unusual.Source, s.checkWatched(ctx, caller, wanted)
	}
	return "", invalid(`Give one of "report", "analysis" and "unusual".`)
}

func (s *Service) checkScheduledReport(ctx context.Context, caller Caller, wanted store.ScheduleDefinition) (source string, err error) {
	saved, analyses, err := s.openReport(ctx, caller, wanted.Report)
	if err != nil {
		return "", err
	}
	for _, item := range saved.Value.Items {
		source = cmp.Or(source, analyses[item.Analysis].Definition.Source)
	}
	_, err = filterValues(saved.Value.Parameters, wanted.Params)
	return source, err
}

func (s *Service) checkScheduledAnalysis(ctx context.Context, caller Caller, wanted store.ScheduleDefinition) (source string, err error) {
	analysis, err := s.analysis(ctx, caller, wanted.Analysis)
	if err != nil {
		return "", err
	}
	if wanted.When != "" {
		if err := planner.CheckCondition(wanted.When, analysis.Definition.Plan); err != nil {
			return "", &refusal.Error{Reason: refusal.Invalid, Field: "when", Message: sentence(err.Error())}
		}
	}
	_, err = s.prepareRerun(ctx, caller, analysis, Rerun{Params: wanted.Params})
	return analysis.Definition.Source, err
}

// DependentSchedule names a schedule.
type DependentSchedule struct {
	Name  string `json:"name"`
	Owner string `json:"owner"`
}

// ReportDependents lists the schedules that send a report.
func (s *Service) ReportDependents(ctx context.Context, caller Caller, name string) (found Dependents, err error) {
	if err := Require(caller, Analyst); err != nil {
		return found, err
	}
	if _, err := s.store.Report(ctx, caller.TenantID, name); err != nil {
		return found, err
	}
	found = noDependents()
	found.Schedules, err = s.schedulesSending(ctx, caller, Dependents{Reports: []DependentReport{{Name: name}}}, nil)
	return found, err
}

// schedulesSending lists the schedules of those analyses and reports, and the alerts on a metric whose query bears says
// yes to. bears may be nil.
func (s *Service) schedulesSending(ctx context.Context, caller Caller, of Dependents, bears func(domain.Plan, string) bool) ([]DependentSchedule, error) {
	schedules, err := s.store.AllSchedules(ctx, caller.TenantID)
	sending := []DependentSchedule{}
	for _, saved := range schedules {
		sends := saved.Definition
		if slices.ContainsFunc(of.Analyses, func(analysis DependentAnalysis) bool { return analysis.Name == sends.Analysis }) ||
			slices.ContainsFunc(of.Reports, func(report DependentReport) bool { return report.Name == sends.Report }) ||
			sends.Unusual != nil && bears != nil && bears(domain.Plan{Steps: []domain.PlanStep{historyOf(*sends.Unusual)}}, sends.Unusual.Source) {
			sending = append(sending, DependentSchedule{Name: saved.Name, Owner: saved.OwnerName})
		}
	}
	return sending, err
}
