-- Eight columns of the common types. `recent` is the table of the 1,000-row work.
SELECT setseed(0.5);

CREATE TABLE orders AS
SELECT n::bigint AS id,
       (1 + random() * 50000)::integer AS customer_id,
       (ARRAY['north', 'south', 'east', 'west', 'centre', 'coast', 'islands', 'abroad'])[1 + floor(random() * 8)] AS region,
       timestamp '2023-01-01' + n * interval '90 seconds' AS placed_at,
       (1 + n % 9)::integer AS quantity,
       ((1 + n % 9) * (5 + random() * 40))::numeric(10, 2) AS revenue,
       random() * 0.3 AS discount,
       random() < 0.9 AS paid
FROM generate_series(1, current_setting('bench.size')::integer) n;

CREATE TABLE recent AS SELECT * FROM orders WHERE id <= 1000;
CREATE TABLE tenth AS SELECT * FROM orders WHERE id <= current_setting('bench.size')::integer / 10;
