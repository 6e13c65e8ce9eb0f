package sqlstep

import (
	"context"

	"quern/frame"
	"quern/internal/memory"
	"quern/sqlstep/internal/review"
)

// Finding is a reason to doubt a result. Its Code is JOIN_FANOUT, UNRELATED_JOIN, NEAR_VALUE, INCOMPLETE_PERIOD or ROW_SECURITY.
// Message may quote stored values and PrivateMessage never does. Mendable says that a better query could remove the doubt.
type Finding = review.Finding

// Review looks for the signs of a plausible wrong result of q, and confirms them with a few bounded queries.
// It takes five seconds at most (25 on Trino), and reports nothing that it could not check. A query with no such
// sign costs the source nothing, unless some table there has row security.
func (s *Source) Review(ctx context.Context, q Query, result *frame.Frame) []Finding {
	if result == nil {
		return nil
	}
	each := func(_ context.Context, yield func(*frame.Frame) error) error { return yield(result) }
	return s.review(ctx, q, review.Result{Head: result, Each: each})
}

// ReviewStored is Review of a result that is not in memory.
func (s *Source) ReviewStored(ctx context.Context, q Query, result *frame.Stored) []Finding {
	first := frame.Order{0, 1}[:min(result.NumRows(), 2)]
	release, err := memory.Take(ctx, result.TakeMemory(first))
	if err != nil {
		return nil
	}
	head, err := result.Take(first)
	release()
	if err != nil {
		return nil
	}
	return s.review(ctx, q, review.Result{Head: head, Each: func(ctx context.Context, yield func(*frame.Frame) error) error {
		release, err := memory.Take(ctx, result.WriteMemory(frame.Selection{}, frame.Arrow))
		if err != nil {
			return err
		}
		defer release()
		return result.Each(yield)
	}})
}

func (s *Source) review(ctx context.Context, q Query, result review.Result) []Finding {
	return review.Run(ctx, s.engine, q, result, func(ctx context.Context) ([]Table, error) {
		return s.catalogs.structure(ctx, q.Role)
	})
}
