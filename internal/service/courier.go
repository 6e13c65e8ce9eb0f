package service

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"quern/internal/delivery"
	"quern/internal/store"
)

// courier does the worker's deliveries. It is a type of its own, as its methods are no use cases.
type courier struct{ *Service }

// retryAfter is the wait after each try that failed. The last try comes almost four hours after the first.
var retryAfter = []time.Duration{5 * time.Second, 20 * time.Second, 2 * time.Minute, 10 * time.Minute, 30 * time.Minute, time.Hour, 2 * time.Hour}

// try is an attempt with what it has read of its schedule.
type try struct {
	store.Attempt
	recipients []store.Recipient
	rules      delivery.Rules
}

// Deliver makes what is to be sent, unless an earlier try has, and sends it to those who have not had it.
func (c courier) Deliver(ctx context.Context, attempt store.Attempt) error {
	t := &try{Attempt: attempt}
	if t.Cause == store.ByTime && t.Schedule.NextAt == nil && !t.Schedule.Stopped() {
		t.Detail = "The schedule was paused."
		return c.finish(context.WithoutCancel(ctx), t, store.Skipped, t.Schedule.FailureTold)
	}
	failure := c.open(ctx, t)
	if failure == nil && t.Content == nil {
		failure = c.compose(ctx, t)
	}
	if failure == nil {
		failure = c.send(ctx, t)
	}
	if errors.Is(failure, store.ErrNotHeld) {
		return failure
	}
	if errors.Is(ctx.Err(), context.Canceled) && failure != nil {
		t.Detail = "The server stopped during this try."
		return c.store.RetryLater(context.WithoutCancel(ctx), t.Attempt, 0)
	}
	return c.settle(context.WithoutCancel(ctx), t, failure)
}

func (c courier) open(ctx context.Context, t *try) (err error) {
	if t.rules, err = c.rulesFor(ctx, t.TenantID, t.Schedule.Operator); err != nil {
		return err
	}
	switch {
	case t.Schedule.Stopped():
		return delivery.Permanent("The schedule has stopped. %s", whyStopped(t.Schedule))
	case t.Attempts > 2*len(retryAfter): // Whatever ends its replica each time must not go on doing so.
		return delivery.Permanent("Too many tries were cut off by a server that stopped.")
	}
	if t.recipients, err = c.store.Recipients(t.Schedule); err != nil {
		return delivery.Permanent("%w", err)
	}
	return nil
}

// compose runs the schedule's subject and commits what each channel will send. It leaves Content nil if there is no news.
func (c courier) compose(ctx context.Context, t *try) error {
	owner, err := c.store.ScheduleCaller(ctx, t.Schedule)
	if err != nil {
		return err
	}
	found, err := c.look(ctx, owner, t.Attempt)
	if err != nil {
		return err
	}
	t.Detail = found.detail
	if found.document != nil {
		if err := c.write(c.budgeted(ctx, owner), t, found); err != nil {
			return err
		}
	}
	if !found.checked || t.Cause == store.AsTest {
		return t.forgetUnless(c.store.RecordContent(ctx, t.Attempt))
	}
	news, err := c.store.RecordCheck(ctx, t.Attempt, found.state)
	if !news {
		t.Content, t.Receipts = nil, nil
	}
	return t.forgetUnless(err)
}

// forgetUnless drops content that could not be committed, and passes the error on.
func (t *try) forgetUnless(err error) error {
	if err != nil {
		t.Content, t.Receipts = nil, nil
	}
	return err
}

