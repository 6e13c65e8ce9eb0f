package service

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"quern/fault"
	"quern/internal/domain"
	"quern/internal/refusal"
	"quern/internal/report"
	"quern/internal/store"
)

// An agent is a caller who is a model. It may do what its role allows, and learns no more of a private source than Quern's
// own model does. So its door calls only the use cases whose names begin with Agent.

const (
	// An agent hears of its run at least this often, which keeps its client from giving up.
	progressInterval = 5 * time.Second
	imageWait        = 30 * time.Second
)

// Progress is told in a few words what an agent's run is doing. It may be nil.
type Progress func(doing string)

// AgentRun answers an agent's question or runs its plan. If ctx ends, the run is cancelled.
func (s *Service) AgentRun(ctx context.Context, caller Caller, asked RunRequest, progress Progress) (AgentResult, error) {
	submission, err := s.prepareRun(ctx, caller, asked)
	if err != nil {
		return AgentResult{}, err
	}
	if submission.Request.Plan == nil {
		return s.attend(ctx, caller, submission, "a question", progress)
	}
	submission.Request.ByAgent, submission.Request.Title = true, cmp.Or(clipped(submission.Request.Asked, 200), "An agent's plan")
	return s.attend(ctx, caller, submission, "its own plan", progress)
}

// AgentQuery is AgentRun for a query of compiled metrics. Unless chart says otherwise, a grouped one is charted.
func (s *Service) AgentQuery(ctx context.Context, caller Caller, sourceName string, query domain.Query, chart *bool, progress Progress) (AgentResult, error) {
	submission, err := s.prepareQuery(ctx, caller, sourceName, query, *cmp.Or(chart, new(len(query.By) > 0)))
	if err != nil {
		return AgentResult{}, err
	}
	title := strings.Join(query.Metrics, ", ")
	if len(query.By) > 0 {
		title += " by " + strings.Join(query.By, ", ")
	}
	submission.Request.Title = clipped(title, 200)
	return s.attend(ctx, caller, submission, "a query of metrics", progress)
}

// AgentRerun is AgentRun for a saved analysis.
func (s *Service) AgentRerun(ctx context.Context, caller Caller, name string, rerun Rerun, progress Progress) (AgentResult, error) {
	analysis, err := s.analysis(ctx, caller, name)
	if err != nil {
		return AgentResult{}, err
	}
	submission, err := s.prepareRerun(ctx, caller, analysis, rerun)
	if err != nil {
		return AgentResult{}, err
	}
	return s.attend(ctx, caller, submission, fmt.Sprintf("saved analysis %q", name), progress)
}

// attend sees a run through. what names it in the audit log.
func (s *Service) attend(ctx context.Context, caller Caller, submission store.Submission, what string, progress Progress) (AgentResult, error) {
	submission.Request.ForAgent = true
	id, err := s.enqueue(ctx, caller, submission)
	if err != nil {
		return AgentResult{}, err
	}
	if names := submission.Request.SourceNames(); len(names) > 0 {
		what += " on " + strings.Join(names, ", ")
	}
	if caller.PersonalKey != "" {
		what += fmt.Sprintf(", with personal key %q", caller.PersonalKey)
	}
	s.audit(ctx, caller, change{action: "agentRun", target: address("runs", id), detail: what})

	waiting, stop := s.waitFor(ctx, MaxWait)
	defer stop()
	if progress != nil {
		s.narrate(waiting, caller, id, progress)
	}
	run, err := s.worker.Await(waiting, caller, id)
	if err != nil {
		return AgentResult{}, err
	}
	if !run.Ended() {
		unfinished := refusal.New(refusal.Unfinished, "Run %s gave no result in time, and was cancelled.", id)
		return AgentResult{}, cmp.Or(s.worker.Cancel(context.WithoutCancel(ctx), run), ctx.Err(), unfinished)
	}
	result := viewForAgent(run)
	if s.publicURL != "" {
		result.Link = s.publicURL + RunPage(id)
	}
	s.addImage(s.budgeted(ctx, caller), &result)
	return result, nil
}

// RunPage is the path at which the UI shows a run.
func RunPage(id string) string { return "/runs/" + id }

// narrate returns when the run or ctx has ended. It names steps, and says nothing of what they gave.
func (s *Service) narrate(ctx context.Context, caller Caller, id string, progress Progress) {
	doing, feed := "Waiting for its turn", Feed{service: s, caller: caller, runID: id}
	// Whoever reads the run afterwards meets any failure again.
	_ = feed.Follow(ctx, progressInterval, func(events []Event) error {
		for _, event := range events {
			switch payload := event.Payload.(type) {
			case *domain.Step:
				doing = fmt.Sprintf("Step %s (%s): %s", payload.Name, payload.Kind, payload.Status)
			case Run:
				doing = "Run " + string(payload.Status)
			case Notice:
				doing = cmp.Or(payload.Text, "Run running")
			}
		}
		progress(doing)
		return nil
	})
}

// addImage draws the first chart. An answer is worth having without it.
func (s *Service) addImage(ctx context.Context, result *AgentResult) {
	if len(result.Charts) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, imageWait)
	defer cancel()
	var err error
	if result.Image, err = s.renderer.Chart(ctx, result.Charts[0], report.PNG); err != nil {
		why := cmp.Or(s.renderer.Status().Message, fault.From(err, fault.Timeout).Message)
		result.Notes = append(result.Notes, "There is no image of the chart. "+clipped(why, lineBytes))
	}
	result.Charts = slices.DeleteFunc(result.Charts, func(spec json.RawMessage) bool { return len(spec) > maxSpecBytes })
	result.Charts = result.Charts[:min(len(result.Charts), maxSpecs)]
}
