package service

import (
	"cmp"
	"context"
	"slices"

	"quern/internal/domain"
	"quern/internal/runner"
	"quern/internal/sources"
	"quern/internal/store"
)

// Dependents is what rests on a source, an upload, a skill, a definition or a saved analysis, and would fail or change without it.
type Dependents struct {
	Analyses      []DependentAnalysis     `json:"analyses"`
	Reports       []DependentReport       `json:"reports"`
	Schedules     []DependentSchedule     `json:"schedules"`
	Verified      []DependentPair         `json:"verified"`
	Conversations []DependentConversation `json:"conversations"`
	// OtherConversations counts those that the caller may not read.
	OtherConversations int `json:"other_conversations"`
	// Metrics are the compiled metrics that read an upload, or whose formulas use a metric.
	Metrics []string `json:"metrics,omitempty"`
}

// DependentAnalysis names a saved analysis.
type DependentAnalysis struct {
	Name  string `json:"name"`
	Title string `json:"title"`
}

// DependentReport names a report.
type DependentReport DependentAnalysis

// DependentPair names a verified pair, with the source whose knowledge holds it.
type DependentPair struct {
	Source   string `json:"source"`
	Question string `json:"question"`
}

// DependentConversation names a conversation.
type DependentConversation struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}

// foundation says how to tell what rests on something.
type foundation struct {
	// bears reports whether a plan rests on it. fallback is the source of the plan's queries that name none.
	bears func(plan domain.Plan, fallback string) bool
	// A conversation rests on it if that last used sourceID, where one is set, and has code with one of codeTexts, where there are any.
	sourceID  *string
	codeTexts []string
}

// SourceDependents lists what rests on a source.
func (s *Service) SourceDependents(ctx context.Context, caller Caller, name string) (Dependents, error) {
	source, err := s.source(ctx, caller, Analyst, name)
	if err != nil {
		return Dependents{}, err
	}
	return s.dependents(ctx, caller, foundation{sourceID: &source.ID, bears: func(plan domain.Plan, fallback string) bool {
		return fallback == name || slices.Contains(sourcesRead(plan, fallback), name)
	}})
}

// UploadDependents lists what reads the tables of an upload.
func (s *Service) UploadDependents(ctx context.Context, caller Caller, sourceName, id string) (Dependents, error) {
	source, upload, err := s.upload(ctx, caller, Analyst, sourceName, id)
	if err != nil {
		return Dependents{}, err
	}
	stored, err := s.store.StoredTables(ctx, source)
	if err != nil {
		return Dependents{}, err
	}
	tables := []string{}
	for _, table := range stored {
		if table.UploadID == upload.ID {
			tables = append(tables, table.Name)
		}
	}
	reads, err := s.queriesReading(ctx, caller, source, tables)
	if err != nil {
		return Dependents{}, err
	}
	found, err := s.dependents(ctx, caller, foundation{sourceID: &source.ID, codeTexts: tables, bears: func(plan domain.Plan, fallback string) bool {
		return slices.ContainsFunc(queriesOn(plan, fallback, sourceName), reads) || slices.ContainsFunc(plan.Steps, func(step domain.PlanStep) bool {
			return step.Kind == domain.KindSQL && cmp.Or(step.Source, fallback) == sourceName &&
				slices.ContainsFunc(tables, func(table string) bool { return sources.ReadsUploaded(step.Code, table) })
		})
	}})
	for _, metric := range source.Knowledge.Metrics {
		if reads(domain.Query{Metrics: []string{metric.Name}}) {
			found.Metrics = append(found.Metrics, metric.Name)
		}
	}
	return found, err
}

// SkillDependents lists what runs a skill's scripts.
func (s *Service) SkillDependents(ctx context.Context, caller Caller, name string) (Dependents, error) {
	if err := Require(caller, Analyst); err != nil {
		return Dependents{}, err
	}
	if _, err := s.Skill(ctx, caller, name); err != nil {
		return Dependents{}, err
	}
	return s.dependents(ctx, caller, foundation{codeTexts: []string{"/skills/" + name + "/"}, bears: func(plan domain.Plan, _ string) bool {
		return slices.Contains(runner.SkillsNamedIn(plan), name)
	}})
}

// AnalysisDependents lists the reports that show a saved analysis, and the schedules that send it or them.
func (s *Service) AnalysisDependents(ctx context.Context, caller Caller, name string) (Dependents, error) {
	if err := Require(caller, Analyst); err != nil {
		return Dependents{}, err
	}
	if _, err := s.analysis(ctx, caller, name); err != nil {
		return Dependents{}, err
	}
	reports, err := s.reportsShowing(ctx, caller, []DependentAnalysis{{Name: name}})
	found := noDependents()
	found.Reports = reports
	if err == nil {
		found.Schedules, err = s.schedulesSending(ctx, caller, Dependents{Analyses: []DependentAnalysis{{Name: name}}, Reports: reports}, nil)
	}
	return found, err
}

func (s *Service) reportsShowing(ctx context.Context, caller Caller, analyses []DependentAnalysis) ([]DependentReport, error) {
	reports, err := s.store.AllReports(ctx, caller.TenantID)
	isAmong := func(item store.ReportItem) bool {
		return slices.ContainsFunc(analyses, func(analysis DependentAnalysis) bool { return analysis.Name == item.Analysis })
	}
	showing := []DependentReport{}
	for _, saved := range reports {
		if slices.ContainsFunc(saved.Layout.Items, isAmong) {
			showing = append(showing, DependentReport{Name: saved.Name, Title: saved.Layout.Title})
		}
	}
	return showing, err
}

func noDependents() Dependents {
	return Dependents{Analyses: []DependentAnalysis{}, Reports: []DependentReport{}, Verified: []DependentPair{}, Conversations: []DependentConversation{}}
}

func (s *Service) dependents(ctx context.Context, caller Caller, on foundation) (Dependents, error) {
	analyses, errAnalyses := s.store.AllAnalyses(ctx, caller.TenantID)
	directory, errSources := s.sources.All(ctx, caller.TenantID)
	conversations, errConversations := s.store.ConversationsUsing(ctx, caller, on.sourceID, on.codeTexts)
	if err := cmp.Or(errAnalyses, errSources, errConversations); err != nil {
		return Dependents{}, err
	}
	found := noDependents()
	for _, analysis := range analyses {
		if saved := analysis.Definition; on.bears(saved.Plan, saved.Source) {
			found.Analyses = append(found.Analyses, DependentAnalysis{Name: analysis.Name, Title: saved.Title})
		}
	}
	for _, source := range directory {
		found.Verified = append(found.Verified, pairsOn(on, source)...)
	}
	for _, conversation := range conversations {
		if conversation.Readable {
			found.Conversations = append(found.Conversations, DependentConversation{ID: conversation.ID, Title: conversation.Title})
		} else {
			found.OtherConversations++
		}
	}
	reports, err := s.reportsShowing(ctx, caller, found.Analyses)
	found.Reports = reports
	if err == nil {
		found.Schedules, err = s.schedulesSending(ctx, caller, found, on.bears)
	}
	return found, err
}

func pairsOn(on foundation, holder store.Source) (pairs []DependentPair) {
	for _, pair := range holder.Knowledge.Verified {
		if plan, err := domain.VerifiedPlan(pair, holder.Name); err == nil && on.bears(plan, holder.Name) {
			pairs = append(pairs, DependentPair{Source: holder.Name, Question: pair.Question})
		}
	}
	return pairs
}
