package planner

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"quern/fault"
	"quern/pyexec"
	"quern/sqlstep"
)

const previewRows = 100

// execute runs one step and reports its start and its end. The error is the step's own failure, or why the run must stop.
func (b *branch) execute(ctx context.Context, planned PlanStep) (*record, error) {
	return b.track(ctx, planned, func(step *record) error {
		if step.Kind == KindSQL {
			return b.query(ctx, step)
		}
		return b.runCode(ctx, step)
	})
}

func (b *branch) track(ctx context.Context, planned PlanStep, work func(*record) error) (*record, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	began := time.Now()
	step := &record{Step: Step{
		ID: uuid.NewString(), Name: planned.Name, Kind: planned.Kind, Purpose: planned.Purpose, Code: planned.Code,
		Source: b.sourceName(planned), Inputs: append([]string{}, planned.Inputs...), Files: []pyexec.File{},
		Status: Running, StartedAt: began.UTC(),
	}}
	if source := b.source(step.Source); source != nil {
		step.SourceID = source.ID
	}
	if err := b.emit(Event{Step: new(step.Step)}); err != nil {
		return nil, err
	}
	err := step.settle(ctx, work(step))
	step.DurationMS = milliseconds(time.Since(began))
	b.steps, b.trace = append(b.steps, step), append(b.trace, step)
	if lost := b.emit(Event{Step: new(step.Step)}); lost != nil {
		return step, lost
	}
	return step, err
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// settle gives the step its last status, and returns the failure as the caller should see it.
func (s *record) settle(ctx context.Context, err error) error {
	switch {
	case err == nil:
		s.Status = Succeeded
		if s.Table != nil {
			s.Result = new(s.Table.Head(previewRows))
		}
		return nil
	case ctx.Err() != nil:
		s.Status, s.Table = Cancelled, nil
		return ctx.Err()
	}
	s.Status, s.Table, s.Error = Failed, nil, fault.From(err, fault.Interrupted)
	if s.Error.Class == fault.Timeout {
		s.Status = TimedOut
	}
	return s.Error
}

// refuse fails a step in the planner's own words, which quote no stored value.
func (s *record) refuse(class fault.Class, format string, args ...any) error {
	failure := fault.New(class, format, args...)
	s.privateError = failure.Message
	return failure
}

func (r *run) sourceName(planned PlanStep) string {
	switch {
	case planned.Kind != KindSQL:
		return ""
	case planned.Source != "":
		return planned.Source
	}
	return r.defaultSource()
}

func (r *run) defaultSource() string {
	if r.Source == "" && len(r.Sources) == 1 {
		return r.Sources[0].Name
	}
	return r.Source
}

// source returns nil for an unknown name.
func (r *run) source(name string) *Source {
	if i := slices.IndexFunc(r.Sources, func(s Source) bool { return s.Name == name }); i >= 0 {
		return &r.Sources[i]
	}
	return nil
}

func (r *run) sqlQuery(source *Source, sql string) sqlstep.Query {
	return sqlstep.Query{SQL: sql, Params: r.Params, Role: source.Role, MaxRows: r.Limits.MaxRows, Timeout: r.Limits.QueryTimeout}
}

func (b *branch) query(ctx context.Context, step *record) (err error) {
	source := b.source(step.Source)
	if source == nil {
		return b.refuseSource(step)
	}
	if source.DB == nil {
		return step.refuse(fault.SourceUnavailable, "source %q cannot be opened", source.Name)
	}
	if step.Table, err = source.DB.Query(ctx, b.sqlQuery(source, step.Code)); err != nil {
		step.privateError = sqlstep.PrivateMessage(err)
	}
	return err
}

func (r *run) refuseSource(step *record) error {
	class := fault.SourceUnavailable
	if r.Plan == nil {
		class = fault.SQLError // A model can mend it.
	}
	if len(r.Sources) == 0 && step.Source == "" {
		return step.refuse(class, "a SQL step needs a source, and this run has none")
	}
	var names []string
	for _, source := range r.Sources {
		names = append(names, source.Name)
	}
	if step.Source == "" {
		return step.refuse(class, `the step must name its "source", one of: %s`, strings.Join(names, ", "))
	}
	return step.refuse(class, "there is no source %.80q; the sources are: %s", step.Source, strings.Join(names, ", "))
}

func (b *branch) runCode(ctx context.Context, step *record) error {
	if step.Kind != KindPython && b.Profile != pyexec.Workspace {
		return step.refuse(fault.CodeError, "a %s step needs a workspace sandbox; this service plan allows sql and python", step.Kind)
	}
	if b.Sandbox == nil {
		return step.refuse(fault.SandboxUnavailable, "%s", b.noSandbox)
	}
	inputs, err := b.inputs(ctx, step)
	if err != nil {
		step.privateError = fault.From(err, fault.Interrupted).Message
		return err
	}
	out, err := b.Sandbox.Run(ctx, pyexec.Step{
		Kind: step.Kind, Code: step.Code, Inputs: inputs, Params: b.Params, Limits: b.Limits.Code, Skills: b.mounts(step.Code),
	})
	step.Table, step.Stdout, step.Stderr, step.SandboxRestarted = out.Table, out.Stdout, out.Stderr, out.Restarted
	step.PeakMemoryBytes, step.OutputBytes, step.CPUMS = out.PeakMemoryBytes, out.OutputBytes, milliseconds(out.CPUTime)
	step.Files = append(step.Files, out.Files...)
	b.warnOfMacrosIn(ctx, step)
	return err
}

func (b *branch) inputs(ctx context.Context, step *record) ([]pyexec.Input, error) {
	inputs := make([]pyexec.Input, len(step.Inputs))
	for i, name := range step.Inputs {
		from, err := b.tableNamed(name)
		if err == nil && name != step.Name { // A step that reworks a table under the same name is itself the redo.
			err = b.checkNotSuperseded(name)
		}
		if err != nil {
			return nil, fault.New(fault.CodeError, "input %s: %v", name, err)
		}
		if from.truncated() {
			return nil, rowLimit(from)
		}
		inputs[i] = pyexec.Input{Name: name, Frame: from.Table}
		if from.Table == nil {
			if inputs[i].Parquet, err = b.storedTable(ctx, from); err != nil {
				return nil, err
			}
		}
	}
	return inputs, nil
}

func hasClass(err error, class fault.Class) bool {
	failure, ok := errors.AsType[*fault.Error](err)
	return ok && failure.Class == class
}
