package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"quern/internal/delivery"
	"quern/internal/domain"
	"quern/internal/refusal"
	"quern/internal/store"
)

// NewSchedule is a schedule as its owner writes it.
type NewSchedule struct {
	store.ScheduleDefinition
	To     []Recipient
	Paused bool
}

// Schedule sends a report or an analysis at set times, or checks for an alert.
type Schedule struct {
	Name string `json:"name"`
	store.ScheduleDefinition
	To []Recipient `json:"to"`
	// Words says its times, such as "every Monday at 8:30".
	Words  string     `json:"words"`
	NextAt *time.Time `json:"next_at"`
	Paused bool       `json:"paused"`
	// Stopped says why it cannot send until it is saved again, if it cannot.
	Stopped string `json:"stopped"`
	// Alerting says that an alert's last check found what it looks for.
	Alerting     bool             `json:"alerting"`
	LastDelivery *Delivery        `json:"last_delivery"`
	Owner        string           `json:"owner"`
	Mine         bool             `json:"mine"`
	CanChange    bool             `json:"can_change"`
	Warnings     []domain.Warning `json:"warnings"`
	UpdatedAt    time.Time        `json:"updated_at"`
}

func (s *Service) viewSchedule(caller Caller, saved store.Schedule) Schedule {
	view := Schedule{
		Name: saved.Name, ScheduleDefinition: saved.Definition, Words: timesOf(saved).Words(), Paused: saved.NextAt == nil,
		Stopped: whyStopped(saved), Alerting: saved.AlertState != "", Owner: saved.OwnerName, Mine: saved.Owner == caller.Owner(),
		CanChange: mayChange(caller, saved.Owner), To: []Recipient{}, Warnings: []domain.Warning{}, UpdatedAt: saved.UpdatedAt,
	}
	if view.Stopped == "" {
		view.NextAt = saved.NextAt
	}
	recipients, err := s.store.Recipients(saved)
	if err != nil {
		view.Stopped, view.NextAt = cmp.Or(view.Stopped, err.Error()), nil
	}
	for _, to := range recipients {
		view.To = append(view.To, Recipient{"id": to.ID, to.Channel: s.channels[to.Channel].Show(to.Address)})
	}
	if !s.sendsMail && slices.ContainsFunc(recipients, func(to store.Recipient) bool { return to.Channel == delivery.Email }) {
		view.Warnings = append(view.Warnings, domain.Warning{Code: "NO_MAIL_SERVER", Message: sentence(delivery.ErrNoMailServer.Error())})
	}
	return view
}

// scheduleVersion stays the same as a schedule fires.
func scheduleVersion(saved store.Schedule) string {
	return versionOf([]any{saved.Definition, saved.SealedTo, saved.NextAt == nil})
}

func whyStopped(saved store.Schedule) string {
	sends := saved.Definition
	switch {
	case !saved.Stopped():
		return ""
	case saved.OwnerRole == "":
		return fmt.Sprintf("Its owner, %s, has been removed. An admin can take it over by saving it.", saved.OwnerName)
	case !saved.SubjectRemoved:
		return fmt.Sprintf("Its owner, %s, is no longer an analyst. An admin can take it over by saving it.", saved.OwnerName)
	case sends.Unusual != nil:
		return fmt.Sprintf("Source %q has been removed.", sends.Unusual.Source)
	case sends.Report != "":
		return fmt.Sprintf("Report %q has been removed.", sends.Report)
	}
	return fmt.Sprintf("Saved analysis %q has been removed.", sends.Analysis)
}

// sentence gives a message a capital and a full stop, unless it begins with an address.
func sentence(message string) string {
	if first, _, _ := strings.Cut(message, " "); first != "" && first[0] >= 'a' && first[0] <= 'z' && !strings.ContainsAny(first, "@/") {
		message = strings.ToUpper(message[:1]) + message[1:]
	}
	return strings.TrimSuffix(message, ".") + "."
}

// Schedules lists the tenant's schedules by name.
func (s *Service) Schedules(ctx context.Context, caller Caller, paging Paging) (List[Schedule], error) {
	if err := Require(caller, Analyst); err != nil {
		return List[Schedule]{}, err
	}
	page, err := s.store.Schedules(ctx, caller.TenantID, paging)
	if err != nil {
		return List[Schedule]{}, err
	}
	views, err := s.viewSchedules(ctx, caller, page.Items...)
	return List[Schedule]{Items: views, NextCursor: page.NextCursor}, err
}

// viewSchedules adds each one's last delivery. Its details can quote data that only the owner's database role may read.
func (s *Service) viewSchedules(ctx context.Context, caller Caller, saved ...store.Schedule) ([]Schedule, error) {
	views, ids := make([]Schedule, len(saved)), make([]string, len(saved))
	for i, schedule := range saved {
		views[i], ids[i] = s.viewSchedule(caller, schedule), schedule.ID
	}
	deliveries, err := s.store.LastDeliveries(ctx, caller.TenantID, ids)
	for _, last := range deliveries {
		view := &views[slices.Index(ids, last.ScheduleID)]
		if !view.CanChange {
			last.Detail, last.Receipts = "", store.Receipts{}
		}
		view.LastDelivery = &last
	}
	return views, err
}

// Schedule reads one schedule.
func (s *Service) Schedule(ctx context.Context, caller Caller, name string) (Versioned[Schedule], error) {
	saved, err := s.schedule(ctx, caller, name)
	if err != nil {
		return Versioned[Schedule]{}, err
	}
	return s.versionedSchedule(ctx, caller, saved)
}

