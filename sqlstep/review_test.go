package sqlstep_test

import (
	"context"
	"net"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/local/pgtest"
	"quern/sqlstep"
)

const shop = `
CREATE TABLE customers(id int PRIMARY KEY, name text, country text, credit int);
CREATE TABLE orders(id int PRIMARY KEY, customer_id int REFERENCES customers, total int);
CREATE TABLE items(order_id int REFERENCES orders, sku text, qty int);
CREATE TABLE products(sku text, price int, category text);
CREATE TABLE invoices(order_id int, paid int);
INSERT INTO customers VALUES (1, 'Zephyr Bakeries GmbH', 'Germany', 5), (2, 'Café Noir', 'France', 5), (3, 'Idle Ltd', 'France', 5);
INSERT INTO orders VALUES (1, 1, 10), (2, 1, 10), (3, 2, 30);
INSERT INTO items VALUES (1, 'A-1001', 1), (1, 'A-1002', 2), (2, 'A-1001', 1), (3, 'A-1002', 1);
INSERT INTO products VALUES ('A-1001', 4, 'food'), ('A-1002', 3, 'food');
INSERT INTO invoices VALUES (1, 10), (2, 10);
CREATE TABLE daily AS SELECT d::date AS day, d AS at, 1 AS n FROM generate_series('2023-01-01'::timestamptz, '2024-03-12', '1 day') d;
CREATE TABLE monthly AS SELECT d::date AS day, 1 AS n FROM generate_series('2023-01-01'::timestamp, '2024-03-01', '1 month') d;
CREATE TABLE lately AS SELECT current_date - n AS day, 1 AS n FROM generate_series(0, 9) n`

func review(t testing.TB, source *sqlstep.Source, q sqlstep.Query) []sqlstep.Finding {
	t.Helper()
	return source.Review(t.Context(), q, query(t, source, q))
}

func expectFindings(t *testing.T, source *sqlstep.Source, code string, fires, quiet []string) {
	t.Helper()
	for _, text := range fires {
		if findings := review(t, source, sql(text)); assert.Len(t, findings, 1, text) {
			assert.Equal(t, code, findings[0].Code, text)
			assert.Equal(t, code != "INCOMPLETE_PERIOD", findings[0].Mendable)
		}
	}
	for _, text := range quiet {
		assert.Empty(t, review(t, source, sql(text)), text)
	}
}

func TestReviewJoinFanOut(t *testing.T) {
	const joined = " FROM orders o JOIN items i ON i.order_id = o.id"
	expectFindings(t, open(t, pgtest.Database(t, shop)), "JOIN_FANOUT", []string{
		"SELECT sum(o.total)" + joined,
		"SELECT avg(total), sum(total)" + joined + "; -- both",
		"SELECT count(o.id)" + joined,
		"SELECT round(sum(CASE WHEN o.id < 3 THEN o.total END) * 1.0, 2) FROM orders AS o, items WHERE order_id = o.id",
		"SELECT p.category AS kind, sum(o.total)" + joined + " JOIN products p USING (sku) GROUP BY kind ORDER BY 2",
		"SELECT sum(paid) FROM invoices JOIN items USING (order_id)",
		"SELECT c.name, sum(c.credit) FROM customers c LEFT JOIN orders o ON o.customer_id = c.id GROUP BY 1",
		"WITH orders AS (SELECT * FROM orders), t AS (SELECT sum(o.total) AS s" + joined + ") SELECT s FROM t",
		"SELECT sum(o.t) FROM (SELECT id, total AS t FROM orders) o JOIN items i ON i.order_id = o.id",
		"SELECT sum(i.qty * p.price) FROM items i JOIN products p USING (sku) CROSS JOIN invoices",
		"SELECT avg(o.total)" + joined,
		"SELECT o.customer_id + 0, avg(o.total)" + joined + " GROUP BY 1",
		"SELECT sum(o.total / c.credit)" + joined + " JOIN customers c ON c.id = o.customer_id",
		"SELECT o.id, avg(o.total), sum(o.total)" + joined + " GROUP BY 1",
	}, []string{
		"SELECT sum(i.qty), count(*), count(DISTINCT o.id), max(o.total)" + joined,
		"SELECT c.country, sum(o.total) FROM orders o JOIN customers c ON c.id = o.customer_id GROUP BY 1",
		"SELECT sum(i.qty * p.price) FROM items i JOIN products p USING (sku)",
		"SELECT i.sku, sum(o.total)" + joined + " GROUP BY i.sku",
		"SELECT sum(o.total)" + joined + " WHERE i.sku = 'A-1001'",
		"SELECT sum(o.total) FROM orders o JOIN invoices v ON v.order_id = o.id",
		"SELECT sum(v.paid) FROM invoices v JOIN orders o ON v.order_id = o.id",
		"SELECT sum(o.total) FROM orders o JOIN (SELECT order_id FROM items GROUP BY 1) i ON i.order_id = o.id",
		"SELECT sum(CASE WHEN o.total > 5 THEN 1 ELSE 0 END), sum((o.total > 5)::int)" + joined,
		"SELECT o.id, count(o.id)" + joined + " GROUP BY o.id",
		"SELECT sum(1.0 / n.lines)" + joined + " JOIN (SELECT order_id, count(*) AS lines FROM items GROUP BY 1) n ON n.order_id = o.id",
		"WITH n AS (SELECT order_id, count(*) FROM items GROUP BY 1) SELECT sum(o.total / NULLIF(n.count, 0))" + joined + " JOIN n ON n.order_id = o.id",
		"SELECT sum(i.qty::numeric / t.qty) FROM items i CROSS JOIN (SELECT sum(qty) AS qty FROM items) t",
		"SELECT sku, sum(i.qty) / avg(t.qty) FROM items i CROSS JOIN (SELECT sum(qty) AS qty FROM items) t GROUP BY sku",
		"SELECT avg(o.total) FROM orders o CROSS JOIN products",
		"SELECT sum(o.total) OVER ()" + joined,
		"SELECT sum(coalesce(v.paid, 1)) FROM products LEFT JOIN invoices v ON false",
	})
}

