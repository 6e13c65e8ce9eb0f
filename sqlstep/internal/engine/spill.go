package engine

import (
	"context"
	"sync"

	"quern/fault"
	"quern/frame"
	"quern/internal/memory"
)

const (
	// HeldBytes is the largest result that stays in memory when it could go to a spool.
	HeldBytes = 8 << 20
	// A batch for a spool ends at whichever of these comes first. The rows are those of a stored table's group.
	batchBytes = 1 << 20
	batchRows  = 1 << 12
	// QueryBytes covers the batch that is being read and the one that is being encoded, in buffers that double.
	QueryBytes = 4 * batchBytes
)

// spill is where a query's rows go once they are too many to hold.
type spill struct {
	spool   *frame.Spool
	mayHold func() bool // whether the budget has room for a result of HeldBytes
}

// WithSpool makes an engine move a large result's rows to a spool, so that Engine.Query returns only the last of them.
// Call release when the query has ended.
func WithSpool(ctx context.Context, q Query, spool *frame.Spool) (spilling Query, release func()) {
	giveBack := func() {}
	q.spill = &spill{spool: spool, mayHold: sync.OnceValue(func() (granted bool) {
		giveBack, granted = memory.TryTake(ctx, 3*HeldBytes)
		return granted
	})}
	return q, func() { giveBack() }
}

// WithoutSpool is for a query that an engine makes of its own accord, from one that it was given.
func WithoutSpool(q Query) Query {
	q.spill = nil
	return q
}

// SpoolOf is nil if a query's result must be returned whole.
func SpoolOf(q Query) *frame.Spool {
	if q.spill == nil {
		return nil
	}
	return q.spill.spool
}

// Batcher builds a result, and passes its rows on in batches once they are many.
type Batcher struct {
	*frame.Builder
	// Send takes a batch. If it is nil, the result is built whole.
	Send     func(*frame.Frame) error
	MayHold  func() bool
	MaxBytes int64

	rows      int
	sentBytes int64
}

// EndRow follows each row. It reports whether the result is still within MaxBytes.
func (b *Batcher) EndRow() (fits bool, err error) {
	b.rows++
	size := b.Bytes()
	if b.sentBytes+size > b.MaxBytes {
		return false, nil
	}
	if b.Send == nil || !b.isDue(size) {
		return true, nil
	}
	batch, err := finish(b.Builder, false)
	if err != nil {
		return true, err
	}
	b.rows, b.sentBytes = 0, b.sentBytes+size
	b.Grow(batch)
	return true, b.Send(batch)
}

func (b *Batcher) isDue(size int64) bool {
	if b.sentBytes > 0 {
		return size >= batchBytes || b.rows >= batchRows
	}
	return size >= HeldBytes || size >= batchBytes && !b.MayHold()
}

func newBatcher(q Query, columns []frame.Column) *Batcher {
	b := &Batcher{Builder: frame.NewBuilder(columns), MaxBytes: q.MaxBytes}
	if q.spill != nil {
		q.spill.spool.Discard() // An earlier attempt may have left rows.
		b.Send, b.MayHold = func(batch *frame.Frame) error { return CannotSpill(q.spill.spool.Add(batch)) }, q.spill.mayHold
	}
	return b
}

// CannotSpill classifies a spool's failure, which is the server's and not the query's. It passes nil on.
func CannotSpill(err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.Interrupted, "the server could not keep the query's result on its disk: %v", err)
}

// EachBatch yields all rows of q's result, of which last are those that Collect returned.
func EachBatch(q Query, last *frame.Frame, yield func(*frame.Frame)) error {
	if spool := SpoolOf(q); spool != nil {
		err := spool.Each(func(batch *frame.Frame) error {
			yield(batch)
			return nil
		})
		if err != nil {
			return CannotSpill(err)
		}
	}
	yield(last)
	return nil
}

// Rewrite changes all rows of q's result, of which last are those that Collect returned.
func Rewrite(q Query, last *frame.Frame, change func(*frame.Frame) (*frame.Frame, error)) (*frame.Frame, error) {
	if spool := SpoolOf(q); spool != nil {
		if err := spool.Rewrite(change); err != nil {
			return nil, CannotSpill(err)
		}
	}
	return change(last)
}
