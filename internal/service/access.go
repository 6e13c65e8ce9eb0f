package service

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"quern/internal/refusal"
	"quern/internal/store"
)

// Require refuses a caller whose role is lower than the one given.
func Require(caller Caller, role Role) error {
	if caller.Has(role) {
		return nil
	}
	return refusal.New(refusal.Forbidden, "This needs the role %s, and yours is %s.", role, caller.Role)
}

// mayChange reports whether the caller may change something that the whole tenant can use: its owner and the admins may.
func mayChange(caller Caller, owner string) bool {
	return caller.Has(Admin) || caller.Has(Analyst) && caller.Owner() == owner
}

func requireOwner(caller Caller, owner, kind, name string) error {
	if mayChange(caller, owner) {
		return nil
	}
	return refusal.New(refusal.Forbidden, "%s %q is someone else's. Only they or an admin can change it.", kind, name)
}

// seesData reports whether the caller may see stored values beyond what was saved or shared for them.
func seesData(caller Caller) bool { return caller.Has(Analyst) && caller.Scope != store.SavedOnly }

// change is what an audit entry says, apart from who did it.
type change struct {
	// action is the operation's id in the OpenAPI document, and target the address of what was changed.
	action, target, detail string
	// tenant is whose log it goes to, if not the caller's.
	tenant string
}

// audit follows a change that has been made, so its own failure goes to the log rather than to the caller.
func (s *Service) audit(ctx context.Context, caller Caller, made change) {
	entry := store.AuditEntry{Tenant: caller.Tenant, Actor: caller.Name, Action: made.action, Target: made.target, Detail: made.detail}
	if made.tenant != "" {
		entry.Tenant = made.tenant
	}
	if err := s.store.Audit(context.WithoutCancel(ctx), entry); err != nil {
		s.log.Error("could not write to the audit log", "actor", caller.Name, "action", made.action, "target", made.target, "cause", err)
	}
}

// address is an object's path in the REST API, by which the audit log names it.
func address(parts ...string) string {
	path := "/v1"
	for _, part := range parts {
		path += "/" + url.PathEscape(part)
	}
	return path
}

// counted passes err on, and lets admins see how often a service plan's limit refuses a request.
func (s *Service) counted(ctx context.Context, caller Caller, err error) error {
	if refused := refusal.In(err); refused != nil && refused.Limit != "" {
		return errors.Join(err, s.store.CountRefusal(ctx, caller.TenantID, refused.Limit))
	}
	return err
}

func invalid(format string, args ...any) error { return refusal.New(refusal.Invalid, format, args...) }

// checkName keeps the names that callers choose usable in a URL, a prompt and a file's name.
func checkName(kind, name string) error {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsMark(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-. ", r)
	}
	if name == "" || utf8.RuneCountInString(name) > 100 || strings.ContainsFunc(name, odd) || strings.Trim(name, ". ") != name {
		return invalid("%q cannot name a %s: use up to 100 letters, digits, _ and -, with dots and spaces only inside.", name, kind)
	}
	return nil
}
