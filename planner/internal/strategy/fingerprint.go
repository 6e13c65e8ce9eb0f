package strategy

import (
	"context"
	"maps"

	"quern/frame"
	"quern/internal/domain"
	"quern/planner/internal/answer"
	"quern/planner/internal/executor"
)

// fingerprint is a result, whatever its wording, its column names and the order of its rows and columns.
type fingerprint struct {
	figures map[string]bool // the cells that the answer quotes
	table   uint64          // the last table; 0 for none
}

func fingerprintOf(ctx context.Context, x *executor.Executor, a *answer.Answer) (fingerprint, error) {
	result := fingerprint{figures: map[string]bool{}}
	for _, f := range a.Lead.Figures {
		if f.Count {
			result.figures[f.Text] = true
		}
	}
	last := executor.Last(a.Working, executor.HasTable)
	for _, step := range a.Working {
		figures := a.Lead.CellsOf(step)
		if len(figures) == 0 && step != last {
			continue
		}
		err := answer.WithCited(ctx, x, step, 0, figures, func(table *frame.Frame, figures []domain.Figure) {
			for _, f := range figures {
				result.figures[answer.CellKey(table, f.Row, table.Index(f.Column))] = true
			}
		})
		if err == nil && step == last {
			result.table, err = answer.TableHash(ctx, x, step)
		}
		if err != nil {
			return result, err
		}
	}
	return result, nil
}

// agrees holds if one answer quotes all the cells that the other does, or else, with nothing quoted, if the tables are the same.
func (f fingerprint) agrees(other fingerprint) bool {
	if len(f.figures) == 0 || len(other.figures) == 0 {
		return f.table == other.table
	}
	both := maps.Clone(f.figures)
	maps.Copy(both, other.figures)
	return len(both) == max(len(f.figures), len(other.figures))
}
