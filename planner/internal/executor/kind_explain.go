package executor

import (
	"context"

	"quern/fault"
	"quern/internal/domain"
)

func init() { handlers[domain.KindExplain] = handler{run: runExplain} }

func runExplain(_ context.Context, x *Executor, step *domain.Step) error {
	return x.refuse(step, fault.New(fault.SQLError, "this build cannot run a step of kind explain"))
}
