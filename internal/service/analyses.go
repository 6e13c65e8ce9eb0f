package service

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"quern/internal/domain"
	"quern/internal/runner"
	"quern/internal/sources"
	"quern/internal/store"
	"quern/sqlstep"
)

// Analysis is a plan saved under a name, which everyone in its tenant can run again.
type Analysis struct {
	Name          string        `json:"name"`
	Title         string        `json:"title"`
	Question      string        `json:"question"`
	Source        string        `json:"source"`
	Plan          domain.Plan   `json:"plan"`
	Parameters    []Parameter   `json:"parameters"`
	Files         []domain.File `json:"files"`
	MaxAgeSeconds int           `json:"max_age_seconds"`
	Ready         bool          `json:"ready"`
	CanChange     bool          `json:"can_change"`
	UpdatedAt     time.Time     `json:"updated_at"`
}

func viewAnalysis(caller Caller, analysis store.Analysis) Versioned[Analysis] {
	saved := analysis.Definition
	return Versioned[Analysis]{Version: versionOf(saved), Value: Analysis{
		Name: analysis.Name, Title: saved.Title, Question: saved.Question, Source: saved.Source, Plan: saved.Plan,
		Parameters: orEmpty(saved.Parameters), Files: orEmpty(saved.Files), Ready: saved.Ready,
		MaxAgeSeconds: saved.MaxAgeSeconds,
		CanChange:     mayChange(caller, analysis.Owner), UpdatedAt: analysis.UpdatedAt,
	}}
}

// Analyses lists the tenant's saved analyses by name.
func (s *Service) Analyses(ctx context.Context, caller Caller, paging Paging) (List[Analysis], error) {
	if err := Require(caller, Viewer); err != nil {
		return List[Analysis]{}, err
	}
	page, err := s.store.Analyses(ctx, caller.TenantID, paging)
	return store.MapList(page, func(analysis store.Analysis) Analysis { return viewAnalysis(caller, analysis).Value }), err
}

// Analysis reads one saved analysis.
func (s *Service) Analysis(ctx context.Context, caller Caller, name string) (Versioned[Analysis], error) {
	analysis, err := s.analysis(ctx, caller, name)
	return viewAnalysis(caller, analysis), err
}

func (s *Service) analysis(ctx context.Context, caller Caller, name string) (store.Analysis, error) {
	if err := Require(caller, Viewer); err != nil {
		return store.Analysis{}, err
	}
	return s.store.Analysis(ctx, caller.TenantID, name)
}

// DeleteAnalysis removes an analysis, for its owner or an admin.
func (s *Service) DeleteAnalysis(ctx context.Context, caller Caller, name string) error {
	if err := Require(caller, Analyst); err != nil {
		return err
	}
	err := s.store.DeleteAnalysis(ctx, caller.TenantID, name, func(analysis store.Analysis) error {
		return requireOwner(caller, analysis.Owner, "Saved analysis", name)
	})
	if err == nil {
		s.audit(ctx, caller, change{action: "deleteAnalysis", target: address("analyses", name)})
	}
	return err
}

// NewAnalysis is a run to keep, or a plan as JSON. Its other fields overrule the run's.
type NewAnalysis struct {
	Run, Source, Title, Question string
	Plan                         json.RawMessage
	Parameters                   []Parameter
	MaxAgeSeconds                int `json:"max_age_seconds"`
}

// PutAnalysis saves an analysis. Only its owner or an admin may replace one.
func (s *Service) PutAnalysis(ctx context.Context, caller Caller, name string, wanted NewAnalysis, replacing Replacing) (Versioned[Analysis], error) {
	if err := cmp.Or(Require(caller, Analyst), checkName("saved analysis", name)); err != nil {
		return Versioned[Analysis]{}, err
	}
	definition, err := s.define(ctx, caller, name, wanted)
	if err != nil {
		return Versioned[Analysis]{}, err
	}
	saved, err := s.store.PutAnalysis(ctx, caller, name, func(current *store.Analysis) (store.Definition, error) {
		what := fmt.Sprintf("Saved analysis %q", name)
		if current == nil {
			return definition, replacing.check("", what)
		}
		definition.WrittenFor = domain.StillWrittenFor(definition.Plan, current.Definition.WrittenFor, definition.WrittenFor)
		if wanted.Run == "" && hasCode(definition.Plan) {
			definition.Files = current.Definition.Files // An edit cannot send them again.
		}
		return definition, cmp.Or(requireOwner(caller, current.Owner, "Saved analysis", name), replacing.check(versionOf(current.Definition), what))
	})
	if err == nil {
		s.audit(ctx, caller, change{action: "putAnalysis", target: address("analyses", name)})
	}
	return viewAnalysis(caller, saved), err
}

func (s *Service) define(ctx context.Context, caller Caller, name string, wanted NewAnalysis) (definition store.Definition, err error) {
	if wanted.Run != "" {
		if definition, err = s.definitionOf(ctx, caller, wanted.Run); err != nil {
			return definition, err
		}
	}
	if wanted.Plan != nil {
		plan, err := readPlan(wanted.Plan)
		if err != nil {
			return definition, err
		}
		definition.Plan = *plan
	}
	if wanted.Parameters != nil {
		definition.Parameters = wanted.Parameters
	}
	definition.MaxAgeSeconds = wanted.MaxAgeSeconds
	definition.Question = cmp.Or(wanted.Question, definition.Question)
	definition.Title = cmp.Or(wanted.Title, definition.Title, definition.Question, name)
	if err := checkDefinition(definition); err != nil {
		return definition, err
	}
	prepared, err := s.prepare(ctx, caller, store.Request{Plan: &definition.Plan, Source: cmp.Or(wanted.Source, definition.Source)}, "", origin{})
	if err != nil {
		return definition, err
	}
	definition.Source, definition.SourceIDs = prepared.Request.Source, prepared.Request.SourceIDs
	return definition, s.checkDeclared(ctx, caller, definition)
}