func (c courier) write(ctx context.Context, t *try, found finding) (err error) {
	schedule := t.Schedule
	message := delivery.Message{
		Document: *found.document, Schedule: schedule.Name, Alert: found.alert, Test: t.Cause == store.AsTest, DueAt: t.DueAt.In(zoneOf(schedule)),
		Origin: fmt.Sprintf("Sent by %s's schedule “%s”, which runs %s (%s).", schedule.OwnerName, schedule.Name, timesOf(schedule).Words(), zoneOf(schedule)),
	}
	bodies, receipts := map[string][]byte{}, store.Receipts{}
	for _, to := range t.recipients {
		channel := c.channels[to.Channel]
		if bodies[to.Channel] == nil {
			if bodies[to.Channel], err = channel.Write(ctx, message); err != nil {
				return err
			}
		}
		receipts = append(receipts, store.Receipt{Recipient: to.ID, Channel: to.Channel, Shown: channel.Show(to.Address), Status: store.Pending})
	}
	t.Receipts = receipts
	t.Content, err = json.Marshal(bodies)
	return err
}

// send commits each receipt at once. How it went for a recipient is in their receipt, and is no error.
func (c courier) send(ctx context.Context, t *try) error {
	if t.Content == nil {
		return nil
	}
	var bodies map[string][]byte
	if err := json.Unmarshal(t.Content, &bodies); err != nil {
		return fmt.Errorf("read what was made for the delivery: %w", err)
	}
	for i := range t.Receipts {
		receipt := &t.Receipts[i]
		if receipt.Status != store.Pending {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		// A send that has begun is seen through, as nobody could say whether one that was cut off had arrived.
		c.sendOne(context.WithoutCancel(ctx), t, receipt, bodies[receipt.Channel])
		if err := c.store.RecordReceipts(context.WithoutCancel(ctx), t.Attempt); err != nil {
			return err
		}
	}
	return nil
}

func (c courier) sendOne(ctx context.Context, t *try, receipt *store.Receipt, body []byte) {
	at := slices.IndexFunc(t.recipients, func(to store.Recipient) bool { return to.ID == receipt.Recipient })
	if at < 0 {
		receipt.Status, receipt.Detail = store.Skipped, "No longer a recipient."
		return
	}
	err := c.channels[receipt.Channel].Send(ctx, delivery.Parcel{ID: t.ID, To: t.recipients[at], Body: body, Rules: t.rules})
	if err == nil {
		receipt.Status, receipt.Detail = store.Sent, ""
		return
	}
	receipt.Detail = sentence(err.Error())
	if delivery.IsPermanent(err) {
		receipt.Status = store.Undelivered
	}
}

// settle ends a try: with another to come, or with the delivery's last status.
func (c courier) settle(ctx context.Context, t *try, failure error) error {
	mendable := t.has(store.Pending)
	if failure != nil {
		t.Detail, mendable = sentence(failure.Error()), !delivery.IsPermanent(failure)
	}
	if mendable && t.Cause != store.AsTest && t.Attempts <= len(retryAfter) {
		return c.store.RetryLater(ctx, t.Attempt, retryAfter[t.Attempts-1])
	}
	if failure == nil && !t.has(store.Pending) && !t.has(store.Undelivered) {
		return c.finish(ctx, t, store.Skipped, false)
	}
	c.log.Warn("a delivery failed", "delivery", t.ID, "tenant", t.TenantID, "schedule", t.Schedule.Name, "tries", t.Attempts)
	return c.finish(ctx, t, store.Undelivered, t.Schedule.FailureTold || c.tell(ctx, t))
}

// finish gives the status unsent to the recipients who still wait, and to the delivery unless it reached all that it had to.
func (c courier) finish(ctx context.Context, t *try, unsent store.DeliveryStatus, failureTold bool) error {
	t.Status = unsent
	if unsent == store.Skipped && t.has(store.Sent) {
		t.Status = store.Sent
	}
	for i, receipt := range t.Receipts {
		if receipt.Status == store.Pending {
			t.Receipts[i].Status = unsent
		}
	}
	return c.store.FinishDelivery(ctx, t.Attempt, store.Ending{FailureTold: failureTold, Rearm: t.Content != nil && !t.has(store.Sent)})
}

func (t *try) has(status store.DeliveryStatus) bool {
	return slices.ContainsFunc(t.Receipts, func(receipt store.Receipt) bool { return receipt.Status == status })
}
