package web_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const saleManifest = `{
  "semantic_models": [{
    "name": "sale", "node_relation": {"schema_name": "dev", "alias": "sale"}, "defaults": {"agg_time_dimension": "day"},
    "entities": [{"name": "sale", "type": "primary", "expr": "id"}],
    "dimensions": [{"name": "day", "type": "time"}, {"name": "region"}],
    "measures": [{"name": "gross", "agg": "sum"}, {"name": "typo", "agg": "sum", "expr": "gross + gros"}]
  }],
  "metrics": [
    {"name": "gross", "type": "simple", "type_params": {"measure": {"name": "gross"}}},
    {"name": "typo", "type": "simple", "type_params": {"measure": {"name": "typo"}}},
    {"name": "north_share", "type": "ratio", "type_params": {"denominator": {"name": "gross"},
      "numerator": {"name": "gross", "filter": {"where_sql_template": "{{ Dimension('sale__region') }} = 'north'"}}}}
  ]
}`

func TestAnImportIsPreviewedThenSavedAndQueried(t *testing.T) {
	s, _ := serverWithMetrics(t)
	const importPath = knowledgePath + "/import"
	before := s.Get(knowledgePath).Object()
	var reply struct {
		Knowledge         object
		Skipped, Replaced []object
	}
	s.Do(post, importPath, saleManifest).OK().Into(&reply)
	assert.Empty(t, reply.Skipped, "the source is not consulted")
	s.Do(put, knowledgePath, reply.Knowledge).Refused(422, "dev.sale")

	preview := s.Do(post, importPath+"?merge=true&check=true&schemas=dev:public", saleManifest).OK()
	preview.Into(&reply)
	assert.Equal(t, []any{"typo"}, field(reply.Skipped, "name"))
	assert.Equal(t, []any{"region", "gross"}, field(reply.Replaced, "name"))
	assert.Equal(t, before, s.Get(knowledgePath).Object())

	s.With("If-Match", preview.Header.Get("ETag")).Do(put, knowledgePath, reply.Knowledge).OK()
	rows := s.Do(post, metricsPath, object{"metrics": []string{"north_share", "net"}, "by": []string{"region"}}).Object()["rows"]
	assert.Equal(t, []any{[]any{"north", 1.0, 100.0}, []any{"south", nil, 200.0}}, rows, "a part with no rows is null, as in dbt")

	s.Do(post, importPath, "name: shop").Refused(422, "neither a dbt manifest")
	s.Do(post, importPath+"?schemas=dev", saleManifest).Refused(422, "dev:analytics")
}
