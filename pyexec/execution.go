package pyexec

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"

	"quern/fault"
	"quern/internal/jail"
)

// errStillborn means that the jail was already dying when the step began, so that the step is worth another.
var errStillborn = errors.New("the jail ended as the step began")

// Why the host ends a step.
var (
	errTimedOut  = errors.New("timed out")
	errFlooded   = errors.New("printed too much")
	errLingering = errors.New("the step kept starting processes after its end")
)

// execution is one step in one jail.
type execution struct {
	box    *box
	step   Step
	inputs *tables
	store  FileStore
	held   *holding

	outcome Outcome
	intact  bool // the jail can take another step
}

func (e *execution) run(ctx context.Context) error {
	if _, err := json.Marshal(e.step.Params); err != nil {
		e.intact = true
		return fault.New(fault.CodeError, "the parameters cannot be passed: %v", err)
	}
	if err := e.prepare(ctx); err != nil {
		return e.abandon(ctx, err)
	}
	evidence, err := e.converse(ctx)
	if err != nil {
		return err
	}
	e.outcome.Table, err = evidence.verdict(e.step.Limits, e.outcome.Stderr)
	if e.outcome.Table != nil {
		e.outcome.Table = e.outcome.Table.In(e.step.TimeZone)
	}
	if e.intact {
		if lost := e.tidy(ctx); lost != nil {
			e.intact, e.outcome.Table = false, nil
			return lost
		}
	}
	return err
}

// abandon deals with a step that never reached the jail.
func (e *execution) abandon(ctx context.Context, err error) error {
	if errors.Is(err, jail.ErrOverMemory) {
		return memoryLimit(e.step.Limits)
	}
	if _, known := errors.AsType[*fault.Error](err); known {
		e.intact = e.box.unstage() == nil
		return err
	}
	awaitExit(ctx, e.box) // A jail's process is gone a moment before its end is reported.
	if !e.box.usable() {
		return errStillborn
	}
	return err
}

// prepare brings the files up to date and sets the limits.
func (e *execution) prepare(ctx context.Context) error {
	b, limits := e.box, e.step.Limits
	if !b.usable() {
		return errStillborn
	}
	var stored []File
	if e.store != nil {
		var err error
		if stored, err = e.store.List(ctx); err != nil {
			return fmt.Errorf("list the files: %w", err)
		}
	}
	stagedBytes, err := e.furnish(ctx, stored)
	if err != nil {
		return err
	}
	return b.setLimits(limits, stagedBytes, e.inputs.size)
}

func (b *box) setLimits(limits Limits, stagedBytes, mappedBytes int64) error {
	if err := b.Scratch.Resize(megabytes(limits.DiskMB) + stagedBytes); err != nil {
		return err
	}
	// The scratch space is memory, so files that are there already would otherwise shrink this step's share.
	return b.Limit(jail.Limits{
		MemoryBytes: megabytes(limits.MemoryMB) + b.Scratch.Used(), MappedBytes: mappedBytes,
		CPUCores: limits.CPUCores, Processes: limits.Processes,
	})
}

// furnish copies files in, and returns the space taken by those that do not count against the disk limit.
func (e *execution) furnish(ctx context.Context, stored []File) (int64, error) {
	b := e.box
	if b.files == nil {
		b.files = map[string]string{}
	}
	if len(stored)+len(b.files)+len(e.step.Skills) == 0 && e.step.Kind == "python" {
		return 0, nil
	}
	room := megabytes(e.step.Limits.DiskMB)
	for _, file := range stored {
		if room -= file.Size; room < 0 {
			return 0, fault.New(fault.OutputLimit, "the conversation's files take more than the disk limit of %d MB. Delete some", e.step.Limits.DiskMB)
		}
	}
	if err := b.Scratch.Resize(math.MaxInt64 >> 16); err != nil {
		return 0, err
	}
	if err := b.restoreFiles(ctx, e.store, stored); err != nil {
		return 0, err
	}
	before := b.Scratch.Used()
	err := b.stage(e.step)
	after := b.Scratch.Used()
	return after - before, err
}

// converse sends the step and waits for its end. It returns with the jail paused or dead.
func (e *execution) converse(ctx context.Context) (evidence, error) {
	b, limits := e.box, e.step.Limits
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	budget := &outputBudget{limit: megabytes(limits.OutputMB), overrun: func() { end(errFlooded) }}
	stdout, err := startCapture(budget)
	if err != nil {
		return evidence{}, err
	}
	stderr, err := startCapture(budget)
	if err != nil {
		stdout.finish()
		return evidence{}, err
	}

	began := time.Now()
	deadline := time.AfterFunc(limits.Timeout, func() { end(errTimedOut) })
	defer deadline.Stop()
	makeRoom := func(tableBytes int64) error {
		if left := limits.Timeout - time.Since(began); deadline.Stop() { // A wait for memory is not the step's time.
			defer deadline.Reset(left)
		}
		return e.held.forResult(ctx, tableBytes, e.inputs)
	}
	cpuBefore, cpuAfter := b.CPUTime(), make(chan time.Duration, 1)
	spare := context.AfterFunc(ctx, func() {
		cpuAfter <- b.CPUTime()
		b.Kill()
	})
	var seen evidence
	b.Resume()
	seen.broken = b.send(request{
		Kind: e.step.Kind, Code: e.step.Code, Params: e.step.Params, Inputs: e.inputs.spans, OutputLimit: budget.limit,
		TimeZone: zoneName(e.step.TimeZone),
	}, stdout.writer, stderr.writer, e.inputs.file)
	if seen.broken == nil {
		seen.reply, seen.broken = readReply(b.Replies(), budget.limit, makeRoom)
	}
	if seen.broken != nil && !errors.Is(seen.broken, errGarbled) {
		awaitExit(ctx, b)
	}
	if spare() {
		cpuAfter <- b.CPUTime()
	} else {
		seen.ended = context.Cause(ctx)
	}
	e.outcome.CPUTime = max(0, <-cpuAfter-cpuBefore)
	if seen.broken == nil && !b.Pause() {
		seen.broken = errLingering
	}
	seen.discarded = b.discarded.Load()
	if seen.ended != nil || seen.broken != nil {
		b.Kill()
		seen.exit = b.Wait()
	}

	e.outcome.Stdout, e.outcome.Stderr = stdout.finish(), stderr.finish()
	seen.printed, seen.usage, seen.took = budget.spent.Load(), b.Usage(), time.Since(began)
	e.intact = seen.ended == nil && seen.broken == nil && !seen.usage.OutOfMemory
	e.outcome.PeakMemoryBytes = seen.usage.PeakMemoryBytes
	e.outcome.OutputBytes = seen.printed + min(seen.reply.TableBytes, math.MaxInt32)
	return seen, nil
}

// awaitExit gives a process that no longer responds the time to die of its own cause, which the verdict names.
func awaitExit(ctx context.Context, b *box) {
	select {
	case <-b.Done():
	case <-ctx.Done():
	case <-time.After(2 * time.Second):
	}
}

func (e *execution) tidy(ctx context.Context) (err error) {
	if err = e.box.unstage(); err == nil && e.store != nil {
		e.outcome.Files, err = e.box.saveFiles(ctx, e.store, e.step.Limits)
	}
	return err
}
