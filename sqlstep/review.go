package sqlstep

import (
	"context"

	"quern/frame"
)

// Finding is a reason to doubt a result.
type Finding struct {
	Code, Message, PrivateMessage string
	Mendable                      bool
}

// Review looks for the signs of a plausible wrong result.
func (s *Source) Review(ctx context.Context, q Query, result *frame.Frame) []Finding { return nil }
