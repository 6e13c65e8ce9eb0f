package service

import "quern/internal/store"

// The store's plain data that doors pass and get, so that they need not import the store.
type (
	Caller       = store.Caller
	Role         = store.Role
	Scope        = store.Scope
	Paging       = store.Paging
	List[T any]  = store.List[T]
	AuditEntry   = store.AuditEntry
	Conversation = store.Conversation
	MemberChange = store.MemberChange
	Model        = store.Model
	Parameter    = store.Parameter
	Pressure     = store.Pressure
	ServicePlan  = store.ServicePlan
	Tenant       = store.Tenant
	Usage        = store.Usage
)

// The roles.
const (
	Viewer   = store.Viewer
	Analyst  = store.Analyst
	Admin    = store.Admin
	Operator = store.Operator
)

// orEmpty makes a list encode as [] rather than null.
func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
