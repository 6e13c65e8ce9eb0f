package demo

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/causes"
	"quern/internal/domain"
	"quern/planner"
	"quern/sqlstep"
)

func TestTheIncidentIsFoundAndAQuietMonthHasNone(t *testing.T) {
	sources := []planner.Source{{Name: Name, DB: openShop(t), Knowledge: Knowledge()}}
	why := func(metric, month string) string {
		plan := causes.Report(domain.Metric{Name: metric}, domain.Query{During: month})
		outcome := planner.Run(t.Context(), planner.Request{Plan: &plan, Sources: sources})
		require.Nil(t, outcome.Error)
		assert.Empty(t, outcome.Warnings)
		return outcome.Answer
	}
	for _, metric := range []string{"revenue", "orders", "buyers"} {
		assert.Regexp(t, `^\w+ fell .* The change lies in one segment \(country: United States, channel: web\)`, why(metric, "2025-03"))
	}
	assert.Contains(t, why("revenue", "2025-08"), "within the usual variation")
	assert.Contains(t, why("refund_rate", "2025-08"), "within the usual variation")
}

// Load generates a shop of any other version anew, which would change the figures of the analyses saved on it.
func TestTheShopHasTheVersionOfTheFirstRelease(t *testing.T) {
	version, err := openShop(t).Query(t.Context(), sqlstep.Query{SQL: "SELECT obj_description('public'::regnamespace, 'pg_namespace')"})
	require.NoError(t, err)
	assert.Equal(t, "Quern's demo shop ad692d3c44a8d40ccff28633aed35bc7c2d041fa42f5fe23cc99925d0066dcff", version.Text(0, 0))
}
