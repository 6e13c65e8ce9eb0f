package service

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"quern/internal/delivery"
	"quern/internal/store"
)

// tell mails a failure to the schedule's owner, or to the admins if that is a key or has left. It reports whether anyone got it.
func (c courier) tell(ctx context.Context, t *try) (told bool) {
	if t.Cause == store.AsTest {
		return false
	}
	schedule, readers := t.Schedule, t.rules.Admins
	if schedule.MemberID != nil && schedule.OwnerRole != Viewer {
		readers = []string{schedule.OwnerName}
	}
	text := fmt.Sprintf("Schedule “%s” failed to send what was due on %s.\n\n", schedule.Name, t.DueAt.In(zoneOf(schedule)).Format("2 January 2006 at 15:04 MST"))
	if !t.has(store.Sent) && t.Detail != "" {
		text += t.Detail + "\n"
	}
	for _, receipt := range t.Receipts {
		text += receipt.Shown + ": " + cmp.Or(receipt.Detail, string(receipt.Status)) + "\n"
	}
	text += "\nYou will not be told of further failures until it has worked again.\n" + c.link("schedules", schedule.Name)
	body := delivery.Notice(fmt.Sprintf("Schedule “%s” has failed", schedule.Name), text)
	for i, reader := range readers {
		to := store.Recipient{ID: fmt.Sprint("notice", i), Address: reader}
		told = c.channels[delivery.Email].Send(ctx, delivery.Parcel{ID: t.ID, To: to, Body: body, Rules: t.rules}) == nil || told
	}
	return told
}

// link is a page of the UI, or empty if the operator has not said where that is.
func (s *Service) link(path ...string) string {
	if s.publicURL == "" {
		return ""
	}
	return s.publicURL + strings.TrimPrefix(address(path...), "/v1")
}
