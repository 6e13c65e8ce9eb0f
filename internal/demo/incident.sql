-- A change to explain: from 4 to 28 March 2025, payments fail for most web orders from the United States.
CREATE TEMPORARY TABLE failed ON COMMIT DROP AS
SELECT orders.id FROM orders JOIN customers ON customers.id = customer_id
WHERE ordered_at >= '2025-03-04' AND ordered_at < '2025-03-29' AND channel = 'web' AND country = 'United States'
    AND pg_temp.uniform(orders.id, 70) < 0.9;

DELETE FROM refunds WHERE order_id IN (TABLE failed);
UPDATE orders SET status = 'cancelled', delivery_days = NULL, rating = NULL WHERE id IN (TABLE failed);
