package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/demo"
	"quern/internal/local/pgtest"
	"quern/internal/store"
)

func TestAnOlderDemoGainsReadyPlansAndKeepsEdits(t *testing.T) {
	ctx := t.Context()
	t.Setenv("QUERN_DATABASE_URL", pgtest.Database(t, ""))
	t.Setenv("QUERN_ADMIN_KEY", "qk_a-key-for-this-test-alone-0123456789")
	data, err := openData(ctx, t.TempDir(), false)
	require.NoError(t, err)
	defer data.close()
	operator, err := data.store.OperatorCaller(ctx)
	require.NoError(t, err)
	for name, definition := range map[string]store.Definition{"retention": {Title: "Old", Ready: true}, "channel-mix": {Title: "Mine"}} {
		_, err := data.store.PutAnalysis(ctx, operator, name, func(*store.Analysis) (store.Definition, error) { return definition, nil })
		require.NoError(t, err)
	}
	upgraded := func() map[string]store.Analysis {
		require.NoError(t, data.upgradeReadyPlans(ctx, operator))
		all, err := data.store.AllAnalyses(ctx, operator.TenantID)
		require.NoError(t, err)
		byName := map[string]store.Analysis{}
		for _, analysis := range all {
			byName[analysis.Name] = analysis
		}
		return byName
	}

	first := upgraded()
	assert.Equal(t, "Retention by cohort", first["retention"].Definition.Title)
	assert.Equal(t, "Mine", first["channel-mix"].Definition.Title)
	assert.NotContains(t, first, demo.FirstPlans[0], "it had been deleted")
	require.Contains(t, first, "monthly-review")

	require.NoError(t, data.store.DeleteAnalysis(ctx, operator.TenantID, "monthly-review", func(store.Analysis) error { return nil }))
	delete(first, "monthly-review")
	assert.Equal(t, first, upgraded(), "a second start changes nothing")
}