func (s *Service) versionedSchedule(ctx context.Context, caller Caller, saved store.Schedule) (Versioned[Schedule], error) {
	views, err := s.viewSchedules(ctx, caller, saved)
	return Versioned[Schedule]{Value: views[0], Version: scheduleVersion(saved)}, err
}

func (s *Service) schedule(ctx context.Context, caller Caller, name string) (store.Schedule, error) {
	if err := Require(caller, Analyst); err != nil {
		return store.Schedule{}, err
	}
	return s.store.Schedule(ctx, caller.TenantID, name)
}

// PutSchedule saves a schedule, which runs as the caller from then on. Only its owner or an admin may replace one.
// A secret that was made for a recipient is in this reply alone.
func (s *Service) PutSchedule(ctx context.Context, caller Caller, name string, wanted NewSchedule, replacing Replacing) (Versioned[Schedule], error) {
	if err := cmp.Or(Require(caller, Analyst), checkName("schedule", name)); err != nil {
		return Versioned[Schedule]{}, err
	}
	next, err := s.checkSchedule(ctx, caller, &wanted.ScheduleDefinition)
	if err != nil {
		return Versioned[Schedule]{}, s.counted(ctx, caller, err)
	}
	rules, err := s.rulesFor(ctx, caller.TenantID, caller.Operator)
	if err != nil {
		return Versioned[Schedule]{}, err
	}
	var secrets map[string]string
	saved, err := s.store.PutSchedule(ctx, caller, name, func(current *store.Schedule) (made store.ScheduleChange, err error) {
		if err := checkReplacing(caller, name, current, replacing); err != nil {
			return made, err
		}
		made = changedSchedule(current, wanted, next)
		made.To, secrets, err = s.admitRecipients(ctx, wanted.To, current, rules)
		return made, err
	})
	if err != nil {
		return Versioned[Schedule]{}, s.counted(ctx, caller, err)
	}
	view, err := s.versionedSchedule(ctx, caller, saved)
	var addresses []string
	for _, to := range view.Value.To {
		addresses = append(addresses, s.readRecipient(to).Address)
		if secret := secrets[to["id"]]; secret != "" {
			to["secret"] = secret
		}
	}
	detail := view.Value.Words + " to " + strings.Join(addresses, ", ")
	s.audit(ctx, caller, change{action: "putSchedule", target: address("schedules", name), detail: detail})
	return view, err
}

func checkReplacing(caller Caller, name string, current *store.Schedule, replacing Replacing) error {
	what := fmt.Sprintf("Schedule %q", name)
	if current == nil {
		return replacing.check("", what)
	}
	return cmp.Or(requireOwner(caller, current.Owner, "Schedule", name), replacing.check(scheduleVersion(*current), what))
}

// changedSchedule keeps what an edit leaves alone: a time that is about to fire, and what an alert has already said.
func changedSchedule(current *store.Schedule, wanted NewSchedule, next time.Time) store.ScheduleChange {
	made := store.ScheduleChange{Definition: wanted.ScheduleDefinition, NextAt: &next}
	if current != nil && !current.Stopped() {
		was, is := current.Definition, made.Definition
		if was.Cron == is.Cron && was.TimeZone == is.TimeZone {
			made.NextAt = cmp.Or(current.NextAt, &next)
		}
		was.Cron, was.TimeZone = is.Cron, is.TimeZone
		if versionOf(was) == versionOf(is) {
			made.AlertState = current.AlertState
		}
	}
	if wanted.Paused {
		made.NextAt = nil
	}
	return made
}

// PauseSchedule pauses or resumes a schedule, and leaves it its owner. Times that pass while it is paused are not sent.
func (s *Service) PauseSchedule(ctx context.Context, caller Caller, name string, paused bool) (Versioned[Schedule], error) {
	if err := Require(caller, Analyst); err != nil {
		return Versioned[Schedule]{}, err
	}
	saved, err := s.store.SetNextTime(ctx, caller.TenantID, name, func(current store.Schedule) (*time.Time, error) {
		if err := requireOwner(caller, current.Owner, "Schedule", name); err != nil || paused {
			return nil, err
		}
		return cmp.Or(current.NextAt, new(timesOf(current).Next(time.Now()))), checkGoing(current)
	})
	if err != nil {
		return Versioned[Schedule]{}, err
	}
	s.audit(ctx, caller, change{action: "updateSchedule", target: address("schedules", name), detail: fmt.Sprint("paused: ", paused)})
	return s.versionedSchedule(ctx, caller, saved)
}

func checkGoing(saved store.Schedule) error {
	if saved.Stopped() {
		return refusal.New(refusal.Conflict, "Schedule %q has stopped. %s", saved.Name, whyStopped(saved))
	}
	return nil
}

// DeleteSchedule removes a schedule and its history, for its owner or an admin.
func (s *Service) DeleteSchedule(ctx context.Context, caller Caller, name string) error {
	if err := Require(caller, Analyst); err != nil {
		return err
	}
	err := s.store.DeleteSchedule(ctx, caller.TenantID, name, func(current store.Schedule) error {
		return requireOwner(caller, current.Owner, "Schedule", name)
	})
	if err == nil {
		s.audit(ctx, caller, change{action: "deleteSchedule", target: address("schedules", name)})
	}
	return err
}
