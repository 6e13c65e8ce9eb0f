package pyexec

import (
	"context"

	"quern/internal/memory"
)

const (
	// smallResult is the table that every step has room for.
	smallResult = 512 << 10
	// A result is held as it was sent, and as values in buffers that double.
	resultCopies = 4
	// A shell's or JavaScript's input is written out twice, as Parquet and as CSV, which is the longer.
	stagedCopies = 3
)

// holding is what a running step has of the host's memory budget. What its code uses counts against the jail's limits instead.
type holding struct{ release func() }

func holdForInputs(ctx context.Context, step Step) (*holding, error) {
	bytes := int64(resultCopies * smallResult)
	for _, input := range step.Inputs {
		switch {
		case step.Kind == "python":
			bytes += input.size()
		case input.Stored != nil:
			bytes += stagedCopies * input.Stored.FrameMemory()
		default:
			bytes += stagedCopies * input.size()
		}
	}
	release, err := memory.Take(ctx, bytes)
	return &holding{release: release}, err
}

// forResult makes room for a step's table. For a large one it may wait, so it first gives up the inputs, which the step has done with.
func (h *holding) forResult(ctx context.Context, tableBytes int64, inputs *tables) (err error) {
	if tableBytes <= smallResult {
		return nil
	}
	inputs.close()
	h.release()
	h.release, err = memory.Take(ctx, resultCopies*tableBytes)
	return err
}