func TestReviewNearValue(t *testing.T) {
	source := open(t, pgtest.Database(t, shop))
	expectFindings(t, source, "NEAR_VALUE", []string{
		"SELECT * FROM customers WHERE country = 'germany'",
		"SELECT count(*), sum(credit) FROM customers c WHERE 'Germnay' = c.country",
		"SELECT id FROM customers WHERE name IN ('Cafe Noir', 'Nobody')",
		"SELECT id FROM customers WHERE name = 'Zephyr Bakeries'",
		"SELECT id FROM customers WHERE lower(country) = 'France'",
		"SELECT id FROM customers WHERE name LIKE '%zephyr%'",
		"SELECT id FROM customers WHERE name ILIKE 'cafe%'",
		"SELECT id FROM customers WHERE country LIKE 'Frannce'",
		"SELECT * FROM orders WHERE customer_id IN (SELECT id FROM customers WHERE country = 'FRANCE')",
		"WITH c AS (SELECT * FROM customers) SELECT * FROM c WHERE country = 'Frannce'",
	}, []string{
		"SELECT * FROM customers WHERE country = 'Japan'",
		"SELECT * FROM customers WHERE country = 'France' AND credit > 100",
		"SELECT * FROM customers WHERE country IN ('France', 'germany')",
		"SELECT * FROM customers WHERE NOT country = 'germany' AND credit > 100",
		"SELECT * FROM customers WHERE lower(country) = 'france' AND credit > 100",
		"SELECT * FROM items WHERE sku = 'A-1003'",
		"SELECT * FROM customers WHERE name LIKE 'Bakeries%'",
		"SELECT * FROM customers WHERE name ILIKE '%bakery%'",
		"SELECT * FROM customers WHERE country LIKE '%France %'",
	})

	findings := review(t, source, sqlstep.Query{SQL: "SELECT * FROM customers WHERE country = :c", Params: map[string]any{"c": "germny"}})
	require.Len(t, findings, 1)
	assert.Contains(t, findings[0].Message, "'Germany'")
	assert.NotContains(t, findings[0].PrivateMessage, "Germany")
}

func TestReviewAsksNothingWithoutCause(t *testing.T) {
	var sent atomic.Int64
	source, err := sqlstep.Open(pgtest.Database(t, shop), sqlstep.Options{Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		return counted{conn, &sent}, err
	}})
	require.NoError(t, err)
	defer func() { require.NoError(t, source.Close()) }()
	const keyed = "SELECT c.country, sum(o.total) FROM orders o JOIN customers c ON c.id = o.customer_id GROUP BY 1"
	for i, text := range []string{
		"SELECT count(*), sum(total) FROM orders", "SELECT id FROM orders WHERE id < 0", "SELECT country, count(*) FROM customers GROUP BY 1",
		keyed, keyed, "SELECT * FROM orders o JOIN items i ON i.order_id = o.id",
	} {
		result := query(t, source, sql(text))
		sent.Store(0)
		assert.Empty(t, source.Review(t.Context(), sql(text), result))
		if i == 3 {
			assert.EqualValues(t, 3, sent.Load(), "the keys are read once, in one transaction and with no values")
		} else {
			assert.Zero(t, sent.Load(), text)
		}
	}
}

