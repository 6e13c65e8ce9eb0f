package executor

import (
	"context"

	"quern/fault"
	"quern/frame"
	"quern/internal/domain"
	"quern/internal/memory"
)

// A step's rows are in its Table or in its Stored. With Config.NewFile, a run holds only small tables, and only while the
// memory budget has room to keep them. The others are read as they are needed, and each read waits for its own memory.
const (
	previewRows = 100
	// previewBytes bounds a preview in a run that need not hold its tables.
	previewBytes = 1 << 20
	// A table of up to freeBytes is held whatever the budget says, and one of more than heldBytes never is.
	freeBytes = 32 << 10
	heldBytes = 16 << 20
)

// spool is nil if the run holds every table whole.
func (x *Executor) spool() *frame.Spool {
	if x.config.NewFile == nil {
		return nil
	}
	return frame.NewSpool(x.config.NewFile)
}

// mayHold reports whether a table of this size may stay in memory until the run ends.
func (x *Executor) mayHold(ctx context.Context, bytes int64) bool {
	if x.config.NewFile == nil || bytes <= freeBytes {
		return true
	}
	if bytes > heldBytes {
		return false
	}
	release, granted := memory.TryKeep(ctx, 2*bytes) // Its buffers grew by doubling.
	x.ledger.releases = append(x.ledger.releases, release)
	return granted
}

// shelve gives a step that has just succeeded its preview, and moves its table to a file if it may not be held.
func (x *Executor) shelve(ctx context.Context, step *domain.Step) (err error) {
	switch table := step.Table; {
	case step.Stored != nil:
		rows := frame.Selection{Limit: previewRows, MaxBytes: previewBytes}
		return withMemory(ctx, step, step.Stored.WriteMemory(rows, frame.JSON), func() error {
			page, err := step.Stored.Page(rows)
			step.Result = &page
			return err
		})
	case table == nil:
		return nil
	case x.config.NewFile == nil || table.Bytes() <= freeBytes:
		step.Result = new(table.Head(previewRows))
	default:
		step.Result = new(table.HeadWithin(previewRows, previewBytes))
	}
	if !x.mayHold(ctx, step.Table.Bytes()) {
		step.Stored, err = x.spool().Finish(step.Table)
		step.Table = nil
	}
	return err
}

// open finds an earlier run's table, and loads it if it may be held.
func (x *Executor) open(ctx context.Context, step *domain.Step) (err error) {
	if step.Table != nil || step.Stored != nil {
		return nil
	}
	stored, err := x.storedTable(ctx, step)
	if err != nil {
		return err
	}
	if !x.mayHold(ctx, stored.Bytes()) {
		step.Stored = stored
		return nil
	}
	step.Table, err = stored.Frame()
	return unreadable(step, err)
}

// withMemory waits for memory, and then reads a step's stored table. read must not wait for more.
func withMemory(ctx context.Context, step *domain.Step, bytes int64, read func() error) error {
	release, err := memory.Take(ctx, bytes)
	if err != nil {
		return err
	}
	defer release()
	return unreadable(step, read())
}

func unreadable(step *domain.Step, err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.Interrupted, "the stored table of step %s cannot be read: %v", step.Name, err)
}

// WithTable lends use a step's whole table. Neither it nor the functions that WithRows and EachBatch call may keep their
// frame, or call the executor.
func (x *Executor) WithTable(ctx context.Context, step *domain.Step, use func(*frame.Frame)) error {
	if err := x.open(ctx, step); err != nil {
		return err
	}
	if step.Table != nil {
		use(step.Table)
		return nil
	}
	const workPerRow = 64 // for what use makes of it, such as a chart's sorting and grouping
	return withMemory(ctx, step, step.Stored.FrameMemory()+workPerRow*int64(step.Stored.NumRows()), func() error {
		table, err := step.Stored.Frame()
		if err == nil {
			use(table)
		}
		return err
	})
}

// WithRows lends use a frame that begins with a table's first rows, as many of leading as are small, and that has the
// cited rows. at gives the place in it of each of those.
func (x *Executor) WithRows(ctx context.Context, step *domain.Step, leading int, cited []int, use func(rows *frame.Frame, at []int)) error {
	if err := x.open(ctx, step); err != nil {
		return err
	}
	if step.Table != nil {
		use(step.Table, cited)
		return nil
	}
	wanted, at := step.Stored.Leading(leading, heldBytes), make([]int, len(cited))
	places := map[int]int{}
	for i, row := range cited {
		if _, known := places[row]; !known {
			places[row], wanted = len(wanted), append(wanted, int32(row))
		}
		at[i] = places[row]
	}
	return withMemory(ctx, step, step.Stored.TakeMemory(wanted), func() error {
		rows, err := step.Stored.Take(wanted)
		if err == nil {
			use(rows, at)
		}
		return err
	})
}

// EachBatch lends use all of a table's rows, a batch at a time.
func (x *Executor) EachBatch(ctx context.Context, step *domain.Step, use func(*frame.Frame)) error {
	if err := x.open(ctx, step); err != nil {
		return err
	}
	if step.Table != nil {
		use(step.Table)
		return nil
	}
	return withMemory(ctx, step, step.Stored.WriteMemory(frame.Selection{}, frame.Arrow), func() error {
		return step.Stored.Each(func(batch *frame.Frame) error {
			use(batch)
			return ctx.Err()
		})
	})
}

// Outline is a frame with a table's columns and zone, which may lack its rows, and the count of those.
func (x *Executor) Outline(ctx context.Context, step *domain.Step) (head *frame.Frame, rows int, err error) {
	if err := x.open(ctx, step); err != nil {
		return nil, 0, err
	}
	if step.Table != nil {
		return step.Table, step.Table.NumRows(), nil
	}
	head, err = step.Stored.Take(nil)
	return head, step.Stored.NumRows(), unreadable(step, err)
}

// TableInMemory is a step's whole table if it is held, and otherwise nil.
func (x *Executor) TableInMemory(step *domain.Step) *frame.Frame { return step.Table }
