package sqlstep

import (
	"context"

	"quern/frame"
	"quern/sqlstep/internal/review"
)

// Finding is a reason to doubt a result. Its Code is JOIN_FANOUT, NEAR_VALUE, INCOMPLETE_PERIOD or ROW_SECURITY.
// Message may quote stored values and PrivateMessage never does. Mendable says that a better query could remove the doubt.
type Finding = review.Finding

// Review looks for the signs of a plausible wrong result of q, and confirms them with a few bounded queries.
// It takes five seconds at most (25 on Trino), and reports nothing that it could not check. A query with no such
// sign costs the source nothing, unless some table there has row security.
func (s *Source) Review(ctx context.Context, q Query, result *frame.Frame) []Finding {
	return review.Run(ctx, s.engine, q, result, func(ctx context.Context) ([]Table, error) {
		return s.catalogs.structure(ctx, q.Role)
	})
}
