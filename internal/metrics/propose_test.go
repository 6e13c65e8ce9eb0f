package metrics_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/domain"
	"quern/internal/metrics"
	"quern/internal/period"
)

// looseShop has no constraints but the airports', as an upload or a warehouse has none.
const looseShop = `
CREATE TABLE customers AS SELECT n AS id, 'Person ' || n % 2 AS name, 'e' || n % 2 AS email, 'Land ' || n % 3 AS country,
	DATE '1980-01-01' AS birth_date, 1980 AS birth_year FROM generate_series(1, 8) n;
CREATE TABLE "Categories" AS SELECT n AS "CategoryId", 'Kind ' || n AS "Name" FROM generate_series(1, 3) n;
CREATE TABLE coupons AS SELECT 1 AS id FROM generate_series(1, 2);
CREATE TABLE orders AS SELECT n AS id, 1 + n % 8 AS customer_id, 1 AS coupon_id, now() AS updated_at, DATE '2024-01-01' + n AS ordered_on,
	'S' || n % 2 AS status, 'Note ' || n AS note, 10 AS total FROM generate_series(1, 20) n;
CREATE TABLE order_lines AS SELECT 1 + n % 20 AS order_id, 1 + n % 3 AS "CategoryId", 2 AS quantity, 2.5 AS unit_price FROM generate_series(1, 40) n;
CREATE TABLE airport (code text PRIMARY KEY, name text);
INSERT INTO airport VALUES ('OSL', 'Oslo'), ('LIS', 'Lisbon');
CREATE TABLE route (origin_code text REFERENCES airport, destination_code text REFERENCES airport);
CREATE TABLE schema_migrations (version int);
ANALYZE`

func TestProposesWhatTheKnowledgeLacks(t *testing.T) {
	source := open(t, looseShop)
	catalog, err := source.Catalog(t.Context(), "")
	require.NoError(t, err)
	own := domain.Knowledge{Metrics: []domain.Metric{{Name: "units", Table: "order_lines", SQL: "SUM(quantity)"}, {Name: "coupons", Description: "Advice."}}}
	proposal := metrics.Propose(own, catalog, source.Engine(), probe(t, source))
	want, err := domain.ParseKnowledge([]byte(`
tables:
  - {name: orders, primary_key: [id]}
  - {name: '"Categories"', primary_key: [CategoryId]}
  - {name: customers, primary_key: [id]}
joins:
  - {left: order_lines, right: orders, on: order_lines.order_id = orders.id}
  - {left: order_lines, right: '"Categories"', on: order_lines."CategoryId" = "Categories"."CategoryId"}
  - {left: orders, right: customers, on: orders.customer_id = customers.id}
metrics:
  - {name: order_lines, table: order_lines, sql: count(*), time: orders.ordered_on}
  - {name: order_line_value, table: order_lines, sql: sum(order_lines.quantity * order_lines.unit_price), time: orders.ordered_on}
  - {name: average_unit_price, table: order_lines, sql: avg(order_lines.unit_price), time: orders.ordered_on}
  - {name: orders, table: orders, sql: count(*), time: orders.ordered_on}
  - {name: order_total, table: orders, sql: sum(orders.total), time: orders.ordered_on}
  - {name: customers, table: customers, sql: count(*)}
  - {name: categories, table: '"Categories"', sql: count(*)}
  - {name: airports, table: airport, sql: count(*)}
dimensions:
  - {name: order_status, table: orders, sql: orders.status}
  - {name: country, table: customers, sql: customers.country}
  - {name: category, table: '"Categories"', sql: '"Categories"."Name"'}
  - {name: destination_airport, table: airport, sql: airport.name, via: route.destination_code}
  - {name: origin_airport, table: airport, sql: airport.name, via: route.origin_code}`))
	require.NoError(t, err)
	assert.ElementsMatch(t, want.Tables, proposal.Tables)
	assert.ElementsMatch(t, want.Joins, proposal.Joins)
	assert.ElementsMatch(t, want.Metrics, proposal.Metrics)
	assert.ElementsMatch(t, want.Dimensions, proposal.Dimensions)

	model := metrics.NewModel(proposal, catalog, source.Engine())
	_, problems := model.Trials(period.At(time.Now(), time.UTC, 0))
	assert.Empty(t, problems)
	statement, err := model.Compile(domain.Query{Metrics: []string{"order_total", "order_line_value"}, By: []string{"country"}, During: "2024"}, metrics.Options{})
	require.NoError(t, err)
	assert.JSONEq(t, `[["Land 0",50,50],["Land 1",70,70],["Land 2",80,80]]`, rows(t, source, statement))

	proposal.Metrics = append(proposal.Metrics, own.Metrics...)
	assert.Zero(t, metrics.Propose(proposal, catalog, source.Engine(), probe(t, source)), "nothing is proposed twice")
}
