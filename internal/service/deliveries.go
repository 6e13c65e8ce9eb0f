package service

import (
	"cmp"
	"context"
	"time"

	"quern/internal/refusal"
	"quern/internal/store"
)

// Delivery is one sending of a schedule, over all its tries.
type Delivery = store.Delivery

// SendSchedule has a schedule sent now, as its owner, and waits that long for the delivery to end. It leaves the schedule's
// times alone. A test is tried once, goes out whatever an alert finds, and is marked as one.
func (s *Service) SendSchedule(ctx context.Context, caller Caller, name string, test bool, wait time.Duration) (Delivery, error) {
	saved, err := s.ownSchedule(ctx, caller, name)
	if err := cmp.Or(err, checkGoing(saved)); err != nil {
		return Delivery{}, err
	}
	cause := store.ByHand
	if test {
		cause = store.AsTest
	}
	added, err := s.store.AddDelivery(ctx, saved, cause)
	if err != nil {
		return added, s.counted(ctx, caller, err)
	}
	s.audit(ctx, caller, change{action: "sendSchedule", target: address("schedules", name), detail: string(cause)})
	_ = s.worker.QueueDeliveries(ctx) // The upkeep would do so too.
	return s.awaitDelivery(ctx, added, wait)
}

func (s *Service) awaitDelivery(ctx context.Context, sending Delivery, wait time.Duration) (_ Delivery, err error) {
	waiting, stop := s.waitFor(ctx, wait)
	defer stop()
	for pause := 20 * time.Millisecond; sending.Status == store.Pending && err == nil; pause = min(2*pause, 250*time.Millisecond) {
		select {
		case <-waiting.Done():
			return sending, nil
		case <-time.After(pause):
			sending, err = s.store.Delivery(ctx, sending.TenantID, sending.ID)
		}
	}
	return sending, err
}

// Deliveries lists a schedule's history, newest first, for its owner or an admin.
func (s *Service) Deliveries(ctx context.Context, caller Caller, name string, paging Paging) (List[Delivery], error) {
	saved, err := s.ownSchedule(ctx, caller, name)
	if err != nil {
		return List[Delivery]{}, err
	}
	return s.store.Deliveries(ctx, saved, paging)
}

func (s *Service) ownSchedule(ctx context.Context, caller Caller, name string) (store.Schedule, error) {
	saved, err := s.schedule(ctx, caller, name)
	if err == nil && !mayChange(caller, saved.Owner) {
		err = refusal.New(refusal.Forbidden, "Schedule %q is someone else's. Only they or an admin can send it, or see its history.", name)
	}
	return saved, err
}
