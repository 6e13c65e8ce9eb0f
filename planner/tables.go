package planner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"quern/fault"
	"quern/frame"
	"quern/internal/domain"
)

func (s *record) succeeded() bool { return s.Status == Succeeded && !s.aside }

func (s *record) hasTable() bool { return s.succeeded() && (s.Result != nil || s.Table != nil) }

func (s *record) truncated() bool {
	return s.Result != nil && s.Result.Truncated || s.Table != nil && s.Table.Truncated()
}

func (s *record) planStep() PlanStep {
	return PlanStep{Name: s.Name, Kind: s.Kind, Purpose: s.Purpose, Code: s.Code, Inputs: s.Inputs, Source: s.Source}
}

// last returns the last step that matches, or nil.
func last(steps []*record, matches func(*record) bool) *record {
	for _, step := range slices.Backward(steps) {
		if matches(step) {
			return step
		}
	}
	return nil
}

// named is what a name means after steps: the latest step of that name that succeeded.
func named(steps []*record, name string) *record {
	return last(steps, func(s *record) bool { return s.Name == name && s.succeeded() })
}

func (b *branch) tableNamed(name string) (*record, error) {
	step := named(b.steps, domain.Identifier(name))
	switch {
	case step == nil && len(b.tableNames()) == 0:
		return nil, errors.New("no step of that name has succeeded, and there are no tables yet")
	case step == nil:
		return nil, fmt.Errorf("no step of that name has succeeded; the tables are: %s", strings.Join(b.tableNames(), ", "))
	case !step.hasTable():
		return nil, fmt.Errorf("step %s gave no table; a Python step must assign `result`", step.Name)
	}
	return step, nil
}

// checkNotSuperseded refuses a name whose latest attempt in this run failed. A step is redone because it was wrong,
// so a failed redo must not bring back its table.
func (b *branch) checkNotSuperseded(name string) error {
	if redo := last(b.own(), func(s *record) bool { return s.Name == domain.Identifier(name) }); redo != nil && redo.Status != Succeeded {
		return errors.New("the latest step of that name failed; mend it first")
	}
	return nil
}

// tableNames lists the latest tables, newest first.
func (b *branch) tableNames() []string {
	var names []string
	for _, step := range slices.Backward(b.steps) {
		if step.hasTable() && !slices.Contains(names, step.Name) && len(names) < 30 {
			names = append(names, step.Name)
		}
	}
	return names
}

// frameOf loads a table of History at most once.
func (r *run) frameOf(ctx context.Context, step *record) (*frame.Frame, error) {
	if step.Table != nil {
		return step.Table, nil
	}
	parquet, err := r.storedTable(ctx, step)
	if err != nil {
		return nil, err
	}
	if step.Table, err = frame.ReadParquet(parquet); err != nil {
		return nil, fault.New(fault.Interrupted, "the stored table of step %s cannot be read: %v", step.Name, err)
	}
	return step.Table, nil
}

func (r *run) storedTable(ctx context.Context, step *record) ([]byte, error) {
	err := errors.New("it was not kept")
	if r.LoadTable != nil {
		var parquet []byte
		if parquet, err = r.LoadTable(ctx, step.ID); err == nil {
			return parquet, nil
		}
	}
	// Most often it has expired, which running the step again mends.
	return nil, fault.New(fault.CodeError, "the table of step %s cannot be loaded, so that step must run again: %v", step.Name, err)
}

func rowLimit(step *record) *fault.Error {
	return fault.New(fault.RowLimit, "the table of step %s was cut at the max_rows limit, so code or a chart would see only a part of it; aggregate or filter in SQL", step.Name)
}
