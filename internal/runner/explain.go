package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"quern/fault"
	"quern/internal/domain"
	"quern/internal/metrics"
	"quern/internal/sources"
	"quern/internal/store"
	"quern/planner"
	"quern/pyexec"
)

// explainFailure puts before a failed run's message what its last step rests on that is gone, if something is.
func (r *Runner) explainFailure(ctx context.Context, claim store.Claim, request planner.Request, outcome *domain.Outcome) {
	if outcome.Error == nil || len(outcome.Steps) == 0 {
		return
	}
	step := outcome.Steps[len(outcome.Steps)-1]
	var causes []string
	switch {
	case step.Error == nil:
	case step.Error.Class == fault.SQLError && step.SourceID != "":
		causes = r.removedTables(ctx, claim.TenantID, step)
		if claim.Request.Plan != nil && claim.Request.Title != "" { // It was saved, so its names were once defined.
			causes = append(causes, missingDefinitions(request, step)...)
		}
	case step.Error.Class == fault.CodeError:
		causes = missingSkills(request, step)
	}
	if len(causes) > 0 {
		outcome.Error = fault.New(outcome.Error.Class, "%s\n\n%s", strings.Join(causes, " "), outcome.Error.Message)
	}
}

func (r *Runner) removedTables(ctx context.Context, tenantID string, step domain.Step) (causes []string) {
	removed, _ := r.store.RemovedTables(ctx, tenantID, step.SourceID) // The run has failed either way.
	for _, table := range removed {
		// A query whose table is gone has no SQL, and the compiler's message names the table instead.
		if !sources.ReadsUploaded(step.Code, table.Name) && !strings.Contains(step.Error.Message, fmt.Sprintf("no table %q", table.Name)) {
			continue
		}
		fate := "removed that file"
		if table.Replaced {
			fate = "replaced that file with one that has no such table"
		}
		causes = append(causes, fmt.Sprintf("Step %s reads table %s, which came from %s. On %s, %s %s. Upload it to source %q again, or edit the step.",
			step.Name, table.Name, table.Filename, table.RemovedAt.UTC().Format("2 January 2006"), table.RemovedBy, fate, step.Source))
	}
	return causes
}

func missingDefinitions(request planner.Request, step domain.Step) (causes []string) {
	for _, source := range request.Sources {
		if step.Query == nil || source.Name != step.Source {
			continue
		}
		for _, what := range metrics.Unknown(source.Knowledge, *step.Query) {
			causes = append(causes, fmt.Sprintf("Step %s uses %s, which source %q no longer defines. Define it again, or edit the step.", step.Name, what, step.Source))
		}
	}
	return causes
}

func missingSkills(request planner.Request, step domain.Step) (causes []string) {
	for _, name := range slices.Compact(SkillsNamedIn(domain.Plan{Steps: []domain.PlanStep{domain.Planned(step)}})) {
		switch {
		case !slices.ContainsFunc(request.Skills, func(skill domain.Skill) bool { return skill.Name == name }):
			causes = append(causes, fmt.Sprintf("Step %s uses skill %q, which has been removed. Save that skill again, or edit the step.", step.Name, name))
		case request.Profile != pyexec.Workspace:
			causes = append(causes, fmt.Sprintf("Step %s uses a script of skill %q, which needs a service plan with the workspace sandbox.", step.Name, name))
		}
	}
	return causes
}
