package executor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"quern/fault"
	"quern/frame"
	"quern/internal/domain"
	"quern/internal/lineage"
	"quern/planner/internal/files"
)

const maxListedTables = 30

// Succeeded reports whether an answer may rest on a step. A look at a file served only the model's eyes.
func Succeeded(step *domain.Step) bool { return step.Status == domain.Succeeded && !isLook(step) }

func isLook(step *domain.Step) bool { return files.IsLookCode(step.Code) }

// HasTable reports whether a step succeeded and gave a table.
func HasTable(step *domain.Step) bool {
	return Succeeded(step) && (step.Result != nil || step.Table != nil)
}

// Truncated reports whether the row limit cut a step's table.
func Truncated(step *domain.Step) bool {
	return step.Result != nil && step.Result.Truncated || step.Table != nil && step.Table.Truncated()
}

// RowLimit is the failure of whatever needs the whole of a table that was cut.
func RowLimit(step *domain.Step) *fault.Error {
	return fault.New(fault.RowLimit, "the table of step %s was cut at the row limit, so code or a chart would see only a part of it; aggregate or filter in SQL", step.Name)
}

// Last returns the last step that matches, or nil.
func Last(steps []*domain.Step, matches func(*domain.Step) bool) *domain.Step {
	for _, step := range slices.Backward(steps) {
		if matches(step) {
			return step
		}
	}
	return nil
}

// Named is what a name means: the latest step of that name that succeeded, or nil.
func (x *Executor) Named(name string) *domain.Step { return named(x.steps, domain.Identifier(name)) }

func named(steps []*domain.Step, name string) *domain.Step {
	return Last(steps, func(step *domain.Step) bool { return step.Name == name && Succeeded(step) })
}

// TableNamed is the step whose table a name means. It refuses a name whose latest attempt in this run failed: a step is
// redone because it was wrong, so a failed redo must not bring back its table.
func (x *Executor) TableNamed(name string) (*domain.Step, error) {
	step, err := x.latestTable(name)
	if err != nil {
		return nil, err
	}
	redo := Last(x.Own(), func(other *domain.Step) bool { return other.Name == step.Name })
	if redo != nil && redo.Status != domain.Succeeded {
		return nil, errors.New("the latest step of that name failed; mend it first")
	}
	return step, nil
}

func (x *Executor) latestTable(name string) (*domain.Step, error) {
	switch step := x.Named(name); {
	case step == nil && len(x.TableNames()) == 0:
		return nil, errors.New("no step of that name has succeeded, and there are no tables yet")
	case step == nil:
		return nil, fmt.Errorf("no step of that name has succeeded; the tables are: %s", strings.Join(x.TableNames(), ", "))
	case !HasTable(step):
		return nil, fmt.Errorf("step %s gave no table; a Python step must assign `result`", step.Name)
	default:
		return step, nil
	}
}

// TableNames lists the latest tables, newest first.
func (x *Executor) TableNames() []string {
	var names []string
	for _, step := range slices.Backward(x.steps) {
		if HasTable(step) && !slices.Contains(names, step.Name) && len(names) < maxListedTables {
			names = append(names, step.Name)
		}
	}
	return names
}

// storedTable opens the table of an earlier run's step.
func (x *Executor) storedTable(ctx context.Context, step *domain.Step) (*frame.Stored, error) {
	// Most often it has expired, which running the step again mends.
	gone := func(why any) error {
		return fault.New(fault.CodeError, "the table of step %s cannot be loaded, so that step must run again: %v", step.Name, why)
	}
	switch {
	case step.Stored != nil:
		return step.Stored, nil
	case x.config.OpenTable != nil:
		stored, err := x.config.OpenTable(ctx, step.ID)
		if err != nil {
			return nil, gone(err)
		}
		return stored, nil
	case x.config.LoadTable == nil:
		return nil, gone("it was not kept")
	}
	parquet, err := x.config.LoadTable(ctx, step.ID)
	if err != nil {
		return nil, gone(err)
	}
	stored, err := frame.OpenParquet(bytes.NewReader(parquet), int64(len(parquet)))
	return stored, unreadable(step, err)
}

// Working picks, in order, the steps that a rerun needs: the roots, the last step, those that made files, and all that
// these rest on. Looks at the data and superseded attempts are left out.
func (x *Executor) Working(roots []*domain.Step) []*domain.Step {
	own := x.Own()
	roots = append(slices.Clone(roots), Last(own, Succeeded))
	for i, step := range own {
		if len(step.Files) > 0 && named(own[i+1:], step.Name) == nil {
			roots = append(roots, step)
		}
	}
	candidates := slices.DeleteFunc(slices.Clone(x.steps), isLook)
	return lineage.Needed(candidates, func(step *domain.Step) bool { return slices.Contains(roots, step) })
}
