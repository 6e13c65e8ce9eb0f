package executor

import (
	"context"

	"quern/fault"
	"quern/internal/domain"
	"quern/pyexec"
)

func init() {
	program := handler{run: runProgram, advise: adviseOnCode}
	handlers[domain.KindShell] = program
	handlers[domain.KindJavaScript] = program
}

func runProgram(ctx context.Context, x *Executor, step *domain.Step) error {
	if x.config.Profile != pyexec.Workspace {
		return x.refuse(step, fault.New(fault.CodeError, "a %s step needs a workspace sandbox; this service plan allows sql and python", step.Kind))
	}
	return runInSandbox(ctx, x, step)
}
