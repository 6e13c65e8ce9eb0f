package service

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"regexp"
	"slices"
	"strings"

	"quern/internal/delivery"
	"quern/internal/store"
)

// Recipient has an address under its channel's name, such as "email". With the "id" of one that the schedule has, the
// address may be left out or stay as it was shown. A webhook also has a "secret".
type Recipient map[string]string

// readRecipient leaves the channel empty unless exactly one is named.
func (s *Service) readRecipient(given Recipient) store.Recipient {
	to := store.Recipient{ID: given["id"], Secret: given["secret"]}
	named := slices.DeleteFunc(slices.Collect(maps.Keys(given)), func(key string) bool { return s.channels[key] == nil })
	if len(named) == 1 {
		to.Channel, to.Address = named[0], strings.TrimSpace(given[named[0]])
	}
	return to
}

// admitRecipients checks a schedule's recipients, kept ones too. It also gives the secrets that were made, by recipient.
func (s *Service) admitRecipients(
	ctx context.Context, wanted []Recipient, current *store.Schedule, rules delivery.Rules,
) (admitted []store.Recipient, secrets map[string]string, err error) {
	if len(wanted) == 0 {
		return nil, nil, invalid(`Give at least one recipient in "to".`)
	}
	var had []store.Recipient
	if current != nil {
		had, _ = s.store.Recipients(*current) // Those that cannot be read must be entered again.
	}
	secrets = map[string]string{}
	for i, given := range wanted {
		asked := s.withKept(s.readRecipient(given), had)
		if asked.Channel == "" {
			return nil, nil, invalid("Recipient %d needs one of these, and only one: %s.", i+1, strings.Join(slices.Sorted(maps.Keys(s.channels)), ", "))
		}
		to, err := s.channels[asked.Channel].Admit(ctx, asked, rules)
		if err != nil {
			return nil, nil, err
		}
		if !slices.ContainsFunc(admitted, sameAddress(to)) {
			admitted = append(admitted, to)
		}
		if asked.Secret == "" {
			secrets[to.ID] = to.Secret
		}
	}
	return admitted, secrets, nil
}

func sameAddress(to store.Recipient) func(store.Recipient) bool {
	return func(other store.Recipient) bool { return other.Channel == to.Channel && other.Address == to.Address }
}

// withKept fills in a recipient that the schedule has already, known by its id or its address. Any other gets a new id.
func (s *Service) withKept(to store.Recipient, had []store.Recipient) store.Recipient {
	for _, kept := range had {
		unchanged := to.Channel == "" || to.Channel == kept.Channel && to.Address == s.channels[kept.Channel].Show(kept.Address)
		if to.ID == kept.ID && unchanged || sameAddress(to)(kept) {
			kept.Secret = cmp.Or(to.Secret, kept.Secret)
			return kept
		}
	}
	to.ID = strings.ToLower(rand.Text()[:10])
	return to
}

func (s *Service) rulesFor(ctx context.Context, tenantID string, operator bool) (delivery.Rules, error) {
	audience, err := s.store.Audience(ctx, tenantID)
	return delivery.Rules{Audience: audience, AnyHost: operator}, err
}

// DeliverySettings say where a tenant's schedules may send, and how much.
type DeliverySettings struct {
	// SendsMail says that the operator has named a mail server.
	SendsMail       bool     `json:"sends_mail"`
	MailDomains     []string `json:"mail_domains"`
	AllowedHosts    []string `json:"allowed_hosts"`
	Schedules       int      `json:"schedules"`
	ScheduleMinutes int      `json:"schedule_minutes"`
}

// DeliverySettings reads the tenant's.
func (s *Service) DeliverySettings(ctx context.Context, caller Caller) (DeliverySettings, error) {
	if err := Require(caller, Analyst); err != nil {
		return DeliverySettings{}, err
	}
	audience, err := s.store.Audience(ctx, caller.TenantID)
	return DeliverySettings{
		SendsMail: s.sendsMail, MailDomains: orEmpty(audience.MailDomains), AllowedHosts: orEmpty(audience.AllowedHosts),
		Schedules: caller.Limits.Schedules, ScheduleMinutes: caller.Limits.ScheduleMinutes,
	}, err
}

var mailDomain = regexp.MustCompile(`^[\pL\pN][\pL\pN-]*(\.[\pL\pN][\pL\pN-]*)*$`)

// SetMailDomains replaces the domains that schedules may mail to beside the members. It holds from the next mail on.
func (s *Service) SetMailDomains(ctx context.Context, caller Caller, wanted []string) (DeliverySettings, error) {
	if err := Require(caller, Admin); err != nil {
		return DeliverySettings{}, err
	}
	domains := make([]string, len(wanted))
	for i, text := range wanted {
		domains[i] = strings.TrimPrefix(store.NormalEmail(text), "@")
		if !mailDomain.MatchString(domains[i]) {
			return DeliverySettings{}, invalid("%.100q is not a domain, such as example.com. Each is named in full, with no wildcard.", text)
		}
	}
	domains = slices.Compact(slices.Sorted(slices.Values(domains)))
	if err := s.store.SetMailDomains(ctx, caller.TenantID, domains); err != nil {
		return DeliverySettings{}, err
	}
	s.audit(ctx, caller, change{action: "updateDeliverySettings", target: address("delivery-settings"), detail: "mail to " + cmp.Or(strings.Join(domains, ", "), "members only")})
	return s.DeliverySettings(ctx, caller)
}
