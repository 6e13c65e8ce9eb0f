package postgres

import (
	"errors"
	"regexp"
	"slices"

	"github.com/lib/pq"

	"quern/fault"
	"quern/sqlstep/internal/pgguard"
)

// A foreign table is reached through a mapping for the current role. A superuser's queries run as readAllRole, which
// seldom has one, so such a query runs again as the superuser, if that shows it nothing else that readAllRole could not see.

var errNeedsAccount = errors.New("the query needs the account's own user mapping")

func lacksUserMapping(err error) bool {
	refusal, ok := errors.AsType[*pq.Error](err)
	return ok && refusal.Routine == "GetUserMapping"
}

// privileged matches the catalogs and functions that tell a superuser more than others, such as settings with passwords.
var privileged = regexp.MustCompile(`^(_?pg_|current_setting$)`)

// mayKeepAccount refuses a query to which a superuser's rights would give more than foreign tables.
func (c *conn) mayKeepAccount(reach pgguard.Reach) error {
	const remedy = "a superuser's query that reads a foreign table cannot also %s %s; use two queries, or run CREATE USER MAPPING FOR " + readAllRole
	isPrivileged := func(name pgguard.Name) bool { return name.Kind != pgguard.Type && privileged.MatchString(name.Name) }
	names := reach.All()
	if at := slices.IndexFunc(names, isPrivileged); at >= 0 {
		return fault.New(fault.SQLRejected, remedy, "use", names[at])
	}
	secured, err := c.securedAmong(reach.Read())
	if len(secured) > 0 {
		return fault.New(fault.SQLRejected, remedy, "pass the row security of", secured[0])
	}
	return err
}
