package service

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/singleflight"

	"quern/frame"
	"quern/internal/memory"
)

// orders keeps the row orders of the tables that were sorted last, so that paging through one sorts it once.
// A stored table never changes, so an order is good for as long as its table lasts.
type orders struct {
	maxBytes int64
	sorting  singleflight.Group

	mu    sync.Mutex
	kept  []keptOrder // least recently used first
	bytes int64
}

type keptOrder struct {
	key   string
	order frame.Order
}

// maxOrders keeps the search short when the tables are small.
const maxOrders = 256

func newOrders(maxBytes int64) *orders { return &orders{maxBytes: maxBytes} }

func (o *orders) of(ctx context.Context, stepID string, table *frame.Stored, column string, descending bool) (frame.Order, error) {
	if !slices.ContainsFunc(table.Columns(), func(other frame.Column) bool { return other.Name == column }) {
		return nil, invalid("The table has no column %q to sort by.", column)
	}
	key := fmt.Sprint(stepID, " ", descending, " ", column)
	found, err, _ := o.sorting.Do(key, func() (any, error) {
		if order, ok := o.take(key); ok {
			o.keep(key, order)
			return order, nil
		}
		release, err := memory.Take(ctx, table.SortMemory(column))
		defer release()
		if err != nil {
			return nil, err
		}
		order, err := table.Sort(column, descending)
		if err != nil {
			return nil, fmt.Errorf("sort by %s: %w", column, err)
		}
		o.keep(key, order)
		return order, nil
	})
	order, _ := found.(frame.Order)
	return order, err
}

func sizeOf(order frame.Order) int64 { return 4 * int64(len(order)) }

func (o *orders) take(key string) (frame.Order, bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	at := slices.IndexFunc(o.kept, func(kept keptOrder) bool { return kept.key == key })
	if at < 0 {
		return nil, false
	}
	order := o.kept[at].order
	o.drop(at)
	return order, true
}

// keep makes room by dropping the oldest. The newest stays whatever its size, as it is the one being paged through.
func (o *orders) keep(key string, order frame.Order) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.kept, o.bytes = append(o.kept, keptOrder{key: key, order: order}), o.bytes+sizeOf(order)
	for len(o.kept) > 1 && (o.bytes > o.maxBytes || len(o.kept) > maxOrders) {
		o.drop(0)
	}
}

func (o *orders) drop(at int) {
	o.bytes -= sizeOf(o.kept[at].order)
	o.kept = slices.Delete(o.kept, at, at+1)
}
