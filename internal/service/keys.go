package service

import (
	"cmp"
	"context"
	"fmt"

	"quern/internal/domain"
	"quern/internal/store"
)

// Key describes an API key. Warnings are about one that has just been made.
type Key struct {
	store.Key
	Warnings []domain.Warning `json:"warnings,omitempty"`
}

// NewKey is a key to make.
type NewKey struct {
	Name         string
	Role         Role
	DatabaseRole string `json:"database_role"`
	Scope        Scope
}

// Keys lists the tenant's keys, oldest first.
func (s *Service) Keys(ctx context.Context, caller Caller, paging Paging) (List[store.Key], error) {
	if err := Require(caller, Admin); err != nil {
		return List[store.Key]{}, err
	}
	return s.store.Keys(ctx, caller.TenantID, paging)
}

// CreateKey makes a key for a tenant. Its secret is in this reply alone.
func (s *Service) CreateKey(ctx context.Context, caller Caller, tenant string, wanted NewKey) (Key, error) {
	team, err := s.teamOf(ctx, caller, tenant)
	if err != nil {
		return Key{}, err
	}
	key, err := s.store.CreateKey(ctx, team.id, store.Key{
		Name: cmp.Or(wanted.Name, string(wanted.Role)+" key"), Role: wanted.Role, DatabaseRole: wanted.DatabaseRole, Scope: wanted.Scope,
	})
	if err != nil {
		return Key{}, err
	}
	detail := grant(key.Name, key.Role, key.DatabaseRole)
	if key.Scope == store.SavedOnly {
		detail += ", for what was saved or shared"
	}
	s.audit(ctx, caller, team.change("create", "Key", detail, "keys"))
	return Key{Key: key, Warnings: s.checkDatabaseRole(ctx, team.id, key.DatabaseRole)}, nil
}

// NarrowKey makes a key see only what was saved or shared, and the runs that it starts from now on. It cannot be undone.
func (s *Service) NarrowKey(ctx context.Context, caller Caller, id string) (store.Key, error) {
	return s.changeKey(ctx, caller, "narrowKey", id, s.store.NarrowKey)
}

// RevokeKey ends a key and the browser sessions that were started with it.
func (s *Service) RevokeKey(ctx context.Context, caller Caller, id string) error {
	_, err := s.changeKey(ctx, caller, "revokeKey", id, s.store.RevokeKey)
	return err
}

func (s *Service) changeKey(
	ctx context.Context, caller Caller, action, id string, update func(ctx context.Context, tenantID, id string) (store.Key, error),
) (store.Key, error) {
	if err := Require(caller, Admin); err != nil {
		return store.Key{}, err
	}
	key, err := update(ctx, caller.TenantID, id)
	if err == nil {
		s.audit(ctx, caller, change{action: action, target: address("keys", key.ID), detail: fmt.Sprintf("%s (%s…)", key.Name, key.Prefix)})
	}
	return key, err
}