func (s *Service) definitionOf(ctx context.Context, caller Caller, runID string) (store.Definition, error) {
	run, err := s.store.Run(ctx, caller, runID)
	if err := cmp.Or(err, checkWorked(run)); err != nil {
		return store.Definition{}, err
	}
	asked := run.Request
	definition := store.Definition{
		Title: asked.Title, Question: cmp.Or(asked.Question, asked.Asked), Source: asked.Source, Plan: *run.Plan, WrittenFor: run.WrittenFor,
	}
	for _, name := range slices.Sorted(maps.Keys(asked.Params)) {
		parameter, err := asked.Parameter(name)
		if err != nil {
			return definition, err
		}
		definition.Parameters = append(definition.Parameters, parameter)
	}
	definition.Files, err = s.filesRead(ctx, caller, run)
	return definition, err
}

// filesRead finds the files that a run's code needs and does not make: those attached to it, and those that it names.
func (s *Service) filesRead(ctx context.Context, caller Caller, run store.Run) ([]domain.File, error) {
	if !hasCode(*run.Plan) {
		return nil, nil
	}
	files := slices.Concat(run.Request.Attachments, run.Request.SavedFiles)
	if run.ConversationID == nil {
		return files, nil
	}
	working, err := s.filesOf(caller, *run.ConversationID).List(ctx)
	if err != nil {
		return nil, err
	}
	history, err := s.store.History(ctx, run)
	if err != nil {
		return nil, err
	}
	// Earlier attachments count even once the working directory has expired, or a step has written over them.
	var candidates []domain.File
	for _, earlier := range slices.Backward(history) {
		candidates = append(candidates, earlier.Request.Attachments...)
	}
	working = slices.DeleteFunc(working, func(file domain.File) bool { return madeBy(run.Steps, file) })
	for _, file := range slices.Concat(working, candidates) {
		taken := slices.ContainsFunc(files, func(other domain.File) bool { return other.Path == file.Path })
		if !taken && namesFile(*run.Plan, file) {
			files = append(files, file)
		}
	}
	return files, nil
}

func hasCode(plan domain.Plan) bool { return len(sourcesRead(plan, "")) < len(plan.Steps) }

func namesFile(plan domain.Plan, file domain.File) bool {
	return slices.ContainsFunc(plan.Steps, func(step domain.PlanStep) bool {
		return !domain.KindOf(step.Kind).ReadsSource && strings.Contains(step.Code, path.Base(file.Path))
	})
}

func madeBy(steps []domain.Step, file domain.File) bool {
	return slices.ContainsFunc(steps, func(step domain.Step) bool {
		return slices.ContainsFunc(step.Files, func(made domain.File) bool { return made.Path == file.Path })
	})
}

// checkWorked refuses a run that left no working steps to keep.
func checkWorked(run store.Run) error {
	if run.Status != domain.Succeeded {
		return invalid("Only a run that succeeded can be kept, and this one is %s.", run.Status)
	}
	if run.Plan == nil || len(run.Plan.Steps) == 0 {
		return invalid("This run has no steps to keep.")
	}
	return nil
}

func checkDefinition(definition store.Definition) error {
	if len(definition.Plan.Steps) == 0 {
		return invalid(`Give a "run", or a "plan" that has steps.`)
	}
	taken := slices.Clone(ResultFields)
	for _, parameter := range definition.Parameters {
		if slices.Contains(taken, parameter.Name) {
			return invalid("A parameter cannot be named %q: another has that name, or the result's URL uses it.", parameter.Name)
		}
		taken = append(taken, parameter.Name)
		if parameter.Default != nil {
			if _, err := runner.ParseArgument(parameter, parameter.Default); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkDeclared refuses SQL with a :name that no rerun could give a value.
func (s *Service) checkDeclared(ctx context.Context, caller Caller, definition store.Definition) error {
	directory, err := s.sources.Named(ctx, caller.TenantID, sourcesRead(definition.Plan, definition.Source)...)
	if err != nil {
		return err
	}
	isDeclared := func(name string) bool {
		return slices.ContainsFunc(definition.Parameters, func(parameter Parameter) bool { return parameter.Name == name })
	}
	for _, step := range definition.Plan.Steps {
		if !domain.KindOf(step.Kind).ReadsSource {
			continue
		}
		source, _ := directory.Resolve(sources.Ref{Name: cmp.Or(step.Source, definition.Source)})
		if step.Query != nil {
			if err := checkQuery(step, source, isDeclared); err != nil {
				return err
			}
		}
		for _, name := range sqlstep.Parameters(sources.Dialect(source), step.Code) {
			if _, isBound := step.Values[name]; !isBound && !isDeclared(name) {
				return invalid("Step %q uses :%s, which is not among the parameters. Declare it, or take it out of the SQL.", step.Name, name)
			}
		}
	}
	return nil
}
