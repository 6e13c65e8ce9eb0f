package executor

import (
	"context"
	"io/fs"
	"slices"
	"strings"

	"quern/fault"
	"quern/internal/domain"
	"quern/planner/internal/skill"
	"quern/pyexec"
)

// runInSandbox runs code of any language.
func runInSandbox(ctx context.Context, x *Executor, step *domain.Step) error {
	if x.config.Sandbox == nil {
		x.ledger.sandboxMissed = true
		return x.refuse(step, fault.New(fault.SandboxUnavailable, "%s", x.ledger.noSandbox))
	}
	inputs, err := x.inputs(ctx, step)
	if err != nil {
		return x.refuse(step, fault.From(err, fault.Interrupted))
	}
	out, err := x.config.Sandbox.Run(ctx, pyexec.Step{
		Kind: step.Kind, Code: step.Code, Inputs: inputs, Params: x.config.Params, Limits: x.config.Limits.Code,
		Skills: x.mounts(step.Code), TimeZone: x.zoneOfCode(ctx, step),
	})
	if failure := fault.From(err, fault.Interrupted); failure != nil && failure.Class == fault.SandboxUnavailable {
		x.ledger.noSandbox, x.ledger.sandboxMissed = failure.Message, true
	}
	step.Table, step.Stdout, step.Stderr, step.SandboxRestarted = out.Table, out.Stdout, out.Stderr, out.Restarted
	step.PeakMemoryBytes, step.OutputBytes, step.CPUMS = out.PeakMemoryBytes, out.OutputBytes, milliseconds(out.CPUTime)
	step.Files = append(step.Files, out.Files...)
	x.checkMacrosOf(ctx, step)
	return err
}

// NoSandbox says why code cannot run, and is empty while it can.
func (x *Executor) NoSandbox() string { return x.ledger.noSandbox }

// MissedSandbox reports whether a step failed for want of a sandbox.
func (x *Executor) MissedSandbox() bool { return x.ledger.sandboxMissed }

func (x *Executor) inputs(ctx context.Context, step *domain.Step) ([]pyexec.Input, error) {
	inputs := make([]pyexec.Input, len(step.Inputs))
	for i, name := range step.Inputs {
		find := x.TableNamed
		if name == step.Name { // It reworks a table under the same name, so it is itself the redo of any that failed.
			find = x.latestTable
		}
		from, err := find(name)
		if err != nil {
			return nil, fault.New(fault.CodeError, "input %s: %v", name, err)
		}
		if Truncated(from) {
			return nil, RowLimit(from)
		}
		inputs[i] = pyexec.Input{Name: name, Frame: from.Table}
		if from.Table == nil { // The sandbox reads Parquet itself, so the table need not be decoded here.
			inputs[i].Stored, err = x.storedTable(ctx, from)
		}
		if err != nil {
			return nil, err
		}
	}
	return inputs, nil
}

// OpenSkill mounts a skill for all later steps.
func (x *Executor) OpenSkill(name string) { x.opened = append(x.opened, name) }

// mounts are the skills that the model opened, and those whose path the code names, as a saved plan's code does.
func (x *Executor) mounts(code string) map[string]fs.FS {
	mounts := map[string]fs.FS{}
	for _, s := range x.config.Skills {
		if slices.Contains(x.opened, s.Name) || strings.Contains(code, skill.Dir+s.Name) {
			mounts[s.Name] = s.Files
		}
	}
	return mounts
}

func adviseOnCode(_ context.Context, x *Executor, failed *domain.Step) string {
	switch {
	case slices.Contains([]fault.Class{fault.Timeout, fault.MemoryLimit, fault.OutputLimit}, failed.Error.Class):
		return "Do less in code and more in SQL. The sandbox may have restarted and lost its variables; tables still work as inputs."
	case slices.ContainsFunc(failed.Inputs, func(name string) bool { return x.Named(name) == nil }):
		return "An input is an earlier step, never a table of the database: select the rows in a SQL step first."
	}
	return ""
}
