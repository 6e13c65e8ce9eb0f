package service

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"quern/internal/refusal"
	"quern/internal/store"
)

const (
	defaultKeyDays  = 90
	maxKeyDays      = 366
	maxPersonalKeys = 50
)

// NewPersonalKey is a personal key to make.
type NewPersonalKey struct {
	Name          string
	ExpiresInDays int `json:"expires_in_days"`
}

// PersonalKeys lists the caller's personal keys, or for an admin who asks so everyone's.
func (s *Service) PersonalKeys(ctx context.Context, caller Caller, everyone bool, paging Paging) (List[store.PersonalKey], error) {
	least := Viewer
	if everyone {
		least = Admin
	}
	if err := Require(caller, least); err != nil {
		return List[store.PersonalKey]{}, err
	}
	return s.store.PersonalKeys(ctx, caller, everyone, paging)
}

// CreatePersonalKey makes a key that acts as the calling member until it expires. Its secret is in this reply alone.
func (s *Service) CreatePersonalKey(ctx context.Context, caller Caller, wanted NewPersonalKey) (store.PersonalKey, error) {
	if err := Require(caller, Viewer); err != nil {
		return store.PersonalKey{}, err
	}
	days := cmp.Or(wanted.ExpiresInDays, defaultKeyDays)
	switch {
	case caller.MemberID == nil:
		return store.PersonalKey{}, invalid("A personal key acts as a member, so sign in as one to make it.")
	case caller.PersonalKey != "": // It could renew itself for ever.
		return store.PersonalKey{}, refusal.New(refusal.Forbidden, "A personal key cannot make another. Sign in to make one.")
	case days < 1 || days > maxKeyDays:
		return store.PersonalKey{}, invalid("A personal key lasts from 1 to %d days.", maxKeyDays)
	}
	name := cmp.Or(strings.TrimSpace(wanted.Name), "personal key")
	key, err := s.store.CreatePersonalKey(ctx, caller, name, time.Duration(days)*24*time.Hour, maxPersonalKeys)
	if err != nil {
		return store.PersonalKey{}, err
	}
	detail := fmt.Sprintf("%s (%s…), until %s", key.Name, key.Prefix, key.ExpiresAt.UTC().Format(time.DateOnly))
	s.audit(ctx, caller, change{action: "createPersonalKey", target: address("session", "keys"), detail: detail})
	return key, nil
}

// RevokePersonalKey ends one of the caller's personal keys. An admin may end anyone's.
func (s *Service) RevokePersonalKey(ctx context.Context, caller Caller, id string) error {
	if err := Require(caller, Viewer); err != nil {
		return err
	}
	key, err := s.store.DeletePersonalKey(ctx, caller, caller.Has(Admin), id)
	if err == nil {
		detail := fmt.Sprintf("%s (%s…) of %s", key.Name, key.Prefix, key.Member)
		s.audit(ctx, caller, change{action: "revokePersonalKey", target: address("session", "keys", key.ID), detail: detail})
	}
	return err
}
