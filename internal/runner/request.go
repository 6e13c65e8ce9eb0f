package runner

import (
	"cmp"
	"context"
	"slices"
	"time"

	"quern/fault"
	"quern/frame"
	"quern/internal/domain"
	"quern/internal/period"
	"quern/internal/runtimes"
	"quern/internal/sources"
	"quern/internal/store"
	"quern/planner"
	"quern/pyexec"
)

// request gathers all that the planner needs for a run. Call release when the run has ended, even after an error.
func (r *Runner) request(ctx context.Context, claim store.Claim, sandbox *runtimes.Sandbox) (request planner.Request, release func(), err error) {
	asked := claim.Request
	request = planner.Request{
		Question: asked.Question, Plan: asked.Plan, Chart: asked.Chart, Effort: asked.Effort, Continues: asked.Continues != nil,
		Source: asked.Source, SandboxLost: sandbox.Lost, WrittenFor: asked.WrittenFor, Reword: asked.Reword,
		TryWithoutModel: asked.Plan == nil && !asked.UseModel, Retell: asked.ForAgent, PlanByModel: asked.ByAgent,
		OpenTable: func(ctx context.Context, stepID string) (*frame.Stored, error) {
			return r.store.OpenStepTable(ctx, claim.TenantID, stepID)
		},
	}
	if asked.Reword || asked.ByAgent {
		request.Question = asked.Topic()
	}
	for _, file := range asked.Attachments {
		request.Attachments = append(request.Attachments, file.Path)
	}
	directory, err := r.directory(ctx, claim.Run)
	if err != nil {
		return request, func() {}, err
	}
	if request.Sources, release, err = r.open(ctx, directory, asked); err != nil {
		return request, release, err
	}
	if request.Params, err = Arguments(asked); err != nil {
		return request, release, err
	}
	if err := FixDates(request.Params, func() (period.Calendar, error) { return calendarAt(ctx, request, claim.CreatedAt) }); err != nil {
		return request, release, err
	}
	if request.History, err = r.history(ctx, claim.Run, directory); err != nil {
		return request, release, err
	}
	if asked.Plan == nil || sandbox.Profile == pyexec.Workspace || len(SkillsNamedIn(*asked.Plan)) > 0 {
		if request.Skills, err = r.skills(ctx, claim.TenantID); err != nil {
			return request, release, err
		}
	}
	r.runtimes.Equip(&request, claim.Limits, sandbox)
	if name := claim.Limits.Model; name != "" {
		request.OpenModel = func(ctx context.Context) (*planner.Model, error) {
			return r.runtimes.ConnectedModel(ctx, r.store, name)
		}
	}
	if len(asked.SavedFiles) > 0 {
		request.Sandbox = keepsNoFiles{sandbox}
	}
	return request, release, r.allowForNoModel(ctx, claim.Run, &request)
}

// directory reads the sources that a plan names, or for a question all of the tenant's. Those that the run names must be
// the very ones that it was accepted for.
func (r *Runner) directory(ctx context.Context, run store.Run) (directory sources.Directory, err error) {
	names := run.Request.SourceNames()
	if run.Request.Plan == nil {
		directory, err = r.sources.All(ctx, run.TenantID)
	} else {
		directory, err = r.sources.Named(ctx, run.TenantID, names...)
	}
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if _, standing := directory.Resolve(sources.Ref{Name: name, ID: run.Request.SourceIDs[name], At: run.CreatedAt}); standing != sources.Present {
			return nil, fault.New(fault.SourceUnavailable, "Source %q has been removed.", name)
		}
	}
	return directory, nil
}

func (r *Runner) open(ctx context.Context, directory sources.Directory, asked store.Request) (opened []planner.Source, release func(), err error) {
	var releases []func()
	release = func() {
		for _, one := range releases {
			one()
		}
	}
	// A question does not wait long for large uploads that it is not about. They go on being copied, for the next one.
	impatient, stop := context.WithTimeout(ctx, 2*time.Second)
	defer stop()
	named := asked.SourceNames()
	for _, source := range directory {
		waiting, needed := ctx, slices.Contains(named, source.Name)
		if !needed && source.Engine == store.FilesEngine {
			waiting = impatient
		}
		db, done, err := r.sources.Acquire(waiting, source)
		releases = append(releases, done)
		if err != nil && needed {
			return nil, release, fault.From(err, fault.SourceUnavailable)
		}
		opened = append(opened, planner.Source{
			ID: source.ID, Name: source.Name, DB: db, Role: asked.DatabaseRole, Private: source.Private, Knowledge: domain.Knowledge(source.Knowledge),
		})
	}
	return opened, release, nil
}

func (r *Runner) history(ctx context.Context, run store.Run, directory sources.Directory) ([]domain.Exchange, error) {
	runs, err := r.store.History(ctx, run)
	history := make([]domain.Exchange, len(runs))
	for i, earlier := range runs {
		history[i] = domain.Exchange{
			Question: cmp.Or(earlier.Request.Question, earlier.Request.Title), Answer: earlier.Answer, Clarify: earlier.Clarify,
			Status: earlier.Status, Error: earlier.Error, Steps: withSourceIDs(earlier.Steps, directory),
		}
		if earlier.Plan != nil {
			history[i].AnswerTemplate, history[i].Show, history[i].Chart = earlier.Plan.Answer, earlier.Plan.Show, earlier.Plan.Chart
		}
	}
	return history, err
}

// withSourceIDs completes steps that were stored with their source's name alone. The planner keeps the rows of a source
// that is gone from the model, and must not take them for those of the next source of that name.
func withSourceIDs(steps []domain.Step, directory sources.Directory) []domain.Step {
	for i := range steps {
		step := &steps[i]
		if step.Source == "" || step.SourceID != "" {
			continue
		}
		step.SourceID = "removed"
		if source, standing := directory.Resolve(sources.Ref{Name: step.Source, At: step.StartedAt}); standing == sources.Present {
			step.SourceID = source.ID
		}
	}
	return steps
}
