package executor

import (
	"context"
	"fmt"
	"slices"

	"quern/internal/domain"
	"quern/internal/lineage"
	"quern/planner/internal/files"
	"quern/planner/internal/words"
	"quern/pyexec"
)

func init() {
	handlers[domain.KindPython] = handler{run: runInSandbox, asMeant: pythonAsMeant, advise: adviseOnCode}
}

// pythonAsMeant adds the queries that the code reads by name but does not list as inputs.
func pythonAsMeant(x *Executor, planned domain.PlanStep) domain.PlanStep {
	for i, earlier := range x.steps {
		name := earlier.Name
		isWholeQuery := ReadsSource(earlier) && HasTable(earlier) && !Truncated(earlier) && x.Named(name) == earlier
		if !isWholeQuery || slices.Contains(planned.Inputs, name) || !lineage.Reads(planned.Code, name) {
			continue
		}
		// A variable that code may have changed since must not be overwritten.
		mayHaveChanged := slices.ContainsFunc(x.steps[i:], func(later *domain.Step) bool {
			return later.Kind == domain.KindPython && words.Mentions(later.Code, name)
		})
		if !mayHaveChanged {
			planned.Inputs = append(slices.Clone(planned.Inputs), name)
		}
	}
	return planned
}

// Look renders an image or a PDF's page for a model: as a JPEG if it has vision, and otherwise as text in the step's
// Stdout. It is a step in the sandbox, as an image decoder must not meet a stranger's file outside it.
func (x *Executor) Look(ctx context.Context, path string, page int, vision bool) (step *domain.Step, image []byte, err error) {
	if x.config.Profile != pyexec.Workspace {
		return nil, nil, fmt.Errorf("looking at %s needs a workspace sandbox", path)
	}
	planned := domain.PlanStep{Name: "look", Kind: domain.KindPython, Purpose: "Look at " + path, Code: files.LookCode(path, page, vision)}
	step, err = x.track(ctx, planned, func(ctx context.Context, x *Executor, step *domain.Step) error {
		err := runInSandbox(ctx, x, step)
		image, step.Table = files.ImageIn(step.Table), nil
		return err
	})
	return step, image, err
}
