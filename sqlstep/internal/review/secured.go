package review

import (
	"context"
	"fmt"

	"quern/sqlstep/internal/engine"
)

// rowSecurity finds tables whose rows the source's own account may not all see. A role is given to a caller in order
// to hide rows, so it gets no finding.
func rowSecurity(ctx context.Context, source engine.Engine, q engine.Query) []Finding {
	secured, ok := source.(engine.RowSecurity)
	if !ok || q.Role != "" {
		return nil
	}
	tables, _ := secured.SecuredTables(ctx, engine.WithDefaults(q)) // what cannot be checked is not reported
	if len(tables) == 0 {
		return nil
	}
	message := fmt.Sprintf("Row security may hide some or all rows of %s from this source's account, so counts and totals can be too low. "+
		"The database's admin can give the account a policy that shows every row.", engine.Few(tables))
	return []Finding{{Code: "ROW_SECURITY", Message: message, PrivateMessage: message}}
}
