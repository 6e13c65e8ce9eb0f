package worker

import (
	"cmp"
	"context"
	"time"

	"quern/internal/store"
	"quern/planner"
	"quern/pyexec"
)

// request gathers all that the planner needs for a run. Call release when the run has ended, even after an error.
func (w *Worker) request(ctx context.Context, claim store.Claim, sandbox *runSandbox) (request planner.Request, release func(), err error) {
	asked := claim.Request
	request = planner.Request{
		Question: asked.Question, Plan: asked.Plan, Chart: asked.Chart, Effort: asked.Effort, Continues: asked.Continues != nil,
		Source: asked.Source, Limits: plannerLimits(claim.Limits),
		Sandbox: sandbox, SandboxLost: sandbox.lost(), Profile: sandbox.profile, Files: sandbox.files,
		LoadTable: func(ctx context.Context, stepID string) ([]byte, error) {
			return w.store.StepTable(ctx, claim.TenantID, stepID)
		},
	}
	for _, file := range asked.Attachments {
		request.Attachments = append(request.Attachments, file.Path)
	}
	request.Sources, release, err = w.sources.forRun(ctx, claim.Run)
	if err != nil {
		return request, release, err
	}
	if request.Params, err = asked.Arguments(); err != nil {
		return request, release, err
	}
	if request.History, err = w.history(ctx, claim.Run); err != nil {
		return request, release, err
	}
	if request.Profile == pyexec.Workspace {
		if request.Skills, err = w.Skills(ctx, claim.TenantID); err != nil {
			return request, release, err
		}
	}
	if asked.Plan == nil {
		if request.Model, err = w.model.get(ctx); err != nil {
			request.ModelUnavailable = messageOf(err)
		}
	}
	return request, release, nil
}

func (w *Worker) history(ctx context.Context, run store.Run) ([]planner.Exchange, error) {
	runs, err := w.store.History(ctx, run)
	history := make([]planner.Exchange, len(runs))
	for i, earlier := range runs {
		history[i] = planner.Exchange{
			Question: cmp.Or(earlier.Request.Question, earlier.Request.Title), Answer: earlier.Answer, Clarify: earlier.Clarify,
			Status: earlier.Status, Error: earlier.Error, Steps: earlier.Steps,
		}
		if earlier.Plan != nil {
			history[i].AnswerTemplate = earlier.Plan.Answer
		}
	}
	return history, err
}

func plannerLimits(limits store.Limits) planner.Limits {
	return planner.Limits{
		Code: pyexec.Limits{
			Timeout: seconds(limits.TimeoutSeconds), MemoryMB: limits.MemoryMB, CPUCores: limits.CPUCores,
			OutputMB: limits.OutputMB, DiskMB: limits.DiskMB, Processes: limits.Processes,
		},
		RepairBudget: &limits.RepairBudget,
		MaxRows:      limits.MaxRows,
		QueryTimeout: seconds(*cmp.Or(limits.QueryTimeoutSeconds, &limits.TimeoutSeconds)),
	}
}

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }
