package service

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"quern/internal/refusal"
	"quern/internal/report"
	"quern/internal/store"
)

// partsKept is how long the run of a report's part keeps its tables. Reports are opened often, and would fill the store.
const partsKept = 24 * time.Hour

// Viewing says how to run a report, or an analysis, for a document.
type Viewing struct {
	Params map[string]json.RawMessage
	// Fresh runs each analysis though it has a result within its maximum age.
	Fresh bool
	// AtOnce is how many parts run at a time. Zero is all of them.
	AtOnce int
}

// reportDocument runs a report's parts side by side, as the caller. A part that fails is no error: it holds its cause.
func (s *Service) reportDocument(ctx context.Context, caller Caller, name string, viewing Viewing) (report.Document, error) {
	saved, analyses, err := s.openReport(ctx, caller, name)
	if err != nil {
		return report.Document{}, err
	}
	view := saved.Value
	filters, err := filterValues(view.Parameters, viewing.Params)
	if err != nil {
		return report.Document{}, err
	}
	parts := make([]report.Part, len(view.Items))
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(viewing.AtOnce, -1))
	for i, item := range view.Items {
		group.Go(func() (err error) {
			own := viewing
			own.Params = argumentsOf(item, filters)
			if item.Removed {
				parts[i].Error = fmt.Sprintf("Saved analysis %q has been removed.", item.Analysis)
			} else if parts[i], err = s.runPart(running, caller, analyses[item.Analysis], own); refusal.In(err) != nil {
				parts[i].Error, err = refusal.In(err).Message, nil
			}
			parts[i].Analysis, parts[i].Title, parts[i].Width = item.Analysis, item.Heading, item.Width
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return report.Document{}, fmt.Errorf("run report %q: %w", name, err)
	}
	return report.New(view.Title, view.Description, parts...), nil
}

// analysisDocument is reportDocument for one saved analysis.
func (s *Service) analysisDocument(ctx context.Context, caller Caller, name string, viewing Viewing) (report.Document, error) {
	analysis, err := s.analysis(ctx, caller, name)
	if err != nil {
		return report.Document{}, err
	}
	part, err := s.runPart(ctx, caller, analysis, viewing)
	part.Analysis = name
	return report.New(analysis.Definition.Title, "", part), err
}

// runPart waits for an analysis's run. If ctx ends first, it cancels the run unless someone else waits for it.
func (s *Service) runPart(ctx context.Context, caller Caller, analysis store.Analysis, viewing Viewing) (report.Part, error) {
	id, err := s.startPart(ctx, caller, analysis, viewing)
	if err != nil {
		return report.Part{}, err
	}
	run, err := s.await(ctx, caller, id, MaxWait)
	if err == nil && !run.Ended() && !s.worker.Watched(id) {
		err = s.worker.Cancel(context.WithoutCancel(ctx), run)
	}
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return report.Part{}, err
	}
	return s.partOf(ctx, caller, run)
}

func (s *Service) startPart(ctx context.Context, caller Caller, analysis store.Analysis, viewing Viewing) (runID string, err error) {
	submission, err := s.prepareRerun(ctx, caller, analysis, Rerun{Params: viewing.Params, Part: true, Fresh: viewing.Fresh})
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return "", err
	}
	return s.enqueue(ctx, caller, submission)
}

// asPart has a run forgotten in time, as a poll's is. Within the analysis's maximum age it is given again, though only
// to the same owner, as nobody else may read it.
func asPart(caller Caller, analysis store.Analysis, submission *store.Submission, fresh bool) (err error) {
	poll := &store.Poll{
		Analysis: analysis.Name, MaxAgeSeconds: analysis.Definition.MaxAgeSeconds, KeepSeconds: int(partsKept.Seconds()),
		Fresh: fresh || analysis.Definition.MaxAgeSeconds == 0,
	}
	submission.Poll = poll
	key, err := shareKey(caller, *submission)
	poll.ShareKey = versionOf([]string{key, caller.Owner()})
	return err
}