// counted is a connection that counts its requests.
type counted struct {
	net.Conn
	sent *atomic.Int64
}

func (c counted) Write(p []byte) (int, error) {
	c.sent.Add(1)
	return c.Conn.Write(p)
}

func TestReviewIncompletePeriod(t *testing.T) {
	url := pgtest.Database(t, shop)
	expectFindings(t, open(t, url+"&timezone=Asia/Tokyo"), "INCOMPLETE_PERIOD", []string{
		"SELECT date_trunc('month', at), sum(n) FROM daily GROUP BY 1",
		"SELECT date_trunc('week', day)::date AS week, count(*) FROM daily GROUP BY week ORDER BY week DESC",
		"SELECT to_char(d.day, 'YYYY-MM'), sum(n) FROM daily d GROUP BY to_char(d.day, 'YYYY-MM')",
		`SELECT to_char(day, 'YYYY-"Q"Q'), sum(n) FROM daily GROUP BY 1`,
		"SELECT extract(year FROM day) AS year, sum(n) FROM daily GROUP BY 1",
		"SELECT date_trunc('year', day - interval '1 month') + interval '1 month' AS fiscal_year, sum(n) FROM daily GROUP BY 1",
		"SELECT date_trunc('quarter', day - interval '1 month') + interval '1 month' AS fiscal_quarter, sum(n) FROM daily GROUP BY 1",
		"SELECT extract(year FROM day) AS year, sum(n) FROM monthly WHERE day < '2024-02-02' GROUP BY 1",
		"WITH m AS (SELECT date_trunc('month', day) AS month, sum(n) AS n FROM daily GROUP BY 1) SELECT month, n - lag(n) OVER (ORDER BY month) FROM m",
	}, []string{
		"SELECT date_trunc('month', day), sum(n) FROM daily WHERE day < '2024-03-01' GROUP BY 1",
		"SELECT date_trunc('month', day), sum(n) FROM daily WHERE day < '2024-01-01' AND extract(isodow FROM day) < 6 GROUP BY 1",
		"SELECT extract(year FROM day) AS year, extract(month FROM day) AS month, sum(n) FROM daily WHERE day < '2024-03-01' GROUP BY 1, 2",
		"SELECT date_trunc('month', day), sum(n) FROM daily GROUP BY 1 ORDER BY 1 LIMIT 3",
		"SELECT date_trunc('month', day), sum(n) FROM monthly GROUP BY 1",
		"SELECT day, sum(n) FROM daily GROUP BY 1",
		"SELECT day, n FROM lately",
	})
	expectFindings(t, open(t, url), "INCOMPLETE_PERIOD", []string{"SELECT day, sum(n) FROM lately GROUP BY 1"}, nil)
}

func TestReviewUnrelatedJoin(t *testing.T) {
	source := open(t, pgtest.Database(t, shop+`;
		CREATE TABLE refunds(sale int PRIMARY KEY REFERENCES orders, amount int); INSERT INTO refunds VALUES (1, 5);
		CREATE TABLE notes(refund int REFERENCES refunds); INSERT INTO notes VALUES (1);
		CREATE TABLE archive(id int PRIMARY KEY); INSERT INTO archive VALUES (1)`))
	const wrong = "SELECT c.name, r.amount FROM customers c JOIN refunds r ON c.id = r.sale"
	expectFindings(t, source, "UNRELATED_JOIN", []string{
		wrong, wrong + " WHERE amount > 100",
		"SELECT count(*) FROM refunds, customers WHERE sale = id",
		"SELECT 1 FROM orders o JOIN items i ON i.order_id = o.customer_id",
	}, []string{
		"SELECT 1 FROM orders o JOIN refunds r ON o.id = r.sale",
		"SELECT 1 FROM items i JOIN refunds r ON i.order_id = r.sale",
		"SELECT 1 FROM notes n JOIN orders o ON o.id = n.refund",
		"SELECT 1 FROM orders o JOIN archive a ON a.id = o.customer_id",
		"SELECT 1 FROM refunds r JOIN invoices v ON v.order_id = r.sale",
		"SELECT 1 FROM refunds r JOIN items i ON i.qty = r.sale",
	})
	assert.Contains(t, review(t, source, sql(wrong))[0].Message, "customers.id = orders.customer_id and orders.id = refunds.sale")
}
